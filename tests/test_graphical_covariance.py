import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import FactorAnalysis
from sklearn.utils.estimator_checks import parametrize_with_checks

from bayesdensity import DecomposableGraph, GraphicalCovariance

BAND = DecomposableGraph.band(6, 2)
KINDS = [
    {},
    {"graph": BAND},
    {"graph": BAND, "prior": "flexible", "loss": "squared"},
    {"graph": "band", "loss": "squared"},
    {"graph": "differential"},
    {"forbidden": [(0, 1)], "required": [(0, 5)]},
]
each_kind = pytest.mark.parametrize("options", KINDS, ids=str)


def chain_rows(n, p=6, seed=0):
    truth = 0.7 ** abs(np.subtract.outer(np.arange(p), np.arange(p)))
    return np.random.default_rng(seed).normal(size=(n, p)) @ np.linalg.cholesky(truth).T + 3, truth


@parametrize_with_checks([GraphicalCovariance(), GraphicalCovariance("band")])
def test_follows_scikit_learn(estimator, check):
    check(estimator)


def test_the_complete_graph_is_the_inverse_wishart():
    rows, scale = chain_rows(12)
    model = GraphicalCovariance(DecomposableGraph.complete(6), delta=4, scale=scale).fit(rows)
    psi, dof = scale + 11 * np.cov(rows.T), 4 + 5 + 11
    assert np.allclose(model.precision_, dof * np.linalg.inv(psi))
    assert np.allclose(model.bayes_estimate("covariance", "stein"), psi / dof)
    assert np.allclose(model.bayes_estimate("covariance", "squared"), psi / (dof - 7))
    assert np.allclose(model.bayes_estimate("precision", "stein"), (dof - 7) * np.linalg.inv(psi))
    assert np.allclose(model.bayes_estimate("precision", "squared"), model.precision_)
    student = stats.multivariate_t(rows.mean(axis=0), psi * (13 / 12) / (dof - 5), df=dof - 5)
    assert np.allclose(model.score_samples(rows), student.logpdf(rows))


def test_the_mle_matches_the_edges_and_is_zero_off_them():
    rows, _ = chain_rows(9)
    model, near = GraphicalCovariance(BAND).fit(rows), BAND.adjacency | np.eye(6, dtype=bool)
    assert np.allclose(model.mle()[near], np.cov(rows.T, bias=True)[near])
    assert not model.mle("precision")[~near].any() and not model.precision_[~near].any()
    with pytest.raises(ValueError, match="too few rows"):
        model.fit(rows[:3]).mle()


@pytest.mark.parametrize("options", [{}, {"prior": "flexible"}, {"assume_centered": True}, {"scale": 2.0}])
def test_batches_equal_one_fit(options):
    rows, _ = chain_rows(20)
    whole, batched = GraphicalCovariance(BAND, **options).fit(rows), GraphicalCovariance(BAND, **options)
    for batch in np.split(rows, [1, 2, 9]):
        assert np.isfinite(batched.partial_fit(batch).covariance_).all()
    assert np.allclose(batched.covariance_, whole.covariance_)
    assert np.isclose(batched.log_evidence_, whole.log_evidence_)
    assert not hasattr(GraphicalCovariance(), "partial_fit")


@each_kind
def test_units_do_not_matter(options):
    rows, units = chain_rows(25)[0], 10.0 ** np.array([-20, 9, 0, 20, -7, 3])
    plain, scaled = (GraphicalCovariance(**options).fit(table) for table in (rows, (rows + 50) * units))
    assert np.allclose(scaled.covariance_ / np.outer(units, units), plain.covariance_)
    assert np.allclose(plain.covariance_ @ plain.precision_, np.eye(6))
    assert plain.graph_ == scaled.graph_
    rows[::2, 1:4] = np.nan
    assert np.allclose(scaled.predict_interval((rows + 50) * units) / units - 50, plain.predict_interval(rows))


@each_kind
@pytest.mark.parametrize("n", [1, 2, 30])
def test_few_rows_and_constant_and_collinear_columns(options, n):
    rows, _ = chain_rows(n)
    rows[:, 2], rows[:, 4] = 7.0, 2 * rows[:, 3]
    model = pickle.loads(pickle.dumps(GraphicalCovariance(**options).fit(rows)))
    np.linalg.cholesky(model.covariance_)
    assert np.isfinite(model.score_samples(model.sample(5, 0))).all() and np.isfinite(model.log_evidence_)
    assert np.isfinite(model.credible_interval(of="partial_correlation", n_draws=20)).all()
    assert np.allclose(model.impute(np.where(np.arange(6) == 2, np.nan, rows))[:, 2], 7)
    low, high = model.predict_interval(np.full((1, 6), np.nan))
    assert (low < high).all()


def test_a_constant_column_leaves_the_learnt_model_alone():
    rows, _ = chain_rows(30)
    wider = GraphicalCovariance().fit(np.c_[rows, np.ones(30)])
    assert np.allclose(wider.precision_[:6, :6], GraphicalCovariance().fit(rows).precision_)


def test_names_match_graphs_edges_and_answers():
    frame = pd.DataFrame(chain_rows(30)[0], columns=list("abcdef"), index=range(100, 130))
    graph, shuffled = BAND.with_names(list("abcdef")), list("dafceb")
    model, other = (GraphicalCovariance(graph, "flexible").fit(table) for table in (frame, frame[shuffled]))
    assert np.allclose(model.score_samples(frame), other.score_samples(frame[shuffled]))
    filled, sigma, centred = model.impute(frame.assign(f=np.nan)), model.covariance_, frame - frame.mean()
    assert filled.drop(columns="f").equals(frame.drop(columns="f"))
    assert np.allclose(
        filled["f"] - frame["f"].mean(), centred.iloc[:, :5] @ np.linalg.solve(sigma[:5, :5], sigma[:5, 5])
    )
    learnt = GraphicalCovariance(required=[("a", "f")], forbidden=[("c", "b")]).fit(frame)
    assert learnt.precision_[1, 2] == 0 and learnt.graph_.to_networkx().has_edge("a", "f")
    probabilities = learnt.edge_probabilities(steps=500).probabilities
    assert probabilities[1, 2] == 0 and probabilities[0, 5] == 1


def test_candidates_are_averaged_by_evidence():
    rows, graphs = chain_rows(10)[0], [DecomposableGraph.band(6, width) for width in range(4)]
    model, singles = GraphicalCovariance(graphs).fit(rows), [GraphicalCovariance(g).fit(rows) for g in graphs]
    odds = np.exp([single.log_evidence_ for single in singles])
    weights = odds / odds.sum()
    assert weights.max() < 0.99 and model.graph_ == graphs[weights.argmax()]
    assert np.allclose(model.precision_, np.tensordot(weights, [single.precision_ for single in singles], 1))
    assert np.allclose(
        np.exp(model.score_samples(rows)), weights @ np.exp([s.score_samples(rows) for s in singles]), atol=0
    )
    draws = model.set_params(delta=3, scale=1).fit(rows).sample_precisions(4000, 0)
    assert (abs(draws.mean(axis=0) - model.precision_) <= 4.5 * draws.std(axis=0) / np.sqrt(4000) + 1e-3).all()


@pytest.mark.parametrize("prior", ["hiw", "reference"])
def test_forecast_error_finds_the_band_that_reaches_across(prior):
    rows = np.random.default_rng(0).normal(size=(80, 6))
    rows[:, 3:] += 2 * rows[:, :3]
    assert GraphicalCovariance("band", prior, criterion="forecast").fit(rows).graph_.adjacency[0, 3]


@pytest.mark.parametrize("graph", ["learn", "band", DecomposableGraph.band(20, 10)], ids=str)
def test_forecast_intervals_cover(graph):
    covered = []
    for seed in range(12):
        train, test = np.split(chain_rows(130, 20, seed)[0], [30])
        low, high = GraphicalCovariance(graph).fit(train).predict_interval(np.where(np.arange(20) % 2, np.nan, test))
        covered.append(((low < test) & (test < high))[:, 1::2])
    assert 0.87 < np.mean(covered) < 0.93


@pytest.mark.parametrize("of", ["covariance", "precision", "partial_correlation"])
@pytest.mark.parametrize("learnt", [False, True])
def test_credible_intervals_cover_the_true_edges(of, learnt):
    graph, covered = DecomposableGraph.band(20, 1), []
    for seed in range(20):
        rows, truth = chain_rows(100, 20, seed)
        truth = truth if of == "covariance" else np.linalg.inv(truth)
        if of == "partial_correlation":
            truth = -truth / np.sqrt(np.outer(truth.diagonal(), truth.diagonal()))
        model = GraphicalCovariance("learn" if learnt else graph).fit(rows)
        low, high = model.credible_interval(of=of, n_draws=300)
        covered.append(((low < truth) & (truth < high))[graph.adjacency])
    excess, tolerance = np.mean(covered) - 0.9, 4 * np.mean(covered, axis=1).std() / np.sqrt(20)
    assert excess > -tolerance and (learnt or excess < tolerance)  # Not knowing the graph may cost width.


def test_a_wide_band_needs_no_dense_matrix():
    rows, graph = np.random.default_rng(0).normal(size=(10, 5000)), DecomposableGraph.band(5000, 2)
    tracemalloc.start()
    model = GraphicalCovariance(graph).fit(rows)
    assert np.isfinite(model.score(rows)) and model.sparse_precision_.nnz == 5 * 5000 - 6
    assert np.isfinite(model.impute(np.where(np.arange(5000) < 2500, rows, np.nan))).all()
    assert model.sample_covariances(3, 0, columns=[0, 4999]).shape == (3, 2, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5000**2 / 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graph": "bands"}, "one of"),
        ({"graph": np.eye(6)}, "from_adjacency"),
        ({"graph": []}, "no candidate"),
        ({"graph": DecomposableGraph.band(5, 1)}, "5 vertices"),
        ({"graph": BAND, "forbidden": [(0, 1)]}, "forbidden"),
        ({"graph": BAND, "delta": [3, 4, 5, 6]}, "flexible"),
        ({"graph": BAND, "scale": np.ones((6, 6))}, "positive definite"),
        ({"graph": "band", "prior": "reference"}, "no evidence"),
        ({"required": [(0, 1)], "forbidden": [(1, 0)]}, "both"),
    ],
)
def test_a_refused_fit_leaves_no_model(options, message):
    model = GraphicalCovariance(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(chain_rows(10)[0])
    assert not hasattr(model, "location_") and not hasattr(model, "covariance_")


@pytest.mark.parametrize("factors", [8, 20])
def test_many_factors_cost_no_more_than_factor_analysis_told_their_number(factors):
    rng = np.random.default_rng(factors)
    x = rng.normal(size=(600, factors)) @ rng.normal(size=(factors, 200)) / 2 + rng.normal(size=(600, 200))
    ours, peer = GraphicalCovariance().fit(x[:100]), FactorAnalysis(factors, random_state=0).fit(x[:100])
    assert ours.score(x[100:]) > peer.score(x[100:])
