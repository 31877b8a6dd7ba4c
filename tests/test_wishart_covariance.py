"""WishartCovariance against scipy, simulation and awkward tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.utils.estimator_checks import check_estimator

from bayesdensity import WishartCovariance

STRENGTHS = ["evidence", "hermite", "diagonal", "off-diagonal", 3.0, np.inf]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    return rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4))


def test_scikit_learn_conventions():
    check_estimator(WishartCovariance(), on_skip=None)


@pytest.mark.parametrize("strength", STRENGTHS)
@pytest.mark.parametrize("target", [None, "identity", np.eye(7) + 0.5])
@pytest.mark.parametrize("centered", [False, True])
def test_awkward_tables_stay_positive_definite(rows, strength, target, centered):
    table = np.c_[rows * [1e-9, 1, 1e9, 1], rows[:, 2] * 2e9, np.full(30, 0.1), np.zeros(30)]
    for count in [1, 2, 3, 30]:
        model = WishartCovariance(strength, target, centered).fit(table[:count])
        for matrix in [model.covariance_, model.precision_]:
            assert np.isfinite(np.linalg.cholesky(matrix)).all()
        for answer in [model.score_samples(table), model.sample(3, 0), model.sample_covariances(3, 0)]:
            assert np.isfinite(answer).all()


@pytest.mark.parametrize("strength", STRENGTHS)
def test_batches_units_and_constants_change_nothing(rows, strength):
    whole, streamed = WishartCovariance(strength).fit(rows), WishartCovariance(strength)
    for batch in np.split(rows, [1, 3, 20]):
        assert streamed.partial_fit(batch).precision_.shape == (4, 4)
    assert_allclose(streamed.precision_, whole.precision_, rtol=1e-8)
    units = np.array([1e-9, 1, 1e9, 5])
    table = np.c_[rows * units, np.full(30, 0.1)]
    other = WishartCovariance(strength).fit(table)
    assert_allclose(other.covariance_[:4, :4], whole.covariance_ * np.outer(units, units), rtol=1e-8)
    assert np.ptp(other.score_samples(table) - whole.score_samples(rows)) < 1e-6


def test_a_matrix_target_is_a_change_of_coordinates(rows):
    mixing = np.random.default_rng(1).normal(size=(4, 4))
    plain = WishartCovariance(target="identity").fit(rows)
    mixed = WishartCovariance(target=mixing.T @ mixing).fit(rows @ mixing)
    assert_allclose(mixed.covariance_, mixing.T @ plain.covariance_ @ mixing, rtol=1e-7)


def test_draws_have_the_posterior_mean(rows):
    model = WishartCovariance(5, 2.0).fit(rows)
    draws = model.sample_covariances(20_000, 0, columns=[2, 0])
    assert (abs(draws.mean(axis=0) - model.covariance_[np.ix_([2, 0], [2, 0])]) < 4 * stats.sem(draws)).all()
    squares = (model.sample(50_000, 0) - model.location_) ** 2
    assert (abs(squares.mean(axis=0) - np.diag(model.covariance_) * 31 / 30) < 4 * stats.sem(squares)).all()


def test_default_intervals_cover_independent_columns():
    tables = np.random.default_rng(0).normal(size=(30, 60, 5))
    intervals = [WishartCovariance().fit(table).credible_interval(n_draws=150) for table in tables]
    assert all((low < high).all() for low, high in intervals)
    covered = np.mean([(np.diag(low) < 1) & (np.diag(high) > 1) for low, high in intervals])
    assert abs(covered - 0.9) < 4 * np.sqrt(0.09 / 150)


def test_a_target_must_have_the_tables_labels(rows):
    frame = pd.DataFrame(rows, columns=list("abcd"))
    assert list(WishartCovariance(target=frame.var()).fit(frame).sample(2).columns) == list("abcd")
    assert_allclose(WishartCovariance(target=frame.cov()).fit(frame).covariance_, frame.cov())
    for target in [frame.var()[::-1], frame.cov().iloc[::-1, ::-1], frame.cov().iloc[::-1]]:
        with pytest.raises(ValueError, match="order"):
            WishartCovariance(target=target).fit(frame)


@pytest.mark.parametrize("target", ["eye", 0, np.nan, [1, 2], np.ones((4, 4)), np.tri(4)])
def test_a_bad_target_is_refused(rows, target):
    with pytest.raises(ValueError, match="target"):
        WishartCovariance(target=target).fit(rows)


def test_limits(rows):
    with pytest.raises(ValueError, match="limit is 5,000"):
        WishartCovariance().fit(np.zeros((2, 5001)))
    with pytest.raises(ValueError, match="strength"):
        WishartCovariance(0).fit(rows)
