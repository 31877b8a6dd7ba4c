"""The thesis's classifier on Statlog's Landsat split, beside Statlog's printed errors."""

from time import perf_counter

import pandas as pd
from sklearn.metrics import log_loss

import bayesdensity as bd

TABLES = ["landsat"]
PRINTED_ERRORS = {"linear": 0.171, "quadratic": 0.155, "nearest neighbours": 0.094}
SETTINGS = [
    (bd.WishartCovariance(), None),
    (bd.WishartCovariance(), 6),
    (bd.HermiteDensity(), 6),
    (bd.LogHermiteDensity(), 6),
]


def landsat_split(folder):
    table = pd.read_csv(folder / "landsat.csv")
    parts = (table[table["split"] == part] for part in ("train", "test"))
    return [(part.drop(columns=["class", "split"]), part["class"]) for part in parts]


def report_on_split(name, model, folder):
    train, test = landsat_split(folder)
    started = perf_counter()
    model.fit(*train)
    seconds = perf_counter() - started
    error, loss = 1 - model.score(*test), log_loss(test[1], model.predict_proba(test[0]))
    print(f"{name:36} error {error:.1%}  log loss {loss:.3f}  fit {seconds:.2f} s")
    return error, loss


def run(options):
    for estimator, features in SETTINGS:
        model = bd.DensityClassifier(estimator, n_components=features)
        report_on_split(f"{estimator}, {features or 'all'} features", model, options.data)
    print("Statlog: " + ", ".join(f"{name} {error:.1%}" for name, error in PRINTED_ERRORS.items()))
    return True  # This task reports, and has no target.
