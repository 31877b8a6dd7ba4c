"""Marginals, conditionals and gaps, against quadrature of the joint density and against each other."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from bayesdensity.density.ensemble import Ensemble, Rung
from bayesdensity.density.mixture import Mixture
from bayesdensity.density.queries import Density, Joint
from bayesdensity.density.warp import fit_warps
from bayesdensity.table import read_table

AXIS = np.sinh(np.linspace(-8, 8, 8001))
COLOURS = ["blue", "green", "red"]


def random_mixture(rng, groups, size, columns, dof, levels=()):
    log_weights = np.log(rng.dirichlet(np.full(groups * size, 5))).reshape(groups, size)
    roots = rng.normal(size=(groups, columns, columns + 3)) / np.sqrt(columns + 3)
    tables = tuple(np.log(rng.dirichlet([2] * count + [1e-1], (groups, size)) * (1 - 1e-9) + 1e-12) for count in levels)
    tables = tuple(table - np.logaddexp.reduce(table[..., :-1], axis=-1, keepdims=True) for table in tables)
    return Mixture(log_weights, rng.normal(size=(groups, size, columns)), roots @ roots.swapaxes(1, 2), dof, tables)


def build(bounds=None):
    """A density of a, colour, b and c, with both kinds of group on different warps."""
    rng = np.random.default_rng(0)
    numbers = rng.lognormal(sigma=0.6, size=(400, 3))
    table = pd.DataFrame(numbers, columns=list("abc"))
    table.insert(1, "colour", rng.choice(COLOURS, 400))
    schema = read_table(table, categorical="auto")[1]
    rungs = [
        Rung(0, "own", [random_mixture(rng, 3, 1, 3, 5, [3]) for _ in range(2)]),
        Rung(1, "shared", [random_mixture(rng, 1, 6, 3, 9, [3])]),
    ]
    ensemble = Ensemble(fit_warps(numbers, np.ones(400), bounds), rungs, np.array([0.4, 0.6]))
    return Density(Joint(schema, [(np.array([0, 2, 3, 1]), ensemble)])), table


@pytest.fixture(scope="module")
def model():
    return build()[0]


@pytest.fixture(scope="module")
def holed():
    table = build()[1].iloc[100:140]
    return table.mask(np.random.default_rng(1).random(table.shape) < 0.4)


def rows_of(a=np.nan, colour=None, b=np.nan, c=np.nan):
    return pd.DataFrame({"a": np.broadcast_to(a, np.broadcast(a, b, c).shape or 1), "colour": colour, "b": b, "c": c})


@pytest.mark.parametrize(("groups", "size", "columns"), [(4, 1, 1), (4, 1, 9), (2, 5, 9), (2, 1, 70)])
def test_a_row_with_gaps_scores_as_its_marginal(groups, size, columns):
    rng = np.random.default_rng(columns)
    mixture = random_mixture(rng, groups, size, columns, 7)
    mixture = replace(mixture, stretches=rng.lognormal(size=(groups, size)))
    z = rng.normal(size=(120, columns))
    z[:40][rng.random((40, columns)) < rng.random((40, 1))] = np.nan
    z[50:, ::3] = np.nan
    for row, score in zip(z[:55], mixture.log_density(z), strict=False):
        seen, terms = ~np.isnan(row), []
        for g, m in np.ndindex(groups, size) if seen.any() else ():
            shape = mixture.shapes[g][np.ix_(seen, seen)] * mixture.stretches[g, m]
            student = stats.multivariate_t(mixture.means[g, m, seen], shape, 7)
            terms.append(mixture.log_weights[g, m] + student.logpdf(row[seen]))
        assert score == pytest.approx(np.logaddexp.reduce(terms) if terms else 0, abs=1e-8)


def test_marginals_are_integrals_and_sums_of_the_joint(model):
    slices = [np.exp(model.score_samples(rows_of(1.2, colour, AXIS, 0.7))) for colour in COLOURS]
    expected = np.log(integrate.trapezoid(sum(slices), AXIS))
    assert model.marginal(["c", "a"]).score_samples([[0.7, 1.2]]) == pytest.approx(expected, abs=1e-4)
    assert model.score_samples(rows_of(a=1.2, c=0.7)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("given", [["a"], ["colour"], ["c", "colour"], ["c", "a", "b"]])
@pytest.mark.parametrize("colour", ["red", "never seen"])
def test_marginal_times_conditional_is_the_joint(model, given, colour):
    row = rows_of(1.2, colour, 30.0, 0.7)
    rest = pickle.loads(pickle.dumps(model.condition(row.iloc[0][given]))).score_samples(row.drop(columns=given))
    assert model.marginal(given).score_samples(row[given]) + rest == pytest.approx(model.score_samples(row))


def test_conditioning_in_steps_or_on_a_gap(model):
    steps = model.condition({"a": 2.0}).condition({"colour": "red", "c": None})
    once = model.marginal(["b", "colour", "a"]).condition({"colour": "red", "a": 2.0})
    assert steps.score_samples(AXIS[::500, None]) == pytest.approx(once.score_samples(AXIS[::500, None]))


def test_cdf_and_quantile_match_quadrature(model):
    area = integrate.cumulative_trapezoid(np.exp(model.score_samples(rows_of(1.2, "red", AXIS))), AXIS, initial=0)
    given, levels = model.condition({"a": 1.2, "colour": "red"}), np.array([[1e-9, 0.01], [0.5, 1 - 1e-6]])
    assert given.cdf("b", AXIS[::50]) == pytest.approx(area[::50] / area[-1], abs=1e-4)
    assert given.cdf("b", given.quantile("b", levels)) == pytest.approx(levels, rel=1e-5, abs=0)
    assert given.cdf("b", [-np.inf, np.nan, np.inf]) == pytest.approx([0, np.nan, 1], nan_ok=True)
    assert isinstance(given.quantile("b", 0.5), float)


def test_imputations_and_intervals_are_those_of_each_conditional(model, holed):
    before = holed.copy()
    filled, (low, high) = model.impute(holed), model.predict_interval(holed, 0.8)
    pd.testing.assert_frame_equal(holed, before)
    for table in filled, low, high:
        assert (table == holed)[holed.notna()].fillna(True).all(axis=None)
    assert low["colour"].isna().equals(holed["colour"].isna())
    for index, row in holed[holed.isna().any(axis=1)].iterrows():
        given = model.condition(row.dropna())
        for column in row.index[row.isna()]:
            if column == "colour":
                scores = given.marginal(column).score_samples(pd.DataFrame({column: COLOURS}))
                assert filled.loc[index, column] == COLOURS[scores.argmax()]
            else:
                ends = [table.loc[index, column] for table in (low, filled, high)]
                assert given.cdf(column, ends) == pytest.approx([0.1, 0.5, 0.9], abs=6e-4)


def test_completions_and_conditional_draws_follow_the_conditional(model):
    given = model.condition({"a": 2.5})
    completed = pd.concat(model.sample_completions(rows_of(a=np.full(1000, 2.5)), 4, random_state=0))
    drawn = given.sample(4000, random_state=1)
    assert (completed["a"] == 2.5).all()
    assert stats.ks_2samp(completed["b"] - completed["c"], drawn["b"] - drawn["c"]).pvalue > 1e-3
    red = np.exp(given.marginal("colour").score(pd.DataFrame({"colour": ["red"]})))
    for table in completed, drawn:
        is_red = table["colour"] == "red"
        assert abs(is_red.mean() - red) < 4 * np.sqrt(red * (1 - red) / len(table))
        assert stats.kstest(given.condition({"colour": "red"}).cdf("b", table["b"][is_red]), "uniform").pvalue > 1e-3


@pytest.mark.parametrize("far", [1e5, 1e30, -1e300])
def test_far_rows_stay_finite(model, far):
    rows = pd.concat([rows_of(far, "red", 1.0), rows_of(b=far)])
    assert np.isfinite(model.score_samples(rows)).all()
    for table in model.impute(rows), *model.predict_interval(rows), *model.sample_completions(rows, 1, 0):
        assert np.isfinite(table[["a", "b", "c"]]).all(axis=None)
    assert np.isfinite(model.condition({"a": far}).score_samples(rows.drop(columns="a"))).all()


def test_bounds_hold_in_every_answer(holed):
    model, _ = build(np.array([[0, 20], [0, np.inf], [-np.inf, np.inf]]))
    for table in model.impute(holed), *model.predict_interval(holed, 0.9999), *model.sample_completions(holed, 20, 0):
        assert table["a"].between(0, 20).all()
        assert (table["b"] >= 0).all()
    assert model.cdf("a", [-1, 0, 20, 21]) == pytest.approx([0, 0, 1, 1])
    assert model.cdf("a", model.quantile("a", [0.001, 0.5, 0.999])) == pytest.approx([0.001, 0.5, 0.999], abs=1e-6)
    with pytest.raises(ValueError, match="within its bounds"):
        model.condition({"a": -1})


def test_a_density_of_categories_alone(model):
    colours, gap = model.marginal("colour"), pd.DataFrame({"colour": [None, "pink"]})
    likeliest = COLOURS[colours.score_samples(pd.DataFrame({"colour": COLOURS})).argmax()]
    assert colours.impute(gap)["colour"].tolist() == [likeliest, "pink"]
    assert colours.sample_completions(gap, 1, 0)[0]["colour"][0] in COLOURS
    assert set(colours.sample(200, 0)["colour"]) == set(COLOURS)
    assert colours.sample_completions(gap, 0) == []


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.condition({"a": 1, "b": 1, "c": 1, "colour": "red"}), "Leave at least one"),
        (lambda model: model.condition({"a": [1, 2]}), "one value"),
        (lambda model: model.condition({"a": np.inf}), "infinite"),
        (lambda model: model.cdf("colour", 1), "no order"),
        (lambda model: model.quantile("a", 50), "between 0 and 1"),
        (lambda model: model.predict_interval(rows_of(), 90), "between 0 and 1"),
        (lambda model: model.sample_completions(rows_of(), 1.5), "n_draws"),
    ],
)
def test_refusals_say_what_to_do(model, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(model)
