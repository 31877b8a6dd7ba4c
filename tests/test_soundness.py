"""Hard numbers through every estimator: each gives the clean table's result, or says what is wrong."""

import numpy as np
import pytest

import bayesdensity as bd


@pytest.mark.parametrize("kind, bounds", [(np.int64, None), (np.uint8, None), (np.int64, {0: (0, 6.2)})])
def test_cdf_and_quantile_of_whole_numbers_are_those_of_the_draws(kind, bounds):
    counts = np.random.default_rng(0).poisson(2, (300, 1)).clip(0, 6).astype(kind)
    model = bd.BayesDensity(effort=0.1, bounds=bounds, n_jobs=1).fit(counts)
    draws, at, levels = model.sample(20_000, 0), np.arange(-1, 8, 0.5), np.linspace(0.001, 0.999, 30)
    assert model.cdf(0, at) == pytest.approx((draws <= at).mean(axis=0), abs=4 * 0.5 / 20_000**0.5)
    assert model.cdf(0, 2) == pytest.approx((counts <= 2).mean(), abs=0.04)
    found = model.quantile(0, levels)
    assert (found % 1 == 0).all() and (model.cdf(0, found - 1) < levels).all() and (model.cdf(0, found) >= levels).all()
