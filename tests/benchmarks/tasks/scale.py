"""Millions of rows, one row, and the size of a stored model. All tables are simulated."""

import pickle
import tracemalloc
from time import perf_counter

import numpy as np
from sklearn.mixture import GaussianMixture

import bayesdensity as bd
from tests.benchmarks.measure import median_seconds

TABLES = ["small", "million", "ten-million"]


def clusters(n, d, seed):
    """24 overlapping normal clusters of different shapes, with every third column then skewed."""
    layout, rng = np.random.default_rng(d), np.random.default_rng(seed)
    table, labels = rng.standard_normal((n, d)), rng.integers(24, size=n)
    for label in range(24):
        shape = (np.eye(d) + layout.normal(size=(d, d)) / np.sqrt(d)) / 2
        table[labels == label] = table[labels == label] @ shape + layout.normal(size=d)
    table[:, ::3] = np.exp(table[:, ::3] / 3)
    return table


def timed(job):
    started = perf_counter()
    return job(), perf_counter() - started


def small():
    met = True
    for n, d in [(4000, 10), (4000, 50), (100_000, 50)]:
        model, row = bd.BayesDensity().fit(clusters(n, d, 0)), clusters(1, d, 1)
        milliseconds = 1000 * median_seconds(lambda model=model, row=row: model.score_samples(row))
        megabytes = len(pickle.dumps(model)) / 1e6
        print(f"{n:,} x {d}: one row {milliseconds:.1f} ms, pickle {megabytes:.1f} MB", flush=True)
        met &= milliseconds < 5 and megabytes < 100
    return met


def million():
    table, rows = clusters(1_000_000, 20, 0), clusters(50_000, 20, 1)
    tracemalloc.start()
    ours, seconds = timed(lambda: bd.BayesDensity().fit(table))
    megabytes, score = tracemalloc.get_traced_memory()[1] / 1e6, ours.score(rows)
    tracemalloc.stop()
    print(f"1,000,000 x 20: fit {seconds:.1f} s, {megabytes:.0f} MB, score {score:.3f}", flush=True)
    peer, peer_seconds = timed(lambda: GaussianMixture(32, random_state=0).fit(table))
    print(f"GaussianMixture(32): fit {peer_seconds:.1f} s, score {peer.score(rows):.3f}", flush=True)
    return seconds < peer_seconds and score > peer.score(rows) and megabytes <= 1000


def ten_million():
    table = clusters(10_000_000, 10, 0)
    model, fit_seconds = timed(lambda: bd.BayesDensity().fit(table))
    score, seconds = timed(lambda: model.score(table))
    print(f"10,000,000 x 10: fit {fit_seconds:.1f} s, scoring every row {seconds:.1f} s, score {score:.3f}")
    return np.isfinite(score)


def run(options):
    met = [dict(zip(TABLES, [small, million, ten_million], strict=True))[name]() for name in options.tables]
    return all(met)
