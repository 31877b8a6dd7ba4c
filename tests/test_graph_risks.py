"""Losses, exact risks and simulated risks on a graph."""

import numpy as np
import pytest

import bayesdensity as bd
from bayesdensity.wishart import mle_risks, reference_risks, simulate_risks, squared_loss, stein_loss

Graph = bd.DecomposableGraph
SMALL = Graph.from_cliques([range(4), range(2, 6)])


@pytest.mark.parametrize("cliques", [[range(4), range(2, 6)], [range(2), range(2, 6)], [range(5), range(4, 6)]])
def test_simulation_agrees_with_the_exact_risks(cliques):
    graph = Graph.from_cliques(cliques)
    results = simulate_risks(graph, np.diag(np.arange(1, 7)) + 2, 18, [4, 3], replicates=3000)
    exact = {
        "reference": reference_risks(graph, 18),
        "graphical MLE": mle_risks(graph, 18),
        "MLE": mle_risks(Graph.complete(6), 18),
    }
    for name, risks in exact.items():
        for matrix, risk in risks._asdict().items():
            assert abs(results[name].risks["stein", matrix] - risk) < 4 * results[name].errors["stein", matrix]


def test_squared_risk_and_eigenvalues_of_the_unbiased_estimate():
    result = simulate_risks(SMALL, np.eye(6), 10, 3, replicates=3000)["graphical MLE"]
    case = "squared", "covariance"
    assert abs(result.risks[case] - 2 * (6 + len(SMALL.edges)) / 10) < 4 * result.errors[case]
    assert abs(result.eigenvalues.sum() - 6) < 4 * np.sqrt(2 * 6 / 10 / 3000)
    assert (np.diff(result.eigenvalues) < 0).all()


def test_few_rows_drop_estimators_or_make_risks_infinite():
    assert list(simulate_risks(SMALL, np.eye(6), 1, [4, 3])) == ["HIW(3, I)", "IW_PG(δ, D)", "IW_PG(δ, I)"]
    results = simulate_risks(SMALL, np.eye(6), 7, [4, 3])
    assert results["MLE"].risks["stein", "precision"] == mle_risks(Graph.complete(6), 7).precision == np.inf
    assert (
        results["reference"].risks["stein", "precision"] < results["reference"].risks["squared", "precision"] == np.inf
    )


def test_the_number_of_threads_changes_nothing():
    graph = Graph.from_cliques([range(60), range(50, 100)])
    one, two = (simulate_risks(graph, np.eye(100), 10, {}, 22, n_jobs=jobs)["HIW(3, I)"] for jobs in (1, 2))
    assert one.risks == two.risks


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (stein_loss, (np.ones((2, 2)), np.eye(2)), "positive definite"),
        (stein_loss, ([[1, 5], [0, 1]], np.eye(2)), "symmetric"),
        (squared_loss, (np.eye(3), np.eye(2)), "shape"),
        (squared_loss, (np.eye(2), np.eye(2), SMALL), "6 vertices"),
        (mle_risks, (SMALL, 3), "largest clique"),
        (reference_risks, (Graph.band(5, 1), 9), "two cliques"),
        (simulate_risks, (SMALL, np.eye(6), 9, 3, 1), "standard error"),
        (simulate_risks, (SMALL, np.eye(6), 9, [3, 3, 3]), "each clique"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
