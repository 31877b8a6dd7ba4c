"""How often ordinary new rows set off an alarm, complete and with gaps."""

from time import process_time

import numpy as np
from sklearn import datasets

import bayesdensity as bd
from tests.benchmarks.protocol import load_measurements

BUNDLED = {"breast_cancer": datasets.load_breast_cancer, "diabetes": datasets.load_diabetes}
TABLES = ["wine_white", "magic", "parkinsons", "vehicle", *BUNDLED]
LEVELS, MISSING, PATTERNS, NEW_ROWS = np.array([0.01, 0.05]), 0.2, 4, 1000
SPLITS = {200: 5, 1500: 1}  # By the number of training rows.
CASES = ["complete", "gaps in new rows", "gaps in both"]


def alarm_rates(train, new, rng):
    """For each case and level. New rows share a few patterns of gaps, which keeps the run short."""
    gappy = np.where((rng.random((PATTERNS, new.shape[1])) < MISSING)[np.arange(len(new)) % PATTERNS], np.nan, new)
    whole = bd.BayesDensity().fit(train)
    holed = bd.BayesDensity().fit(np.where(rng.random(train.shape) < MISSING, np.nan, train))
    return [
        (p[:, None] <= LEVELS).mean(axis=0) for p in (whole.pvalues(new), whole.pvalues(gappy), holed.pvalues(gappy))
    ]


def run(options):
    rng, started, met = np.random.default_rng(0), process_time(), True
    for size, splits in SPLITS.items():
        rates, variances = [], []
        for name in options.tables:
            table = BUNDLED[name]().data if name in BUNDLED else load_measurements(options.data, name)
            if len(table) < size + 200:
                continue
            for _ in range(splits):
                train, new = np.split(rng.permutation(table)[: size + NEW_ROWS], [size])
                rates.append(alarm_rates(train, new, rng))
                variances.append(LEVELS * (1 - LEVELS) * (1 / size + 1 / len(new)))
            print(f"{name:14}{size:5} rows", *(100 * np.mean(rates[-splits:], axis=0)).round(1), flush=True)
        if rates:
            errors = np.sqrt(np.sum(variances, axis=0)) / len(rates)
            for case, mean in zip(CASES, np.mean(rates, axis=0), strict=True):
                print(f"{size} rows, {case}: {(100 * mean).round(2)}% (standard errors {(100 * errors).round(2)})")
                met &= bool((np.abs(mean - LEVELS) < 3 * errors).all())
    print(f"{process_time() - started:.0f} s of processor time")
    return met
