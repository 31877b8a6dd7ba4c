"""The Wishart families on decomposable graphs, against reference values, their definitions and simulation."""

import json
import pickle
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import multigammaln

from bayesdensity.graphs.completion import PartialMatrix
from bayesdensity.graphs.decomposable import DecomposableGraph
from bayesdensity.wishart import (
    InverseWishartPG,
    WishartPG,
    WishartQG,
    hyper_inverse_wishart,
    hyper_wishart,
    reference_prior,
    scale_for_mean,
)

CASES = json.loads((Path(__file__).parent / "reference_values.json").read_text(encoding="utf-8"))["cases"]
GRAPHS = {
    "one vertex": DecomposableGraph.complete(1),
    "complete": DecomposableGraph.complete(4),
    "no edges": DecomposableGraph.band(3, 0),
    "band": DecomposableGraph.band(6, 2),
    "star": DecomposableGraph.from_cliques([(3, 0), (3, 1), (3, 2), (3, 4)]),
    "forest": DecomposableGraph.from_cliques([(4, 5), (0, 1, 6), (1, 2, 3, 6), (7,)]),
    "irregular": DecomposableGraph.from_cliques(CASES[0]["cliques"]),
}
BAND = GRAPHS["band"]
on_each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
assert_matches = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-10)


def some_matrix(p, seed):
    rows = np.random.default_rng(seed).normal(size=(p + 5, p))
    return rows.T @ rows


def some_law(graph):
    deltas = np.random.default_rng(0).uniform(12, 25, len(graph.cliques))
    return InverseWishartPG.from_deltas(graph, deltas, some_matrix(graph.p, 1), delta0=15)


def log_h(graph, alpha, beta, x, shift=0):
    """log H(alpha, beta; x), with `shift * (size + 1) / 2` added to each shape."""

    def total(shapes, parts):
        pairs = zip(shapes, parts, strict=True)
        return sum((w + shift * (len(v) + 1) / 2) * np.linalg.slogdet(x[np.ix_(v, v)])[1] for w, v in pairs if v)

    return total(alpha, graph.cliques) - total(beta, graph.separators)


def log_gammas(graph, dofs):
    pairs = zip(graph.layers, dofs, strict=True)
    return sum(len(R) * len(S) / 2 * np.log(np.pi) + multigammaln(dof / 2, len(R)) for (R, S), dof in pairs)


def assert_mean(draws, mean):
    assert np.all(np.abs(draws.mean(axis=0) - mean) <= 5 * draws.std(axis=0) / np.sqrt(len(draws)) + 1e-12)


@pytest.mark.parametrize("name", ["hiw", "flexible", "reference"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case, name):
    graph, given = DecomposableGraph.from_cliques(case["cliques"]), case["priors"][name]
    rows, new, expected = np.array(case["data"]), np.array(case["new_rows"]), given["expected"]
    n, scatter = len(rows), rows.T @ rows
    if name == "reference":
        prior = reference_prior(graph)
    else:
        prior = InverseWishartPG(graph, given["alpha"], given["beta"], given["theta"])
        deltas, delta0 = given.get("deltas", given.get("delta")), given.get("delta0")
        assert_matches(InverseWishartPG.from_deltas(graph, deltas, given["theta"], delta0).dofs, prior.dofs)
        assert_matches(prior.log_normaliser(), expected["prior_log_normaliser"])
        assert_matches(prior.mean(), expected["prior_mean_sigma"])
        assert_matches(scale_for_mean(graph, deltas, delta0=delta0).diagonal, expected["identity_mean_scale"])
        assert_matches(prior.log_evidence(scatter, n), expected["log_marginal_likelihood"])
    assert_matches(prior.dofs, [layer["nu"] for layer in expected["layers"]])
    assert_matches(np.r_[prior.alpha, prior.beta], given["alpha"] + given["beta"])

    posterior = prior.update(scatter, n)
    assert_matches(posterior.log_normaliser(), expected["posterior_log_normaliser"])
    assert_matches(posterior.mean(), expected["posterior_mean_sigma"])
    assert_matches(posterior.mean_precision().toarray(), expected["posterior_mean_omega"])
    assert_matches(posterior.log_predictive(new), expected["log_predictive"])

    for unknown in expected["unknown_mean"]:
        kappa0, gap = unknown["kappa0"], rows.mean(axis=0) - (unknown["mu0"] or np.zeros(graph.p))
        kappa = kappa0 + n
        about = n * np.cov(rows.T, bias=True) + kappa0 * n / kappa * np.outer(gap, gap)
        posterior, g = prior.update(about, n if kappa0 else n - 1), np.sqrt(kappa / (kappa + 1))
        assert_matches(posterior.partial_mean().diagonal, unknown["posterior_mean_sigma_diagonal"])
        scores = posterior.log_predictive(g * (new - unknown["posterior_mean_mu"])) + graph.p * np.log(g)
        assert_matches(scores, unknown["log_predictive"])


@on_each_graph
def test_densities_are_their_definitions(graph):
    law, x = some_law(graph), PartialMatrix.from_dense(graph, some_matrix(graph.p, 2)).completion()
    alpha, beta, theta, omega = law.alpha, law.beta, law.scale.completion(), np.linalg.inv(x)
    rest = -np.sum(theta * omega) / 2 - log_gammas(graph, law.dofs) - log_h(graph, alpha, beta, theta / 2)
    assert_matches(InverseWishartPG(graph, alpha, beta, theta).logpdf(x), log_h(graph, alpha, beta, x, -1) + rest)
    assert_matches(WishartPG(graph, alpha, beta, theta).logpdf(omega), log_h(graph, alpha, beta, x, 1) + rest)

    alpha, beta = -alpha, -alpha[1:] + (np.arange(len(beta)) == 0)
    law = WishartQG(graph, alpha, beta, theta)
    divisor = log_gammas(graph, law.dofs - [len(S) for _, S in graph.layers]) + log_h(graph, alpha, beta, 2 * theta)
    assert_matches(law.logpdf(x), log_h(graph, alpha, beta, x, -1) - np.linalg.solve(theta, x).trace() / 2 - divisor)


@on_each_graph
def test_draws_have_the_means_and_the_predictive(graph):
    law = some_law(graph)
    covariances, precisions = law.rvs(20000, 0), law.sample_precisions(20000, 0)
    assert np.allclose(covariances @ precisions, np.eye(graph.p))
    assert not precisions[:, ~(graph.adjacency | np.eye(graph.p, dtype=bool))].any()
    assert_mean(covariances, law.mean())
    assert_mean(precisions, law.mean_precision().toarray())
    row = np.linspace(0.2, 0.6, graph.p)
    likelihoods = np.sqrt(np.linalg.det(precisions / (2 * np.pi))) * np.exp(-(precisions @ row @ row) / 2)
    assert_mean(likelihoods, np.exp(law.log_predictive([row])))


@on_each_graph
def test_the_hyper_wishart_is_a_wishart_on_each_clique(graph):
    sigma = some_matrix(graph.p, 3)
    law = hyper_wishart(graph, 5, sigma)
    draws = law.rvs(4000, 0)
    assert_mean(draws, 5 * law.scale.completion())
    for clique in graph.cliques:
        v = np.isin(np.arange(graph.p), clique)
        assert stats.kstest(draws @ v @ v / (sigma @ v @ v), stats.chi2(5).cdf).pvalue > 1e-4


@on_each_graph
def test_the_forms_of_a_draw_agree(graph):
    law = some_law(graph)
    for draw in law.rvs, WishartPG.from_inverse(law).rvs, hyper_wishart(graph, 9, law.scale).rvs:
        assert_matches(draw(3, 0).reshape(3, -1)[:, graph.entries], draw(3, 0, dense=False))
        assert_matches(draw(random_state=0)[None], draw(1, 0))
        assert not np.array_equal(draw(), draw())
    assert_matches(pickle.loads(pickle.dumps(law)).rvs(2, 0), law.rvs(2, 0))


@on_each_graph
def test_any_mean_can_be_had(graph):
    target, deltas = some_matrix(graph.p, 4), 2.5 + np.arange(len(graph.cliques))
    law = InverseWishartPG.from_deltas(graph, deltas, scale_for_mean(graph, deltas, target))
    assert_matches(law.partial_mean().values, PartialMatrix.from_dense(graph, target).values)


def test_units_only_shift_the_scores():
    law, units, rows = some_law(BAND), np.logspace(-9, 12, 6), np.random.default_rng(0).normal(size=(4, 6))
    rescaled = InverseWishartPG.from_layers(BAND, law.scale.to_dense() * np.outer(units, units), law.dofs)
    assert_matches(rescaled.log_predictive(rows * units) + np.log(units).sum(), law.log_predictive(rows))


def test_outside_the_cone_the_density_is_zero():
    for law in some_law(BAND), WishartPG.from_deltas(BAND, 3, 1), hyper_wishart(BAND, 5, 1):
        inside, outside = law.logpdf([np.eye(6), 2 - np.eye(6)])
        assert np.isfinite(inside) and outside == -np.inf


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: InverseWishartPG(BAND, -3, -2, 1), r"outside B_P.*on \[2, 3\] it sums to -0.5"),
        (lambda: InverseWishartPG(BAND, -3, [-9, -2.5, -2.5], 1), r"B_P, which needs ν > r - 1.*\[1, 2\] given \[\]"),
        (lambda: WishartQG(BAND, 3, [3, 3, 2], 1), r"outside A_P.*on \[3, 4\]"),
        (lambda: WishartQG(BAND, 1, 1, 1), "outside A_P, which needs"),
        (lambda: InverseWishartPG.from_deltas(BAND, [3, 4], 1), r"one for each clique \(4\)"),
        (lambda: InverseWishartPG.from_deltas(BAND, np.nan, 1), "finite"),
        (lambda: hyper_inverse_wishart(BAND, 0, 1), "delta > 0"),
        (lambda: hyper_inverse_wishart(BAND, 3, np.ones((6, 6))), "positive definite on every clique"),
        (lambda: hyper_inverse_wishart(BAND, 3, np.eye(5)), "6 vertices"),
        (lambda: hyper_inverse_wishart(BAND, 2, 1).mean(), "mean exists only"),
        (lambda: hyper_wishart(BAND, 2, 1), "n > 2"),
        (lambda: reference_prior(BAND).rvs(), "improper"),
        (lambda: some_law(BAND).update(np.eye(6), -1), "at least 0"),
        (lambda: some_law(BAND).rvs(0), "whole number"),
        (lambda: some_law(BAND).log_predictive(np.full((1, 6), np.nan)), "missing"),
    ],
)
def test_refusals_name_the_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_frames_in_another_order_are_refused():
    graph = BAND.with_names(list("abcdef"))
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 6)), columns=graph.names)
    law, turned = hyper_inverse_wishart(graph, 3, frame.cov()), frame.iloc[:, ::-1]
    assert_matches(law.log_predictive(frame), law.log_predictive(frame.to_numpy()))
    with pytest.raises(ValueError, match="order"):
        law.update(turned.cov(), 1)
    with pytest.raises(ValueError, match="order"):
        law.log_predictive(turned)


def test_a_long_band_needs_no_dense_matrix():
    graph, rows = DecomposableGraph.band(4000, 2), np.random.default_rng(0).normal(size=(10, 4000))
    tracemalloc.start()
    law = hyper_inverse_wishart(graph, 3, 1).update(PartialMatrix.from_rows(graph, rows), 10)
    results = law.partial_mean().values, law.log_predictive(rows), law.sample_precisions(40, 0, dense=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4000**2 / 2 and all(np.isfinite(result).all() for result in results)
    assert len(np.unique(results[2][:, 0])) == 40
