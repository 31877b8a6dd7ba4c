"""BayesDensity is a true density, on clean tables and awkward ones."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import integrate, stats
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesdensity as bd
from bayesdensity.density.ties import distinct_rows


def curved(n, d, seed=0):
    """Skewed, curved and in two groups."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, d)) + 2.5 * (rng.random((n, 1)) < 0.4)
    x[:, 1:] = 0.5 * x[:, 1:] + np.sin(x[:, :-1])
    x[:, ::3] = np.exp(0.5 * x[:, ::3])
    return x


def fit(table, **options):
    return bd.BayesDensity(**options).fit(table)


def wide_axis(column, size):
    return np.median(column) + 0.3 * column.std() * np.sinh(np.linspace(-9, 9, size))


@parametrize_with_checks([bd.BayesDensity()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


ONE_COLUMN = {
    "two rows": lambda rng: np.array([1.0, 4.0]),
    "skewed": lambda rng: rng.lognormal(size=800),
    "counts": lambda rng: rng.poisson(4, 800).astype(float),
    "half zeros": lambda rng: rng.exponential(size=800) * (rng.random(800) < 0.5),
    "uniform": lambda rng: rng.random(2000),
}


@pytest.mark.parametrize("kind", ONE_COLUMN)
def test_one_column_integrates_to_one_and_draws_follow_it(kind):
    column = ONE_COLUMN[kind](np.random.default_rng(0))
    model, axis = fit(column[:, None]), wide_axis(column, 40_001)
    mass = integrate.cumulative_trapezoid(np.exp(model.score_samples(axis[:, None])), axis, initial=0)
    assert mass[-1] == pytest.approx(1, abs=1e-4)
    assert stats.kstest(model.sample(20_000, random_state=0).ravel(), lambda x: np.interp(x, axis, mass)).pvalue > 1e-3


def test_two_columns_integrate_to_one_and_to_their_marginal():
    table = curved(400, 2)
    model, (first, second) = fit(table), (wide_axis(column, 401) for column in table.T)
    grid = np.stack(np.meshgrid(first, second, indexing="ij"), axis=-1)
    inner = integrate.simpson(np.exp(model.score_samples(grid.reshape(-1, 2))).reshape(401, 401), x=second)
    assert integrate.simpson(inner, x=first) == pytest.approx(1, abs=2e-3)
    np.testing.assert_allclose(inner[150:250], np.exp(model.marginal(0).score_samples(first[150:250, None])), rtol=5e-3)


def test_five_columns_integrate_to_one_and_draws_follow_them():
    table = curved(500, 5)
    model, proposal = fit(table), stats.multivariate_t(table.mean(0), np.cov(table.T), df=3)
    points = proposal.rvs(100_000, random_state=0)
    ratios = np.exp(model.score_samples(points) - proposal.logpdf(points))
    assert abs(ratios.mean() - 1) < 4 * stats.sem(ratios) < 0.06

    def event(x):
        return (x[:, 0] > 1.5) & (x[:, 2] < x[:, 4])

    weighted, drawn = ratios * event(points), event(model.sample(50_000, random_state=0))
    assert abs(weighted.mean() - drawn.mean()) < 4 * np.hypot(stats.sem(weighted), stats.sem(drawn))


@pytest.mark.parametrize(("n", "d", "rounded"), [(40, 3, False), (300, 6, True), (1500, 4, False), (1500, 10, True)])
def test_units_and_origins_change_only_the_jacobian(n, d, rounded):
    table, rows = (curved(size, d, seed).round(1 if rounded else 15) for seed, size in enumerate([n, 200]))
    expected, units = fit(table).score_samples(rows), np.geomspace(1e-9, 1e9, d)
    rescaled = fit(table * units).score_samples(rows * units) + np.log(units).sum()
    np.testing.assert_allclose(rescaled, expected, atol=1e-3, rtol=0)
    np.testing.assert_allclose(fit(table + 1e8).score_samples(rows + 1e8), expected, atol=1e-3, rtol=0)


def test_the_seed_alone_decides_the_fit():
    table = np.vstack([curved(900, 4).round(1), curved(100, 4).round(1)])
    expected = fit(table, n_jobs=1).score_samples(table)
    np.testing.assert_array_equal(
        fit(np.random.default_rng(1).permutation(table), n_jobs=2).score_samples(table), expected
    )
    assert not np.array_equal(fit(table, random_state=1).score_samples(table), expected)


@pytest.mark.parametrize("n", [1, 2, 3, 5, 9, 17])
@pytest.mark.parametrize("d", [1, 2, 7, 70])
def test_few_rows_give_cautious_finite_scores(n, d):
    table = np.random.default_rng(n * d).normal(size=(n + 200, d))
    model = fit(table[:n])
    assert np.isfinite(model.score_samples(table)).all() and np.isfinite(model.sample(50, random_state=0)).all()
    assert n == 1 or model.score(table[n:]) > d * (-1.42 - (5 if n < 5 else 1.2))


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1.0, 1e200])
def test_every_finite_row_gets_a_finite_score(unit):
    far = np.array([[1e6, 0, 0], [-1e100, 1e100, 0], [1.7e308, -1.7e308, 1.7e308], [5e-324, 0, 0]])
    assert np.isfinite(fit(np.c_[curved(200, 2), np.ones(200)] * unit).score_samples(far)).all()


def test_collinear_columns_keep_their_relation():
    table = curved(400, 2)
    draws = fit(np.c_[table, table.sum(axis=1), 2 * table[:, 0]]).sample(2000, random_state=0)
    assert np.quantile(np.abs(draws[:, 0] + draws[:, 1] - draws[:, 2]), 0.9) < 0.02


def test_a_constant_column_leaves_the_others_alone():
    table = curved(200, 3)
    model = fit(np.insert(table, 1, 2020.0, axis=1))
    constant = stats.t(4, 2020, 2020e-6).logpdf(2020)
    np.testing.assert_allclose(
        model.score_samples(np.insert(table, 1, 2020.0, axis=1)), fit(table).score_samples(table) + constant
    )


def test_one_row_takes_its_scale_from_its_values():
    expected = stats.multivariate_t([3, 0], np.diag([9.0, 1.0]), df=4).logpdf([1, 1])
    assert fit([[3.0, 0.0]]).score([[1.0, 1.0]]) == pytest.approx(expected)


@pytest.mark.parametrize("n", [60, 600])
@pytest.mark.parametrize("wild", [-999.0, 1e12, 1e300])
def test_a_wild_outlier_costs_little(n, wild):
    table, rows = curved(n, 4), curved(2000, 4, seed=1)
    assert fit(np.vstack([table, [1, wild, 1, 1]])).score(rows) > fit(table).score(rows) - (0.3 if n < 100 else 0.1)


@pytest.mark.parametrize(("n", "others"), [(60, 0), (5000, 0), (2000, 2)])
def test_whole_numbers_grow_no_spikes(n, others):
    rng = np.random.default_rng(0)
    model = fit(np.c_[rng.poisson(6, n), rng.normal(size=(n, others))])
    scores = model.score_samples(np.c_[np.arange(3, 9.5, 0.5), np.zeros((13, others))])
    assert np.abs(scores[1::2] - (scores[:-1:2] + scores[2::2]) / 2).max() < 0.25


def test_crowded_tables_use_every_repeat():
    rng = np.random.default_rng(0)
    table = rng.binomial(4, 0.3, (4000, 2))
    assert fit(table).score(table) > 2 * stats.binom(4, 0.3).logpmf(table).mean() - 0.1


@pytest.mark.parametrize("whole_rows", [False, True])
def test_zeros_grow_no_spike(whole_rows):
    rng = np.random.default_rng(0)
    table = rng.exponential(size=(2000, 2)) * (rng.random((2000, 1 if whole_rows else 2)) < 0.4)
    at_zero, nearby = fit(table).marginal(0).score_samples([[0.0], [0.05]])
    assert at_zero < np.log(4) and at_zero - nearby < 0.5


@pytest.mark.parametrize(("d", "digits"), [(1, 15), (6, 15), (6, 1)])
def test_repeated_rows_hardly_change_the_score_of_fresh_ones(d, digits):
    table, rows = curved(800, d).round(digits), curved(3000, d, seed=1).round(digits)
    assert abs(fit(np.vstack([table, table[:160]])).score(rows) - fit(table).score(rows)) < 0.08


@pytest.mark.parametrize(
    ("n", "d", "kind"), [(60, 5, "factor"), (150, 20, "factor"), (100, 15, "chain"), (400, 8, "any")]
)
def test_small_normal_tables_score_at_least_as_well_as_a_normal(n, d, kind):
    rng, lags = np.random.default_rng(0), np.abs(np.subtract.outer(np.arange(d), np.arange(d)))
    truth = {"factor": np.where(lags, 0.9, 1), "chain": 0.9**lags, "any": stats.wishart(d + 1, np.eye(d)).rvs(1, rng)}
    table, rows = np.split(rng.multivariate_normal(np.zeros(d), truth[kind], n + 3000), [n])
    assert fit(table).score(rows) > stats.multivariate_normal(table.mean(0), np.cov(table.T)).logpdf(rows).mean() - 0.05


def test_many_small_clusters_are_found():
    rng = np.random.default_rng(0)
    centres = 30 * rng.normal(size=(25, 4))
    table, rows = np.split(centres[rng.integers(25, size=3000)] + rng.normal(size=(3000, 4)), [1500])
    truth = logsumexp([stats.norm(centre).logpdf(rows).sum(axis=1) for centre in centres], axis=0) - np.log(25)
    assert fit(table).score(rows) > truth.mean() - 0.3


def test_a_table_past_the_row_budget_keeps_its_heavy_rows_and_rare_values():
    table = np.c_[curved(120_000, 1), np.zeros(120_000)]
    table[:60_000], table[-1, 1] = [50.0, 0.0], 1.0
    draws = fit(table, effort=0.01).sample(4000, random_state=0)
    assert np.mean(draws[:, 0] > 30) == pytest.approx(0.5, abs=0.05) and draws[:, 1].std() > 0.1


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_give_the_array_s_answers_under_their_own_names(library):
    table = curved(100, 3)
    frame = library.DataFrame(dict(zip("abc", table.T, strict=True)))
    model = fit(frame)
    np.testing.assert_array_equal(model.score_samples(frame), fit(table).score_samples(table))
    assert isinstance(model.sample(2), library.DataFrame) and list(model.sample(0).columns) == ["a", "b", "c"]
    with pytest.raises(ValueError, match="column 'b'"):
        model.score_samples(frame[["b", "a", "c"]])


def test_draws_are_new_unless_seeded_and_survive_a_pickle():
    model = fit(curved(100, 2))
    assert not np.array_equal(model.sample(5), model.sample(5))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).sample(5, 1), model.sample(5, 1))


def test_a_refused_fit_changes_nothing():
    table = curved(50, 2)
    model = fit(table)
    score = model.score(table)
    for bad, message in [(np.zeros((3, 2001)), "2,001 columns"), ([[1.0, np.inf]], "column 1")]:
        with pytest.raises(ValueError, match=message):
            model.fit(bad)
    assert model.score(table) == score
    with pytest.raises(ValueError, match="effort"):
        fit(table, effort=0)
    with pytest.raises(NotFittedError):
        clone(model).sample()


def test_the_summary_shows_names_as_text():
    html = fit(pd.DataFrame({"<b>x</b>": curved(30, 1)[:, 0], "same": 1.0}))._repr_html_()
    assert "&lt;b&gt;x" in html and "<b>" not in html and "Constant: same" in html


def test_distinct_rows_agree_with_numpy():
    table = np.random.default_rng(0).integers(3, size=(500, 5)).astype(float)
    expected, counts = np.unique(table, axis=0, return_counts=True)
    rows, weights = distinct_rows(np.where(table == 2, np.nan, table), np.ones(500))
    np.testing.assert_array_equal(np.nan_to_num(rows, nan=2), expected)
    np.testing.assert_array_equal(weights, counts)


def test_a_sample_of_a_long_table_keeps_a_rare_class_at_its_share():
    rng = np.random.default_rng(0)
    table = np.c_[rng.normal(size=50_000), np.arange(50_000) < 40]
    rows, weights = distinct_rows(table, np.ones(50_000), 2000, 1, rng)
    assert len(rows) < 2100 and rows[:, 1].sum() == 40
    assert np.average(rows[:, 1], weights=weights) == pytest.approx(40 / 50_000, rel=4 / np.sqrt(2000))
