"""From a CSV file to training and test rows, the same for every estimator."""

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

NOT_MEASURED = {"label", "class", "quality", "subject#", "age", "sex", "speaker", "split", "date"}


def load_measurements(folder, name):
    paths = sorted(folder.glob(f"{name}.csv*"))
    if not paths:
        raise SystemExit(f"There is no {name}.csv in {folder}. docs/benchmarks.md says where to get it.")
    return pd.read_csv(paths[0], usecols=lambda column: column not in NOT_MEASURED).to_numpy(float)


def drop_near_copies(table):
    """Keep a column only if no later one correlates with it beyond 0.98."""
    correlation = np.corrcoef(table, rowvar=False)
    return table[:, [not np.any(abs(row[j + 1 :]) > 0.98) for j, row in enumerate(correlation)]]


def resolution(column):
    """The median gap between neighbouring values; a gap counts as often as the rarer of its two ends occurs."""
    levels, counts = np.unique(column, return_counts=True)
    gaps = np.repeat(np.diff(levels), np.minimum(counts[:-1], counts[1:]))
    return np.quantile(gaps, 0.5, method="lower")


def standardise(table, train, test):
    """The training and test rows, in units of the training rows' mean and standard deviation."""
    scaled = (table - table[train].mean(axis=0)) / table[train].std(axis=0)
    return scaled[train], scaled[test]


def jittered_folds(table):
    """Folds on which a spike earns nothing: no discrete columns, no repeated rows, and no rounding."""
    generator = np.random.default_rng(0)
    continuous = [j for j, column in enumerate(table.T) if np.unique(column).size >= 16]
    distinct = np.unique(drop_near_copies(table[:, continuous]), axis=0)
    jitter = generator.uniform(-0.5, 0.5, distinct.shape) * np.apply_along_axis(resolution, 0, distinct)
    rows = generator.permutation(distinct + jitter)[:15_000]
    splits = list(KFold(n_splits=5).split(rows))
    return [standardise(rows, *split) for split in (splits[:1] if len(rows) >= 1500 else splits[:3])]


def recorded_value_folds(table):
    """The folds of the RNADE papers: ten, of the values as they were recorded."""
    rows = drop_near_copies(table)
    return [standardise(rows, *split) for split in KFold(n_splits=10, shuffle=True, random_state=0).split(rows)]
