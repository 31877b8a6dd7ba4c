"""Properties of the Wishart moments, the conjugate update and the risks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import bayesdensity as bd

w = bd.wishart


@pytest.fixture(params=range(6))
def case(request):
    rng, size = np.random.default_rng(request.param), request.param + 1
    root = rng.normal(size=(size, size + 2))
    return rng, size, root @ root.T, size + 3 + rng.uniform(0.1, 20)


@pytest.mark.parametrize(("name", "law"), [("wishart", stats.wishart), ("inverse_wishart", stats.invwishart)])
def test_moments_match_scipy_and_follow_linear_maps(case, name, law):
    rng, size, scale, dof = case
    mean, variance, covariance = (getattr(w, f"{name}_{moment}") for moment in ("mean", "variance", "covariance"))
    assert_allclose(mean(dof, pd.DataFrame(scale)), law(dof, scale).mean())
    assert_allclose(variance(dof, scale.tolist()), law(dof, scale).var())
    assert_allclose(np.einsum("ijij->ij", covariance(dof, scale)), variance(dof, scale))
    c = rng.normal(size=(size, size))
    mapped = np.einsum("ai,bj,ck,dl,ijkl->abcd", c, c, c, c, covariance(dof, scale), optimize=True)
    assert_allclose(covariance(dof, c @ scale @ c.T), mapped, rtol=1e-6)


def test_characteristic_function_of_a_trace_is_a_chi_squares(case):
    _, size, scale, dof = case
    assert_allclose(w.wishart_characteristic(dof, scale, 3 * np.linalg.inv(scale)), (1 - 6j) ** (-dof * size / 2))


def test_updating_in_two_steps_equals_one(case):
    rng, size, _, strength = case
    prior, rows = rng.normal(size=size), rng.normal(size=(9, size))
    halfway = w.conjugate_update(prior, strength, rows[:4].mean(axis=0), 4)
    mean, total = w.conjugate_update(*halfway, rows[4:].mean(axis=0), 5)
    assert_allclose(mean, (strength * prior + rows.sum(axis=0)) / (strength + 9))
    assert_allclose(total, strength + 9)


@pytest.mark.parametrize("count", [1, 7, 500])
def test_risks_agree_with_the_moments(case, count):
    _, size, scale, a = case
    assert_allclose(w.sample_risk(scale, count), w.wishart_variance(count, scale).sum() / count**2)
    assert w.shrinkage_wins(scale, count, a) == (w.shrunk_risk(scale, count, a) < w.sample_risk(scale, count))
    plain, shrunk = w.sample_bayes_risk(size, count, a), w.shrunk_bayes_risk(size, count, a)
    prior_variance = w.inverse_wishart_variance(a + size + 1, a * np.eye(size)).sum()
    assert_allclose(w.marginal_variance(size, count, a).sum(), plain + prior_variance)
    assert_allclose(w.bayes_risk_gain(size, count, a), plain - shrunk)
    assert 0 < shrunk < plain


def test_an_infinite_strength_is_the_limit():
    assert w.shrunk_risk(2 * np.eye(3), 5, np.inf) == 3
    assert w.shrunk_bayes_risk(3, 5, np.inf) == 0
    assert_allclose(w.sample_bayes_risk(3, 5, np.inf), w.sample_risk(np.eye(3), 5))
    assert_allclose(w.marginal_variance(3, 5, np.inf), w.wishart_variance(5, np.eye(3)) / 25)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (w.inverse_wishart_mean, (4, np.eye(3)), r"dof > size \+ 1"),
        (w.inverse_wishart_covariance, (6, np.eye(3)), r"dof > size \+ 3"),
        (w.wishart_mean, (1.5, np.eye(3)), "dof > 2"),
        (w.wishart_mean, (np.nan, np.eye(3)), "dof is nan"),
        (w.wishart_mean, (np.inf, np.eye(3)), "finite"),
        (w.wishart_mean, (5, np.ones((2, 3))), "square"),
        (w.wishart_mean, (5, [[1, 0], [0]]), "square"),
        (w.wishart_mean, (5, [[1, np.nan], [np.nan, 1]]), "missing"),
        (w.wishart_mean, (5, [[np.inf]]), "finite"),
        (w.wishart_mean, (5, [[1j]]), "real numbers"),
        (w.wishart_mean, (5, [[1e-20, 5e-21], [0, 1e-20]]), "symmetric"),
        (w.wishart_covariance, (100, np.eye(81)), "limit is size 80"),
        (w.wishart_characteristic, (5, np.eye(3), np.eye(2)), "shape of scale"),
        (w.conjugate_update, ([1, 2], 3, [1], 4), "one shape"),
        (w.conjugate_update, (1, 0, 1, 4), "strength > 0"),
        (w.marginal_mean, (3, 0), "strength > 0"),
        (w.marginal_variance, (3, 5, 2), "strength > 2"),
        (w.shrunk_bayes_risk, (3, 5, 2), "strength > 2"),
        (w.sample_risk, (np.ones((2, 2)), 5), "covariance must be positive definite"),
        (w.sample_risk, (np.eye(2), 0), "count must be a whole number"),
    ],
)
def test_refusals_state_the_condition(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
