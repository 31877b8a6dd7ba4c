"""Hard numbers through every estimator: each gives the clean table's result, or says what is wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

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


def skewed(n, seed):
    rng = np.random.default_rng(seed)
    return 10 + rng.gamma(3, size=(n, 3)) @ [[1, 0.6, 0.3], [0, 1, 0.6], [0, 0, 1]]


TABLE, FRESH = skewed(120, 0), skewed(200, 1)
LABELS = (TABLE[:, 0] > np.median(TABLE[:, 0])).astype(int)
MODELS = {
    "density": bd.BayesDensity(effort=0.05, n_jobs=1),
    "classifier": bd.BayesClassifier(effort=0.05, n_jobs=1),
    "wishart": bd.WishartCovariance(),
    "learnt": bd.GraphicalCovariance(n_jobs=1),
    "band": bd.GraphicalCovariance("band"),
    "hermite": bd.HermiteDensity(3),
    "log-hermite": bd.LogHermiteDensity(3, pi=1, lam=3),
    "axes": bd.KarhunenLoeve(2, standardize=True),
    "thesis": bd.DensityClassifier(),
}
ROBUST = ["density", "classifier"]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fit(name, table=TABLE, labels=LABELS):
    return clone(MODELS[name]).fit(table, labels)


def answers(model, rows):
    ask = next(getattr(model, name) for name in ("predict_proba", "transform", "score_samples") if hasattr(model, name))
    return ask(rows)


@pytest.fixture(scope="module", params=MODELS)
def clean(request):
    return request.param, fit(request.param)


def changed(rows, value):
    table = pd.DataFrame(TABLE.copy(), columns=["age", "dose", "pulse"])
    table.iloc[rows, 1] = value
    return table


@pytest.mark.parametrize("name", MODELS)
def test_a_repeated_code_is_refused_by_name(name):
    for code in -999, 9999, -99.9, np.tile([998, 999], 3):
        with pytest.raises(ValueError, match=r"'dose'.*code for a missing value.*If the value is real"):
            fit(name, changed(slice(6), code))


def test_bounds_vouch_for_a_code_and_ordinary_nines_pass():
    model = clone(MODELS["density"]).set_params(bounds={"dose": (None, 999)}).fit(changed(slice(12), 999))
    assert 1 - model.cdf("dose", 500) == pytest.approx(0.1, abs=0.05)
    ages = np.r_[np.linspace(18, 90, 50), 99, 99][:, None]
    assert fit("wishart", ages).location_ == pytest.approx(ages.mean())


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ROBUST])
def test_a_wild_value_is_refused_where_it_would_be_the_variance(name):
    for rows, value in (0, 1e12), ([3, 7], [-1e9, 1e30]), (5, -999):
        with pytest.raises(ValueError, match="'dose'"):
            fit(name, changed(rows, value))


def test_strays_are_refused_in_later_batches_and_among_gaps():
    for name in "wishart", "hermite":
        with pytest.raises(ValueError, match="wild"):
            fit(name).partial_fit(changed(0, 1e12).to_numpy())
    with pytest.raises(ValueError, match=r"wild.*'dose'"):
        bd.covariance.star_mle(changed([0, 1], [1e12, np.nan]), hub=["age"])


def test_far_rows_get_finite_answers(clean):
    _, model = clean
    far = np.array([[1e12, 0, 0], [1e200, -1e200, 0], [1.7e308, -1.7e308, 1.7e308]])
    assert np.isfinite(answers(model, far)).all()
    for query in "mahalanobis", "predict_log_proba", "credible_band", "pvalues":
        assert not hasattr(model, query) or np.isfinite(getattr(model, query)(far)).all(), query
    for query in "impute", "predict_interval":
        assert not hasattr(model, query) or np.isfinite(getattr(model, query)(far * [1, 1, np.nan])).all(), query


def test_a_constant_column_changes_nothing_else(clean):
    name, model = clean
    wider = fit(name, np.c_[TABLE, np.full(len(TABLE), 0.1)])
    change = answers(wider, np.c_[FRESH, np.full(len(FRESH), 0.1)]) - answers(model, FRESH)
    if hasattr(model, "sample"):
        change -= change.mean()  # The constant's own density.
        assert wider.sample(50, 0)[:, 3] == pytest.approx(0.1, rel=1e-3)
    assert change.std() < (0.05 if name == "band" else 1e-6)  # On a band, it shares in the choice of the prior.


def test_a_constant_column_cannot_start_to_vary_in_a_series():
    model = fit("hermite", changed(slice(None), 0.1)).partial_fit(changed(slice(None), 0.1))
    with pytest.raises(ValueError, match="one value in column 'dose'"):
        model.partial_fit(changed(slice(None), 0.2))


def test_units_and_order_do_not_matter(clean):
    name, model = clean
    expected, rng = answers(model, FRESH), np.random.default_rng(0)
    units, origins, order = 10 ** rng.uniform(-6, 6, 3), rng.normal(size=3), rng.permutation(len(TABLE))
    jacobian = np.log(units).sum() * hasattr(model, "sample")
    found = answers(fit(name, (TABLE + origins) * units), (FRESH + origins) * units) + jacobian
    assert found == pytest.approx(expected, abs=1e-4)
    shuffled = answers(fit(name, TABLE[order], LABELS[order]), FRESH) - expected
    assert abs(shuffled).mean() < (0.05 if name in ("learnt", "hermite", "log-hermite") else 1e-6)
    turned = answers(fit(name, TABLE[:, ::-1]), FRESH[:, ::-1]) - expected
    if name in ("wishart", "axes", "thesis"):
        assert abs(turned).max() < 1e-8
    elif name != "hermite":  # Its coordinates follow the columns' order.
        assert abs(turned.mean(axis=0)).max() < 0.05


AWKWARD = {
    "heavy tails": np.random.default_rng(0).standard_cauchy(TABLE.shape),
    "a constant sum": np.c_[TABLE[:, :2], 100 - TABLE[:, :2].sum(axis=1)],
    "ties": np.c_[TABLE[:, :2], np.arange(len(TABLE)) == 0],
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_tables_give_finite_answers_and_positive_definite_matrices(name, kind):
    table = AWKWARD[kind]
    model = fit(name, table)
    assert np.isfinite(answers(model, np.r_[table, FRESH])).all()
    if hasattr(model, "covariance_"):
        for matrix in model.covariance_, model.precision_, *model.sample_covariances(3, 0):
            assert np.linalg.eigvalsh(matrix)[0] > 0
    if hasattr(model, "sample") and kind == "a constant sum":
        assert np.median(abs(model.sample(200, 0).sum(axis=1) - 100)) < 0.15 * table.std(axis=0).sum()


@pytest.mark.parametrize("name", ["classifier", "thesis"])
def test_a_class_with_nearly_all_the_rows_keeps_its_share(name):
    chances = fit(name, skewed(300, 2), np.arange(300) < 3).predict_proba(FRESH)[:, 1]
    assert chances.min() > 0 and 0.002 < chances.mean() < 0.03


def test_the_classifier_drops_rows_of_no_weight_and_refuses_what_is_impossible():
    model, weights = clone(MODELS["classifier"]), 1.0 * (np.arange(len(TABLE)) >= 6)
    found = model.fit(changed(slice(6), -999).to_numpy(), LABELS, weights).predict_proba(FRESH)
    assert found == pytest.approx(fit("classifier", TABLE[6:], LABELS[6:]).predict_proba(FRESH))
    with pytest.raises(ValueError, match="sample_weight is -1"):
        model.fit(TABLE, LABELS, weights - 1)
    model.set_params(bounds={1: (0, None)})
    with pytest.raises(ValueError, match="outside its bounds"):
        model.fit(TABLE - 20, LABELS)
    assert np.isfinite(model.fit(TABLE, LABELS).predict_log_proba([[12, -1, 15]])).all()


@pytest.mark.parametrize("side, nearest", [(1, 1e-4), (-1, 1e-9)])
def test_a_row_very_near_a_bound_makes_no_peak(side, nearest):
    rows = side * np.r_[nearest, np.random.default_rng(0).exponential(size=39)][:, None]
    model = bd.BayesDensity(bounds={0: (0, None)[::side]}, n_jobs=1).fit(rows)
    counted = 6 / 40 / np.sort(abs(rows.ravel()))[5]  # The density that the six nearest rows show.
    assert np.exp(model.score_samples(side * np.geomspace(1e-12, 3, 400)[:, None])).max() < 2 * counted


def test_sparse_and_long_tailed_columns_are_not_taken_for_strays():
    rng = np.random.default_rng(0)
    sparse = np.r_[np.zeros(58), 0.001, 300]
    table = np.c_[sparse, rng.poisson(rng.lognormal(1, 1.2, (60, 200)))]
    assert fit("wishart", table).location_ == pytest.approx(table.mean(axis=0))
