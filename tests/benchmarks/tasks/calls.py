"""Forecasts of the later half of a day's calls from its earlier half: their errors, and their intervals' coverage."""

from time import process_time

import numpy as np
from scipy import stats
from sklearn.covariance import EmpiricalCovariance, LedoitWolf

import bayesdensity as bd
from tests.benchmarks.protocol import load_measurements

TRAINING_DAYS = {"call_center": 205, "bank_calls_10min": 60}
TABLES = list(TRAINING_DAYS)
OURS = {
    "learn": {},
    **{
        f"{graph}, {prior}, by {criterion}": {"graph": graph, "prior": prior, "criterion": criterion}
        for criterion in ("evidence", "forecast")
        for graph in ("band", "differential")
        for prior in ("hiw", "flexible")
    },
}


def plug_in_forecast(model, test, half):
    """The best linear predictor and its normal 90% interval, taking the estimates for the truth."""
    covariance, location = model.covariance_, model.location_
    slopes = np.linalg.solve(covariance[:half, :half], covariance[:half, half:])
    middle = location[half:] + (test[:, :half] - location[:half]) @ slopes
    reach = stats.norm.ppf(0.95) * np.sqrt(np.diag(covariance[half:, half:] - covariance[half:, :half] @ slopes))
    return middle, middle - reach, middle + reach


def widths(graph):
    """How far back the columns are joined, as runs `width from column`. The first few reach back to the start."""
    reach = np.tril(graph.adjacency).sum(axis=1)
    inner = np.flatnonzero(reach < np.arange(graph.p))
    changes = inner[np.diff(reach[inner], prepend=-1) != 0]
    return ", ".join(f"{reach[j]} from {j if j > changes[0] else 0}" for j in changes) or "all"


def report(name, truth, middle, low, high, note=""):
    coverage = np.mean((low <= truth) & (truth <= high))
    print(f"{name:38} error {abs(middle - truth).mean():.3f}  covers {coverage:.1%}  {note}", flush=True)
    return coverage


def run(options):
    """Reports only: the one target is that the default's intervals are closer to 90% than Ledoit-Wolf's."""
    met = True
    for table in options.tables:
        train, test = np.split(np.sqrt(load_measurements(options.data, table) + 0.25), [TRAINING_DAYS[table]])
        half, misses = train.shape[1] // 2, {}
        truth, hidden = test[:, half:], np.where(np.arange(train.shape[1]) < half, test, np.nan)
        print(f"{table}: {len(train)} training days, {len(test)} test days")
        for name, peer in {"sample covariance": EmpiricalCovariance(), "Ledoit-Wolf": LedoitWolf()}.items():
            misses[name] = abs(report(name, truth, *plug_in_forecast(peer.fit(train), test, half)) - 0.9)
        for name, settings in OURS.items():
            started = process_time()
            model = bd.GraphicalCovariance(**settings).fit(train)
            note = f"{process_time() - started:.1f} s  " + (f"widths {widths(model.graph_)}" if settings else "")
            answers = (part[:, half:] for part in (model.impute(hidden), *model.predict_interval(hidden)))
            misses[name] = abs(report(name, truth, *answers, note) - 0.9)
        met &= misses["learn"] <= misses["Ledoit-Wolf"]
    return met
