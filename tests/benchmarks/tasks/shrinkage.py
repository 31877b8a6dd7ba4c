"""The time to fit a shrunk covariance and read its precision, beside Ledoit-Wolf, on simulated tables."""

from functools import partial

import numpy as np
from sklearn.covariance import LedoitWolf

import bayesdensity as bd
from tests.benchmarks.tasks.speed import speed_up

TABLES = ["1000x100", "200x2000"]


def precision(estimator, rows):
    return estimator().fit(rows).precision_


def run(options):
    generator, ratios = np.random.default_rng(0), []
    for table in options.tables:
        n, m = map(int, table.split("x"))
        rows = generator.normal(size=(n, 5)) @ generator.normal(size=(5, m)) + generator.normal(size=(n, m))
        ours, peer = (partial(precision, estimator, rows) for estimator in (bd.WishartCovariance, LedoitWolf))
        ratios.append(speed_up(table, ours, peer))
    return min(ratios) >= 1
