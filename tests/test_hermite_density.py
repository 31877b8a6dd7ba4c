import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, multivariate_t
from sklearn.utils.estimator_checks import check_estimator

from bayesdensity import HermiteDensity
from bayesdensity.hermite.products import product_features


def skewed(rows, columns, shape=6):
    rng = np.random.default_rng(0)
    return rng.gamma(shape, size=(rows, columns)) @ (np.eye(columns) + 0.2 * rng.normal(size=(columns, columns)))


def test_scikit_learn_conventions():
    check_estimator(HermiteDensity(rank=2), on_skip=None)


@pytest.mark.parametrize(("columns", "shape"), [(1, 1), (2, 6), (5, 1), (20, 30)])
def test_scores_integrate_to_one_and_draws_follow_them(columns, shape):
    x = skewed(3000, columns, shape)
    model = HermiteDensity().fit(x)
    proposal = multivariate_t(x.mean(axis=0), np.cov(x.T), df=4, seed=1)
    points, draws = proposal.rvs(60_000).reshape(-1, columns), model.sample(4000, random_state=2)
    weights = np.exp(model.score_samples(points) - proposal.logpdf(points))
    assert abs(weights.mean() - 1) < 4 * (weights.std() / 60_000**0.5 + model.normaliser_error_ / model.normaliser_)
    drawn, weighted = model.score_samples(draws), model.score_samples(points)
    terms = weights / weights.mean() * (weighted - drawn.mean())
    assert abs(terms.mean()) < 4 * np.hypot(terms.std() / 60_000**0.5, drawn.std() / 4000**0.5)


@pytest.mark.parametrize(("columns", "shape"), [(1, 6), (3, 1), (10, 0.3)])
def test_beats_the_normal_on_skewed_rows(columns, shape):
    train, test = np.split(skewed(6000, columns, shape), 2)
    assert (
        HermiteDensity().fit(train).score(test)
        > multivariate_normal(train.mean(0), np.cov(train.T)).logpdf(test).mean()
    )


def test_units_do_not_matter():
    x, units = skewed(500, 3), np.array([1e-120, 3.0, 1e150])
    plain, scaled = HermiteDensity().fit(x), HermiteDensity().fit(x * units)
    assert np.allclose(scaled.score_samples(x * units) + np.log(units).sum(), plain.score_samples(x))
    assert np.allclose(
        scaled.marginal(2).raw_density(x[:, 2:] * 1e150) * 1e150, plain.marginal(2).raw_density(x[:, 2:])
    )


@pytest.mark.parametrize("whiten", [True, False])
@pytest.mark.parametrize("rows", [1, 2, 4, 200])
@pytest.mark.parametrize("rank", [0, 1, 5])
def test_awkward_tables_give_finite_answers(rows, whiten, rank):
    x = skewed(rows, 2)
    x = np.column_stack([x, x.sum(axis=1), np.full(rows, 7.0)])
    model = HermiteDensity(rank, whiten=whiten).fit(x)
    probes = np.vstack([x, np.full(4, 1e308), np.full(4, -1e308), model.sample(20, random_state=0)])
    assert np.isfinite([model.score_samples(probes), model.raw_density(probes)]).all()
    assert np.isfinite(model.marginal([3, 0]).raw_density(probes[:, [3, 0]])).all()


@pytest.mark.parametrize(
    ("precisions", "expected"),
    [(3, [3] * 5), ([1, np.inf], [1, 1] + [np.inf] * 3), (range(5), range(5)), ("geometric", [10, 10, 20, 20, 20])],
)
def test_batches_give_the_shrunk_means_in_the_first_coordinates(precisions, expected):
    x = skewed(300, 2)
    model = HermiteDensity(2, precisions=precisions).partial_fit(x[:100])
    features = product_features(model.series_.coordinates.forward(x), model.multi_indices_)
    model.partial_fit(x[100:101]).partial_fit(x[101:])
    shares = 300 / (300 + np.r_[0, expected])
    assert np.allclose(model.coefficients_, shares * features.mean(axis=0))
    assert np.allclose(model.standard_errors_, shares * features.std(axis=0, ddof=1) / 300**0.5)


def test_an_unshrunk_marginal_is_the_fit_to_those_columns():
    table = pd.DataFrame(skewed(400, 5), columns=list("abcde"))
    model, part = HermiteDensity(precisions=0).fit(table), table[["e", "b"]]
    assert np.allclose(
        model.marginal(["e", 1]).raw_density(part), HermiteDensity(precisions=0).fit(part).raw_density(part)
    )
    assert list(model.sample(0).columns) == list("abcde")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank": 12}, "646,646 terms.*Lower the rank"),
        ({"rank": 2.5}, "whole number"),
        ({"precisions": "other"}, "precisions must"),
        ({"precisions": [1, 2]}, "precisions must"),
        ({"precisions": -1}, "0 or more"),
    ],
)
def test_a_refusal_leaves_no_fit(options, message):
    model = HermiteDensity(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(skewed(30, 10))
    assert vars(model).keys() == model.get_params().keys()
