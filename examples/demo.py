"""Fit a real table, compare held-out scores with tuned peers', and save a picture. `make demo` runs this."""

import warnings
from pathlib import Path
from time import perf_counter

from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer

import bayesdensity as bd
from tests.benchmarks.density_peers import STANDARD_PEERS
from tests.benchmarks.measure import lenient_mean
from tests.benchmarks.protocol import jittered_folds

PICTURE = Path("output/demo.png")


def compare(table):
    train, test = jittered_folds(table.to_numpy())[0]
    print(f"Wisconsin breast cancer table: {len(train)} rows to fit, {len(test)} held out, {train.shape[1]} columns.")
    print("The score is the mean log density of the held-out rows, in nats. Higher is better.\n")
    print(f"{'':32}{'score':>9}{'seconds':>9}")

    def report(name, log_density, average):
        started = perf_counter()
        score = average(log_density(train, test))
        print(f"{name:32}{score:9.2f}{perf_counter() - started:9.2f}", flush=True)

    report("BayesDensity()", lambda train, test: bd.BayesDensity().fit(train).score_samples(test), lambda s: s.mean())
    with warnings.catch_warnings(action="ignore"):  # The peers' searches warn of every candidate that stops early.
        for name, peer in STANDARD_PEERS.items():
            report(name, peer, lenient_mean)


def draw(table):
    figure = Figure(figsize=(7, 5), layout="constrained")
    model = bd.BayesDensity().fit(table)
    bd.plots.density_contours(model, table, columns=("mean area", "mean concavity"), ax=figure.subplots())
    PICTURE.parent.mkdir(exist_ok=True)
    figure.savefig(PICTURE, dpi=150)
    print(f"\nThe picture is in {PICTURE}.")


if __name__ == "__main__":
    tumours = load_breast_cancer(as_frame=True).data
    compare(tumours)
    draw(tumours)
