"""Each shortcut taken for speed gives the answer of the plain way."""

import numpy as np
import pytest

import bayesdensity as bd
from bayesdensity.covariance import chain
from bayesdensity.covariance.moves import EdgeEvidence, EdgeSet
from bayesdensity.hermite.family import Family, log_base
from bayesdensity.hermite.partition import Cover, Partition, draw
from bayesdensity.hermite.products import multi_indices


@pytest.mark.parametrize(("columns", "rank"), [(1, 1), (3, 2), (1, 9), (4, 4)])
def test_the_exponent_is_the_sum_of_its_terms(columns, rank):
    rng, family = np.random.default_rng(0), Family(multi_indices(columns, rank)[1:])
    u, alpha = rng.normal(size=(50, columns)) * np.geomspace(1, 1e4, 50)[:, None], rng.normal(size=len(family.indices))
    np.testing.assert_allclose(family.exponent(u, alpha), log_base(u) + family.statistics(u) @ alpha, rtol=1e-9)


def test_draws_from_an_adapted_cover_have_the_right_means():
    rng, family, count = np.random.default_rng(0), Family(multi_indices(2, 4)[1:]), 40_000
    alpha, cover = 0.4 * rng.normal(size=14) * (family.ranks > 2), Cover.around(np.zeros((1, 2)), np.eye(2), rng)
    terms = family.statistics(draw(family, alpha, cover, count, rng))
    errors = terms.mean(axis=0) - Partition(family, cover.rule(rng, 2)).gradient(alpha)
    assert (abs(errors) < 4 * terms.std(axis=0) / np.sqrt(count)).all()


def test_explain_agrees_with_each_cell_conditioned_in_turn():
    rng = np.random.default_rng(0)
    model = bd.BayesDensity(n_jobs=1).fit(rng.normal(size=(200, 2)) + rng.choice([-5, 5], (200, 1)) * [1, 0])
    values, law = np.linspace(-9, 9, 37), model.condition({1: 0.3})
    (low, high), below = law.quantile(0, [0.001, 0.999]), law.cdf(0, values)
    tails, hollow = 2 * np.minimum(below, 1 - below), np.exp(law.score_samples(values[:, None])) * (high - low)
    expected = np.where((low < values) & (values < high), np.minimum(tails, hollow), tails)
    assert (expected < tails / 2).any()
    np.testing.assert_allclose(model.explain(np.column_stack([values, np.full(37, 0.3)]))[:, 0], expected, rtol=0.02)


def test_a_row_has_the_same_odds_alone_and_in_a_crowd():
    rng = np.random.default_rng(0)
    x, y = np.column_stack([rng.normal(size=(60, 2)), rng.integers(3, size=60)]), np.arange(60) % 3
    model = bd.BayesClassifier(categorical=[2], n_jobs=1).fit(x + y[:, None] * [1, 0, 0], y)
    rows = np.tile(np.where(rng.random(x.shape) < 0.2, np.nan, x), (10, 1))
    alone = np.vstack([model.predict_log_proba(row[None]) for row in rows[-20:]])
    np.testing.assert_allclose(alone, model.predict_log_proba(rows)[-20:], atol=1e-8)


def test_tempering_keeps_the_posterior():
    rows = np.random.default_rng(0).normal(size=(20, 4)).cumsum(axis=1) / 2
    evidence, table = EdgeEvidence(rows.T @ rows, 20, 1.0), 1 - np.eye(4)
    plain, tempered = (
        np.vstack([chain._run_chain(EdgeSet(4), evidence, table, seed, 3000, rungs) for seed in range(8)])
        for rungs in (1, 3)
    )
    error = np.sqrt((plain.var(axis=0, ddof=1) + tempered.var(axis=0, ddof=1)) / len(plain))
    assert (abs(plain.mean(axis=0) - tempered.mean(axis=0)) <= 4 * error + 1e-3).all()
