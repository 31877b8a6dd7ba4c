"""Wide tables: held-out log density beside GraphicalCovariance's predictive, with the fit's time and pickled size."""

import pickle
from time import perf_counter, process_time

import numpy as np
import pandas as pd

from bayesdensity import BayesDensity, GraphicalCovariance

SIZES, HELD_OUT, MOST_SECONDS = ("200x1000", "5000x200"), 300, 30
TABLES = [f"{kind}:{size}" for size in SIZES for kind in ("graph", "factors", "skewed", "clusters")]
TABLES += ["stock_returns:200x452", "stock_returns:950x452"]


def simulate(kind, rows, columns):
    """Normal rows on eight factors or on a random sparse graph; the latter may be skewed or moved into clusters."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns))
    if kind == "factors":
        return x * rng.uniform(0.5, 1.5, columns) + rng.normal(size=(rows, 8)) @ rng.normal(size=(8, columns)) / 2
    edges = np.triu((rng.random((columns, columns)) < 3 / columns) * rng.uniform(-1, 1, (columns, columns)), 1)
    edges += edges.T
    x = x @ np.linalg.inv(np.linalg.cholesky(edges + np.diag(1.05 * abs(edges).sum(axis=1) + 0.1)))
    x /= x.std(axis=0)
    if kind == "clusters":
        x += rng.normal(size=(4, columns))[rng.integers(4, size=rows)]
    return np.exp(x / 2) if kind == "skewed" else x


def run(options):
    met = True
    for name in options.tables:
        kind, size = name.split(":")
        rows, columns = map(int, size.split("x"))
        if kind == "stock_returns":
            x = np.random.default_rng(0).permutation(pd.read_csv(options.data / f"{kind}.csv.gz").to_numpy())
        else:
            x = simulate(kind, rows + HELD_OUT, columns)
        fitted, new = x[:rows, :columns], x[rows : rows + HELD_OUT, :columns]
        wall, cpu = perf_counter(), process_time()
        model = BayesDensity().fit(fitted)
        wall, cpu = perf_counter() - wall, process_time() - cpu
        gains = model.score_samples(new) - GraphicalCovariance().fit(fitted).score_samples(new)
        print(
            f"{name:22} gain {gains.mean():+7.2f} ± {gains.std() / np.sqrt(len(new)):.2f}  fit {wall:4.1f} s"
            f" ({cpu:4.1f} s of CPU)  pickle {len(pickle.dumps(model)) / 1e6:3.0f} MB",
            flush=True,
        )
        met &= gains.mean() >= 0 and wall < MOST_SECONDS
    return met
