"""Massam's two-cliques study. The tables are sample sizes; the target is agreement with the exact risks."""

from time import process_time

import numpy as np

import bayesdensity as bd
from bayesdensity.wishart import mle_risks, reference_risks, simulate_risks, two_cliques_problem

TABLES = ["75", "100", "500", "1000"]
REPLICATES = 400
SYMBOLS = {"precision": "Ω", "covariance": "Σ"}


def cell(result, case):
    if result is None:
        return "-"
    risk, error = result.risks[case], result.errors[case]
    if np.isinf(risk):
        return "∞"
    digits = max(0, -int(np.floor(np.log10(error))))
    return f"{risk:.{digits}f} ± {error:.{digits}f}"


def print_table(study, loss):
    columns = [(n, matrix) for n in study for matrix in SYMBOLS]
    print(f"\n| {loss.capitalize()} loss |", *(f"{SYMBOLS[matrix]}, n = {n} |" for n, matrix in columns))
    print("|---|" + "--:|" * len(columns))
    for name in study[max(study)]:
        print(f"| {name} |", *(f"{cell(study[n].get(name), (loss, matrix))} |" for n, matrix in columns))


def distances_from_exact(graph, n, results):
    """In standard errors, for each finite exact risk."""
    full = bd.DecomposableGraph.complete(graph.p)
    formulas = {"reference": (reference_risks, graph), "graphical MLE": (mle_risks, graph), "MLE": (mle_risks, full)}
    for name in formulas.keys() & results.keys():
        formula, model = formulas[name]
        for matrix, exact in formula(model, n)._asdict().items():
            if np.isfinite(exact):
                yield abs(results[name].risks["stein", matrix] - exact) / results[name].errors["stein", matrix]


def run(options):
    graph, covariance, deltas = two_cliques_problem()
    started = process_time()
    study = {n: simulate_risks(graph, covariance, n, deltas, REPLICATES, n) for n in map(int, options.tables)}
    seconds = process_time() - started
    for loss in ("stein", "squared"):
        print_table(study, loss)
    distances = [distance for n in study for distance in distances_from_exact(graph, n, study[n])]
    worst = max(distances, default=0)
    print(f"\n{len(distances)} exact risks, the furthest {worst:.1f} standard errors away; {seconds:.0f} CPU seconds")
    return worst < 4
