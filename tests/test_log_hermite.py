import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp
from sklearn.utils.estimator_checks import check_estimator

from bayesdensity import LogHermiteDensity


def skewed(n, d, seed=0):
    return np.random.default_rng(seed).gamma(4, size=(n, d))


def test_follows_scikit_learn():
    check_estimator(LogHermiteDensity(rank=2))


@pytest.mark.parametrize(("d", "method"), [(1, "mode"), (2, "mode"), (2, "shortcut"), (5, "mode")])
def test_integrates_to_one_and_beats_the_normal(d, method):
    rows, new = skewed(1500, d), skewed(3000, d, 1)
    model = LogHermiteDensity(method=method).fit(rows)
    wide = stats.multivariate_t(np.full(d, 4), 4 * np.eye(d), df=4, seed=0)
    points = wide.rvs(100_000).reshape(-1, d)
    ratios = np.exp(model.score_samples(points) - wide.logpdf(points))
    assert abs(ratios.mean() - 1) < 4 * np.hypot(stats.sem(ratios), model.integration_error_)
    assert model.score(new) > LogHermiteDensity(rank=2).fit(rows).score(new) + 0.02 * d


def test_units_and_frames():
    rows, units = skewed(300, 2), np.array([1e-9, 1e12])
    frame = pd.DataFrame(rows * units, columns=["a", "b"])
    model = LogHermiteDensity().fit(frame)
    expected = LogHermiteDensity().fit(rows).score_samples(rows) - np.log(units).sum()
    assert np.allclose(model.score_samples(frame), expected, atol=1e-4)
    assert list(model.sample(3).columns) == ["a", "b"]


@pytest.mark.parametrize("whiten", [True, False])
@pytest.mark.parametrize("kind", ["one row", "few rows", "constant", "collinear", "cauchy", "ties"])
def test_awkward_tables_give_finite_scores(kind, whiten):
    rows = skewed(200, 4)
    rows = {
        "one row": rows[:1],
        "few rows": rows[:3],
        "constant": rows * [1, 1, 1, 0],
        "collinear": rows[:, [0, 1, 1]],
        "cauchy": np.random.default_rng(0).standard_cauchy((500, 2)),
        "ties": (rows[:, :2] > 4) * 1.0,
    }[kind]
    model = LogHermiteDensity(whiten=whiten).fit(rows)
    points = np.vstack([rows, np.full(rows.shape[1], 1e308), model.sample(5, random_state=0)])
    assert np.isfinite([model.score_samples(points), *model.credible_band(points)]).all()


@pytest.mark.parametrize("scale", [1e-3, 0.1, 30, 1e3])
def test_unwhitened_rows_far_from_unit_variance(scale):
    rows = scale * skewed(500, 2)
    model = LogHermiteDensity(whiten=False).fit(rows)
    assert model.score(rows) > LogHermiteDensity(rank=2).fit(rows).score(rows) - 0.02


def test_draws_follow_a_heavy_tailed_fit():
    model = LogHermiteDensity().fit(np.random.default_rng(0).standard_t(3, size=(2000, 1)))
    x = np.linspace(-200, 200, 80_001)
    log_mass = model.score_samples(x[:, None]) + np.log(x[1] - x[0])
    assert abs(logsumexp(log_mass)) < 1e-5
    draws = model.sample(5000, random_state=0)[:, 0]
    assert stats.kstest(draws, lambda at: np.interp(at, x, np.exp(log_mass).cumsum())).pvalue > 0.001


def test_bands_cover_a_normal_truth():
    rng, point = np.random.default_rng(0), [[1.5]]
    bands = [LogHermiteDensity(rank=2).fit(rng.normal(size=(200, 1))).credible_band(point) for _ in range(150)]
    covered = np.mean([low[0] < stats.norm.logpdf(1.5) < high[0] for low, high in bands])
    assert abs(covered - 0.9) < 3 * np.sqrt(0.09 / 150)


def test_too_many_terms_are_refused():
    with pytest.raises(ValueError, match="10,626 terms"):
        LogHermiteDensity().fit(skewed(5, 20))
