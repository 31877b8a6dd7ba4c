"""Tables as people have them: categories, gaps, whole numbers, bounds and weights."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import integrate, stats

import bayesdensity as bd
from bayesdensity.density.preparation import prepare
from bayesdensity.density.ties import distinct_rows
from bayesdensity.density.warp import fit_warps
from bayesdensity.table import read_table


def fit(table, weights=None, **options):
    return bd.BayesDensity(**options).fit(table, sample_weight=weights)


def read(table, categorical="auto"):
    return read_table(table, allow_gaps=True, categorical=categorical)


def visits(n=120, seed=0):
    rng = np.random.default_rng(seed)
    ward = rng.integers(3, size=n)
    return {
        "ward": np.array(["east", "north", "west"])[ward].tolist(),
        "days": rng.poisson(2 + 3 * ward).tolist(),
        "smoker": (rng.random(n) < 0.3).tolist(),
        "dose": rng.normal(ward).tolist(),
    }


def with_gaps(columns):
    return {name: [None if i % 7 == j else x for i, x in enumerate(columns[name])] for j, name in enumerate(columns)}


CONTAINERS = {
    "pandas": pd.DataFrame,
    "nullable": lambda data: pd.DataFrame(data).convert_dtypes(),
    "arrow types": lambda data: pd.DataFrame(data).convert_dtypes(dtype_backend="pyarrow"),
    "pandas category": lambda data: pd.DataFrame(data).astype(
        {"ward": pd.CategoricalDtype(["west", "unused", "north", "east"], ordered=True)}
    ),
    "polars": pl.DataFrame,
    "polars category": lambda data: pl.DataFrame(data).cast({"ward": pl.Categorical, "days": pl.UInt8}),
    "polars enum": lambda data: pl.DataFrame(data).cast({"ward": pl.Enum(["west", "north", "east"])}),
    "arrow": pa.table,
    "arrow dictionary": lambda data: pa.table(data | {"ward": pa.array(data["ward"]).dictionary_encode()}),
    "objects": lambda data: np.array(list(data.values()), dtype=object).T,
    "lists": lambda data: list(zip(*data.values(), strict=True)),
}


def types(table):
    if isinstance(table, list | np.ndarray):
        return [type(cell) for cell in table[-2]]
    return list(table.schema.types if isinstance(table, pa.Table) else table.dtypes)


@pytest.mark.parametrize("columns", [visits(), with_gaps(visits())], ids=["complete", "gaps"])
@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_reads_alike_and_gets_its_types_back(make, columns):
    table = make(columns)
    values, schema = read(table)
    schema = pickle.loads(pickle.dumps(schema))
    np.testing.assert_array_equal(values, read(pl.DataFrame(columns))[0])
    assert schema.levels == {0: ("east", "north", "west"), 2: (False, True)}
    draws = schema.wrap(np.array([[2, 3.4, 1, 0.25]] * 2))
    assert types(draws) == types(table) and schema.read(draws).tolist() == [[2, 3, 1, 0.25]] * 2
    assert len(schema.wrap(values[:0])) == 0
    np.testing.assert_array_equal(schema.read(schema.wrap(values, like=table), allow_gaps=True), values)


@pytest.mark.parametrize("make", CONTAINERS.values(), ids=CONTAINERS)
def test_answers_keep_unseen_categories_and_are_not_rounded(make):
    schema = read(make(visits()))[1]
    rows = pd.DataFrame({"ward": ["south"], "days": [None], "smoker": [None], "dose": [0.1]}, index=["p"])
    assert schema.read(rows, allow_gaps=True)[0, 0] == schema.encode(0, "south") == 3
    answer = schema.wrap(np.array([[3, 2.5, 1, 0.1]]), like=rows)
    assert answer.loc["p"].tolist() == ["south", 2.5, True, 0.1]


DISGUISES = [
    (["1,5", "2,25", "3"], "numbers as text"),
    (["12 %", "7 %", "12 %"], "numbers as text"),
    (["$1,200.50", "$30", "$30"], "numbers as text"),
    (["1.5", "n/a", "2"], "numbers as text.*'n/a'"),
    (["0", "unknown", "unknown", "unknown"], "numbers as text"),
    ([f"{i % 20} kg" for i in range(100)], "numbers as text"),
    ([1.5, "n/a", 2.0], "mix of numbers and text, such as 'n/a'"),
    (["yes", "?", "no"], "may mark a gap"),
    (["yes", " ", "no"], "may mark a gap"),
    (["male", "Male ", "female"], "case or spaces"),
    (["2020-01-31", "2020-02-01"], "dates"),
    (["31/01/2020 10:30", "1/2/2020 11:00"], "dates"),
    (["3 March 2020", "Jan 5, 2021"], "dates"),
    ([f"patient{i}" for i in range(30)], "identifier"),
    ([f"town{i % 201}" for i in range(1000)], "limit is 200"),
]


@pytest.mark.parametrize(("cells", "cause"), DISGUISES)
def test_text_in_disguise_is_refused_unless_declared(cells, cause):
    table = pd.DataFrame({"odd": cells})
    with pytest.raises(ValueError, match=cause) as error:
        fit(table)
    assert "column 'odd'" in str(error.value)
    for schema in (read(table, ["odd"])[1], read(table.astype("category"))[1]):
        assert set(schema.levels[0]) == set(cells)


@pytest.mark.parametrize("cells", [["1st", "2nd", "3rd"], ["10-19", "20-29"], ["a", "A"], ["None", "Mild"], ["may"]])
def test_ordinary_categories_pass(cells):
    assert set(read(pd.DataFrame({"kind": cells}))[1].levels[0]) == set(cells)


@pytest.mark.parametrize(("cell", "cause"), [("East", "case or spaces"), (1, "categories are text"), ("", "gap")])
def test_later_rows_cannot_pass_a_misspelling_off_as_unseen(cell, cause):
    with pytest.raises(ValueError, match=cause):
        read(pd.DataFrame(visits()))[1].encode(0, cell)


def test_a_mixed_table_is_fitted_scored_and_drawn():
    table = pd.DataFrame(with_gaps(visits(400)))
    before, model = table.copy(), fit(table)
    draws = model.sample(3000, random_state=0)
    assert table.equals(before) and types(draws) == types(table) and not draws.isna().any().any()
    assert set(draws.ward) == {"east", "north", "west"} and (draws.days % 1 == 0).all()
    assert np.diff(draws.groupby("ward").days.median()).min() >= 2
    east, unseen = model.score_samples([["east", 2, False, 0.0], ["south", 2, False, 0.0]])
    assert -np.inf < unseen < east - 2
    assert types(model.marginal(["dose", "ward"]).sample(2)) == types(table[["dose", "ward"]])


def test_integer_codes_can_be_declared():
    codes = np.random.default_rng(0).choice([3, 10, 700], (600, 1), p=[0.6, 0.3, 0.1])
    model = fit(codes, categorical=[0])
    np.testing.assert_allclose(np.exp(model.score_samples([[3], [10], [700]])), [0.6, 0.3, 0.1], atol=0.06)
    draws = model.sample(500, random_state=0)
    assert draws.dtype == codes.dtype and set(draws.ravel()) == {3, 10, 700}


def test_which_draws_are_whole():
    counts = np.random.default_rng(0).integers(250, 256, (60, 1))
    small = fit(counts.astype(np.uint8)).sample(2000, random_state=0)
    assert small.dtype == np.uint8 and np.mean(small < 240) < 0.01
    for table, whole in [(counts * 1.0, False), (pd.DataFrame(counts * 1.0), True), (pd.DataFrame([1.0, 3.0]), False)]:
        assert (np.asarray(fit(table).sample(50, random_state=0)) % 1 == 0).all() == whole
    assert fit(counts, bounds={0: (249.4, 255.6)}).sample(5000, random_state=0).min() == 250


BOUNDED = {
    "uniform": (lambda rng: rng.random(500), (0, 1)),
    "payments": (lambda rng: rng.exponential(size=800) * (rng.random(800) < 0.5), (0, None)),
    "upper": (lambda rng: 5 - rng.exponential(size=200), (None, 5)),
    "ratings": (lambda rng: rng.integers(1, 6, 300) * 1.0, (1, 5)),
    "two rows": (lambda rng: np.array([0.0, 1.0]), (0, 1)),
    "constant": (lambda rng: np.zeros(5), (0, 1)),
}


@pytest.mark.parametrize("kind", BOUNDED)
def test_a_bounded_density_integrates_to_one_without_a_spike_and_draws_follow_it(kind):
    make, pair = BOUNDED[kind]
    model = fit(make(np.random.default_rng(0))[:, None], bounds={0: pair})
    low, high = (side * 1e4 if end is None else end for side, end in zip((-1, 1), pair, strict=True))
    offsets = np.geomspace(1e-12, (high - low) / 2, 20_000)
    axis = np.unique(np.r_[low + offsets, high - offsets])
    density = np.exp(model.score_samples(axis[:, None]))
    mass = integrate.cumulative_trapezoid(density, axis, initial=0)
    assert mass[-1] == pytest.approx(1, abs=1e-3)
    draws = model.sample(10_000, random_state=0).ravel()
    assert stats.kstest(draws, lambda x: np.interp(x, axis, mass)).pvalue > 1e-3
    for side, end in zip((-1, 1), pair, strict=True):
        if end is not None:
            on, outside = model.score_samples([[end], [end + side * 1e-9]])
            assert outside == -np.inf and np.isfinite(on) and (side * (draws - end) <= 0).all()
            assert kind in ("two rows", "constant") or (-2.5 < on < 2 and density.max() < 12)


def test_every_warp_honours_bounds_and_passes_gaps():
    rng = np.random.default_rng(0)
    x = np.where(rng.random((900, 2)) < 0.2, np.nan, rng.beta(0.7, 3, (900, 2)))
    for warp in fit_warps(x, np.ones(900), np.array([[0, 1], [0, np.inf]])):
        z, log_slopes = warp.forward(x)
        assert np.array_equal(np.isnan(z), np.isnan(x)) and not log_slopes[np.isnan(x)].any()
        np.testing.assert_allclose(warp.inverse(z), x, rtol=1e-6)
        far = warp.inverse(np.array([[-1e9, -1e9], [1e9, 1e9]]))
        assert far.min() >= 0 and far[1, 0] <= 1


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"days": (1, None)}, "column 'days' outside its bounds"),
        ({"ward": (0, 1)}, "'ward', which holds categories"),
        ({"days": (9, 0)}, "low < high"),
        ({"days": 0}, "low < high"),
        ({"days": (np.nan, 99)}, "low < high"),
        ({"age": (0, 1)}, "no column 'age'"),
        ((0, 1), "must be a dict"),
    ],
)
def test_bad_bounds_are_refused(bounds, message):
    with pytest.raises(ValueError, match=message):
        fit(pd.DataFrame(visits()), bounds=bounds)


@pytest.mark.parametrize("columns", [["dose"], ["days", "smoker"], ["ward", "days", "smoker", "dose"]])
def test_a_weight_is_a_repeat_in_any_order_and_rows_of_gaps_add_nothing(columns):
    rng, table = np.random.default_rng(0), pd.DataFrame(with_gaps(visits()))
    weights = rng.integers(4, size=len(table))
    table.loc[weights == 0, ["ward", "dose"]] = ["gone", 1e6]
    table = table[columns]
    repeated = table.loc[table.index.repeat(weights)].reset_index(drop=True)
    repeated = repeated.reindex(rng.permutation(len(repeated) + 9))
    np.testing.assert_array_equal(fit(table, weights).score_samples(table), fit(repeated).score_samples(table))


@pytest.mark.parametrize("weights", [[1, -1, 1], [1, np.nan, 1], [1, None, 1], [0, 0, 0], [1, 1], [[1, 1, 1]], "abc"])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        fit([[1.0], [2.0], [4.0]], weights)


def test_rows_with_the_same_gaps_are_equal():
    rows, counts = distinct_rows(np.array([[np.nan, 1], [0, np.nan], [np.nan, 1], [0, 2]]), np.ones(4))
    np.testing.assert_array_equal(rows, [[0, 2], [0, np.nan], [np.nan, 1]])
    assert counts.tolist() == [1, 1, 2]


def test_empty_and_constant_columns():
    table = pd.DataFrame({"dose": visits()["dose"], "year": [2020, None] * 60, "site": ["a", "a", None] * 40})
    with pytest.raises(ValueError, match="column 'notes' is missing"):
        fit(table.assign(notes=None))
    model = fit(table)
    draws = model.sample(200, random_state=0)
    assert set(draws.year) == {2020} and set(draws.site) == {"a"}
    np.testing.assert_allclose(model.marginal("dose").score(table.dose), fit(table.dose).score(table.dose))
    assert np.exp(model.marginal("site").score_samples([["a"], ["b"]])) == pytest.approx([1 - 1 / 162, 1 / 162])


def test_classes_stay_apart_and_rows_remember_their_values():
    values, schema = read([[1, "a"], [1, "a"], [2, "b"], [None, None]])
    table = prepare(values, schema, None, {0: (1, 2)}, 100, np.random.default_rng(0), np.arange(4))
    np.testing.assert_array_equal(table.recorded[np.argsort(table.classes)], values)
    assert np.nanmin(table.x[:, 0]) > 1 and np.nanmax(table.x[:, 0]) < 2


def test_answers_keep_integers_that_a_float_cannot_hold():
    table = pd.DataFrame({"serial": [2**60 + 1, 2**61 + 3], "dose": [0.5, 1.5]})
    values, schema = read(table)
    assert schema.wrap(values, like=table).equals(table)


def test_imputations_intervals_and_completions_stay_within_bounds():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    table = pd.DataFrame({"x": x, "paid": np.maximum(0, x + 0.3 * rng.normal(size=400))})
    model, rows = fit(table, bounds={"paid": (0, None)}), pd.DataFrame({"x": [-50, -3, 0, 2.0], "paid": np.nan})
    for answer in (model.impute(rows), *model.predict_interval(rows, 0.999), *model.sample_completions(rows, 50, 0)):
        assert (answer.paid >= 0).all() and answer.x.equals(rows.x)
    assert model.impute(pd.DataFrame({"x": [np.nan], "paid": [0.0]})).x[0] < 0
    assert (np.diff(model.cdf("paid", [-1, 0, 1e-9, 0.1, 9])) >= 0).all()
    for query in (model.impute, model.predict_interval, model.sample_completions):
        with pytest.raises(ValueError, match="column 'paid' outside its bounds"):
            query([[np.nan, -1.0]])


def test_weights_that_sum_to_one_are_as_good_as_none():
    dice = np.random.default_rng(0).integers(1, 7, (256, 2))
    assert fit(dice, np.full(256, 1 / 256)).score(dice) == fit(dice).score(dice)
