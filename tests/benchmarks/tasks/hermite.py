"""Time and memory of a Hermite series with 10,626 terms, and its held-out score beside the normal's."""

import tracemalloc
from functools import partial

import numpy as np
from scipy.stats import multivariate_normal

import bayesdensity as bd
from tests.benchmarks.measure import median_seconds
from tests.benchmarks.protocol import jittered_folds, load_measurements

TABLES = ["marks", "wine_red", "vowel", "magic", "vehicle"]
SECONDS_TARGET, MEGABYTES_TARGET = 3, 500


def within_targets(title, job):
    seconds = median_seconds(job)
    tracemalloc.start()
    job()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{title:6} {seconds:5.2f} s (target {SECONDS_TARGET})  {megabytes:4.0f} MB (target {MEGABYTES_TARGET})")
    return seconds < SECONDS_TARGET and megabytes < MEGABYTES_TARGET


def run(options):
    for table in options.tables:
        train, test = jittered_folds(load_measurements(options.data, table))[0]
        model = bd.HermiteDensity().fit(train)
        gain = model.score(test) - multivariate_normal(train.mean(axis=0), np.cov(train.T)).logpdf(test).mean()
        error = model.normaliser_error_ / model.normaliser_
        own = model.score(test) - bd.HermiteDensity(rank=0).fit(train).score(test)
        print(f"{table:10} gain {gain:+.2f}  over rank 0 {own:+.2f}", end="  ")
        print(f"normaliser's error {error:.2%}  negative mass {model.negative_mass_:.2f}")
    rows, model = np.random.default_rng(0).gamma(8, size=(100_000, 20)), bd.HermiteDensity()
    jobs = {"fit": partial(model.fit, rows), "score": partial(model.score_samples, rows)}
    met = [within_targets(title, job) for title, job in jobs.items()]
    print(f"1,000 draws take {median_seconds(partial(model.sample, 1000)):.2f} s")
    return all(met)
