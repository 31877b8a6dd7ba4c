"""Scores, times, and the guard that a score belongs to a true density."""

import json
import statistics
from pathlib import Path
from time import perf_counter

import numpy as np

import bayesdensity as bd


def fit_ours(train):
    return bd.BayesDensity(random_state=0).fit(train)


def median_seconds(job):
    """The median time of three runs. A run of five seconds or more is the last."""
    seconds = []
    for _ in range(3):
        started = perf_counter()
        job()
        seconds.append(perf_counter() - started)
        if seconds[-1] >= 5:
            break
    return statistics.median(seconds)


def lenient_mean(scores):
    """A peer's mean score, after raising each -inf or NaN to its lowest usable score. Ours is never raised."""
    usable = np.isfinite(scores) & (scores > -1e300)
    return np.fmax(scores, scores[usable].min()).mean()


def grid_edges(column):
    """Cell edges that are close where the values are, and reach 100 beyond both ends."""
    low, high, reach = column.min(), column.max(), np.geomspace(1e-3, 100, 40)
    inside = np.union1d(np.quantile(column, np.linspace(0, 1, 200)), np.linspace(low, high, 100))
    return np.union1d(inside, np.r_[low - reach, high + reach])


def total_mass(log_density, rows):
    """The integral of a density of two standardised columns, from one random point in each cell of a grid."""
    generator = np.random.default_rng(0)
    edges = [grid_edges(column) for column in rows.T]
    corners = np.array(np.meshgrid(*(edge[:-1] for edge in edges), indexing="ij")).reshape(2, -1)
    sides = np.array(np.meshgrid(*map(np.diff, edges), indexing="ij")).reshape(2, -1)
    points = corners + sides * generator.random(sides.shape)
    return np.exp(log_density(points.T)) @ sides.prod(axis=0)


def held_out_scores(folds):
    """Our log density at each fold's test rows, once the estimator has shown that it integrates to 1."""
    pair = folds[0][0][:1000, :2]
    mass = total_mass(fit_ours(pair).score_samples, pair)
    if not abs(mass - 1) < 0.03:
        raise SystemExit(f"Invalid result: the density integrates to {mass:.3f}.")
    scores = [fit_ours(train).score_samples(test) for train, test in folds]
    if not np.isfinite(np.concatenate(scores)).all():
        raise SystemExit("Invalid result: a score is not finite.")
    return scores


def recorded_figures(task, table):
    """The peers' figures by name. A peer that failed on the table has None."""
    path = Path(__file__).parent / "recorded" / f"{task}.json"
    return json.loads(path.read_text(encoding="utf-8")).get(table, {})


def report_gain(table, ours, figures):
    """Print our score beside the best of the peers', and return the difference."""
    scored = {peer: figure for peer, figure in figures.items() if figure is not None}
    if not scored:
        raise SystemExit(f"No peer has a figure for {table}. In the density task, --peers measures them.")
    best = max(scored, key=scored.get)
    gain = ours - scored[best]
    failures = "".join(f"; {peer} gave none" for peer in figures if peer not in scored)
    print(f"{table:12} ours {ours:8.3f}  peer {scored[best]:8.3f}  gain {gain:+6.2f}  ({best}{failures})", flush=True)
    return gain
