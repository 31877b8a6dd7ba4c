"""Imputation with 30% of cells missing, and 90% intervals on new rows, beside scikit-learn's."""

from time import process_time

import numpy as np
from sklearn import datasets
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.linear_model import RidgeCV

from tests.benchmarks.measure import fit_ours
from tests.benchmarks.protocol import load_measurements

BUNDLED = ["iris", "wine", "diabetes", "breast_cancer"]
TABLES = ["wine_red", "wine_white", "parkinsons", "vehicle", "sonar", "ionosphere", "vowel", "sachs", "landsat"]
TABLES += ["magic", "marks", *BUNDLED]
ROWS, MISSING, LEVEL, NEW_ROWS = 1500, 0.3, 0.9, 400


def load(folder, name):
    """Up to `ROWS` distinct rows in random order, standardised, without columns of fewer than three values."""
    table = getattr(datasets, f"load_{name}")().data if name in BUNDLED else load_measurements(folder, name)
    table = np.random.default_rng(0).permutation(np.unique(table, axis=0))[:ROWS]
    table = table[:, [np.unique(column).size > 2 for column in table.T]]
    return (table - table.mean(axis=0)) / table.std(axis=0)


def with_gaps(table):
    return np.where(np.random.default_rng(1).random(table.shape) < MISSING, np.nan, table)


def errors(table, holed, filled):
    """The root mean square and the mean absolute error in the gaps."""
    misses = (filled - table)[np.isnan(holed)]
    return np.array([np.sqrt(np.mean(misses**2)), np.abs(misses).mean()])


def peer_errors(table, holed):
    """Each kind of error, from whichever peer does better at it."""
    peers = IterativeImputer(random_state=0), KNNImputer()
    return np.min([errors(table, holed, peer.fit_transform(holed)) for peer in peers], axis=0)


def intervals(table):
    """Coverage of each cell of a new row given its others, and mean width over a linear model's at that coverage."""
    folds = [np.arange(len(table)) % 4 == fold for fold in range(min(4, -(-NEW_ROWS * 4 // len(table))))]
    covered, widths, residuals, d = [], [], [], table.shape[1]
    for new in folds:
        train, test = table[~new], table[new][: NEW_ROWS // len(folds)]
        hidden = np.tile(np.eye(d, dtype=bool), (len(test), 1))
        asked = np.where(hidden, np.nan, test.repeat(d, axis=0))
        low, high = (end[hidden].reshape(-1, d) for end in fit_ours(train).predict_interval(asked, LEVEL))
        covered.append((low <= test) & (test <= high))
        widths.append(high - low)
        linear = [RidgeCV(np.geomspace(1e-4, 1e3, 15)).fit(np.delete(train, j, 1), train[:, j]) for j in range(d)]
        residuals.append(test - np.column_stack([fit.predict(np.delete(test, j, 1)) for j, fit in enumerate(linear)]))
    coverage = np.vstack(covered).mean()
    # The linear model is told the new rows' errors, so that it has our overall coverage in every column.
    return coverage, np.vstack(widths).mean() / (2 * np.quantile(np.abs(np.vstack(residuals)), coverage, axis=0).mean())


def run(options):
    met = True
    for name in options.tables:
        table = load(options.data, name)
        holed, started = with_gaps(table), process_time()
        fit_ours(table)
        between = process_time()
        model = fit_ours(holed)
        cost = (process_time() - between) / (between - started)
        ours, peers = errors(table, holed, model.impute(holed)), peer_errors(table, holed)
        coverage, width = intervals(table)
        print(
            f"{name:14} RMSE {ours[0]:.3f} (peer {peers[0]:.3f})  MAE {ours[1]:.3f} (peer {peers[1]:.3f})  "
            f"fit {cost:.1f}x a complete one  coverage {coverage:.1%}  width {width:.2f} of linear",
            flush=True,
        )
        met &= bool((ours <= peers).all() and 0.87 <= coverage <= 0.93 and width < 1)
    return met
