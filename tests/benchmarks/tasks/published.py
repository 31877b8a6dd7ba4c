"""Held-out log density on the protocol of the RNADE papers, against the best figure they print."""

import numpy as np

from tests.benchmarks.measure import held_out_scores, recorded_figures, report_gain
from tests.benchmarks.protocol import load_measurements, recorded_value_folds

TABLES = ["wine_red", "wine_white", "parkinsons"]


def is_fresh(train, test):
    """Which test rows are no copy of a training row."""
    seen = set(map(tuple, train))
    return [tuple(row) not in seen for row in test]


def run(options):
    gains = []
    for table in options.tables:
        folds = recorded_value_folds(load_measurements(options.data, table))
        scores = np.concatenate(held_out_scores(folds))
        fresh = np.concatenate([is_fresh(*fold) for fold in folds])
        gains.append(report_gain(table, scores.mean(), recorded_figures("published", table)))
        print(f"{'':12} ours {scores[fresh].mean():8.3f}  on the {fresh.mean():.0%} that copy no training row")
        if scores.mean() >= scores[fresh].mean() + 1.5:
            raise SystemExit(f"Invalid result: the score on {table} is owed to spikes at repeated rows.")
    print(f"Gain: worst {min(gains):+.2f} (target 0)")
    return min(gains) >= 0
