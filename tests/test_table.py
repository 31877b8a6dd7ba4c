import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

from bayesdensity.fitting import atomic_fit, record_columns
from bayesdensity.table import read_table

CLEAN = np.array([[1.0, 4.0], [2.0, 6.0], [3.0, 5.0]])
COLUMNS = {"age": [1, 2, 3], "dose": [4.0, 6.0, 5.0]}
FRAME = pd.DataFrame(COLUMNS)
DAY = datetime.date(2020, 1, 1)

SPELLINGS = {
    "array": CLEAN,
    "float32": CLEAN.astype(np.float32),
    "unsigned": CLEAN.astype(np.uint8),
    "big-endian": CLEAN.astype(">f8"),
    "fortran": np.asfortranarray(CLEAN),
    "strided": CLEAN.repeat(2, axis=1)[:, ::2],
    "read-only": np.broadcast_to(CLEAN, CLEAN.shape),
    "objects": CLEAN.astype(object),
    "nothing masked": np.ma.array(CLEAN),
    "lists": CLEAN.tolist(),
    "list of arrays": list(CLEAN),
    "decimals": [[Decimal(cell) for cell in row] for row in CLEAN],
    "pandas": FRAME,
    "pandas view": pd.DataFrame(CLEAN, copy=False),
    "nullable": FRAME.astype({"age": "Int64", "dose": "Float32"}),
    "arrow types": FRAME.astype({"age": "int64[pyarrow]", "dose": "double[pyarrow]"}),
    "object columns": FRAME.astype(object),
    "sparse columns": FRAME.astype(pd.SparseDtype(float)),
    "repeated index": FRAME.set_axis([5, 5, 0]),
    "odd labels": FRAME.set_axis([2.5, DAY], axis=1),
    "two-level labels": FRAME.set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), axis=1),
    "polars": pl.DataFrame(COLUMNS),
    "polars decimals": pl.DataFrame(COLUMNS).cast({"dose": pl.Decimal(5, 2)}),
    "arrow": pa.table(COLUMNS),
}


@pytest.mark.parametrize("table", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_table_in_new_memory(table):
    values, schema = read_table(table)
    assert type(values) is np.ndarray and values.dtype == np.float64 and values.flags.c_contiguous
    np.testing.assert_array_equal(values, CLEAN)
    values[:] = -1
    schema = pickle.loads(pickle.dumps(schema))
    np.testing.assert_array_equal(schema.read(table), CLEAN)
    assert read_table(schema.wrap(CLEAN))[1] == schema


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("name", ["age", None])
def test_a_series_is_one_column(library, name):
    series = library.Series(name=name, **{"data" if library is pd else "values": [1, 2, 3]})
    values, schema = read_table(series)
    np.testing.assert_array_equal(values, CLEAN[:, :1])
    np.testing.assert_array_equal(schema.read(schema.wrap(values)), values)
    assert (schema.labels, schema.named) == ((name or 0,), name is not None)
    assert series.name in (name, "")


FLAWS = [
    ([1.0, np.inf, 2.0], "1 infinite value.*row 1"),
    ([1.0, 2.0, np.nan], "1 missing value.*row 2"),
    ([1.0, None, None], "2 missing value.*row 1"),
    ([None, None, None], "3 missing value"),
    (["1.5", "n/a", "2"], "text, such as 'n/a'"),
    (["1", "2", "3"], "text, such as '1'"),
    ([True, False, True], "true/false"),
    ([True, None, True], "true/false"),
    ([DAY] * 3, "dates or times"),
    ([datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)] * 3, "dates or times"),
    ([datetime.timedelta(1)] * 3, "dates or times"),
]


@pytest.mark.parametrize("cells, cause", FLAWS)
@pytest.mark.parametrize(
    "make", [pd.DataFrame, lambda data: pd.DataFrame(data).convert_dtypes(), pl.DataFrame, pa.table]
)
def test_a_flaw_in_a_frame_names_its_column(make, cells, cause):
    for read in (read_table, read_table(FRAME)[1].read):
        with pytest.raises(ValueError, match=f"column 'dose': it holds {cause}"):
            read(make(COLUMNS | {"dose": cells}))


@pytest.mark.parametrize("cells, cause", [*FLAWS, ([1, pd.NA, 2], "1 missing"), ([1, 2j, 3], "complex")])
def test_a_flaw_in_a_list_names_its_position(cells, cause):
    with pytest.raises(ValueError, match=f"column 1: it holds {cause}"):
        read_table([[0.5, cell] for cell in cells])


REFUSED = [
    (FRAME.astype({"dose": "category"}), "'dose': it holds categories"),
    (pl.DataFrame({"dose": ["a"]}).cast(pl.Categorical), "'dose': it holds categories"),
    (FRAME.astype({"dose": complex}), "'dose': it holds complex"),
    (FRAME.assign(dose=pd.array([1, None, 2], dtype="int64[pyarrow]")), "'dose': it holds 1 missing"),
    (FRAME.set_axis(["age", "age"], axis=1), "column 'age' 2 times"),
    (pa.table([[1], [2]], names=["age", "age"]), "column 'age' 2 times"),
    (np.ma.masked_equal(CLEAN, 6), "column 1: it holds 1 missing"),
    (list(np.ma.masked_equal(CLEAN, 6)), "column 1: it holds 1 missing"),
    (CLEAN > 2, "true/false"),
    (CLEAN.astype(str), "text"),
    (CLEAN.astype(int).astype("datetime64[ns]"), "dates or times"),
    (CLEAN.astype(int).astype("timedelta64[ns]"), "dates or times"),
    (CLEAN[0], "Reshape your data"),
    (CLEAN[None], "Reshape your data"),
    ([[1, 2], [3]], "Row 1 has 1 cell"),
    ([{"age": 1}], "records"),
    (FRAME.to_records(), "records"),
    *[(table, "empty") for table in ([], [[]], CLEAN[:0], FRAME[:0], FRAME[[]], pd.DataFrame(), pl.DataFrame())],
]


@pytest.mark.parametrize("table, message", REFUSED)
def test_other_flaws_are_refused(table, message):
    with pytest.raises(ValueError, match=message):
        read_table(table)


@pytest.mark.parametrize(
    "table, message",
    [
        (sparse.csr_array(CLEAN), "toarray"),
        (pl.LazyFrame(COLUMNS), "collected"),
        (COLUMNS, "got a dict"),
        ("table.csv", "got a str"),
        (FRAME.assign(dose=[[1], [2], [3]]), "'dose': it holds a list"),
    ],
)
def test_other_containers_are_refused(table, message):
    with pytest.raises(TypeError, match=message):
        read_table(table)


def test_too_few_rows():
    assert len(read_table(CLEAN, min_rows=3)[0]) == 3
    with pytest.raises(ValueError, match="at least 4 row"):
        read_table(CLEAN, min_rows=4)


@pytest.mark.parametrize(
    "fitted, rows, message",
    [
        (FRAME, FRAME[["dose", "age"]], "has column 'dose', where column 'age' belongs"),
        (FRAME, pl.DataFrame(COLUMNS).select("age"), "missing:\n- dose"),
        (FRAME, FRAME.assign(weight=1), "unseen at fit time:\n- weight"),
        (FRAME, FRAME.rename(columns={"age": "age "}), "- 'age '"),
        (FRAME, CLEAN[:, :1], "has 1 features.*expecting 2"),
        (FRAME, FRAME.iloc[0], "single row as a frame"),
        (FRAME, [[1, np.inf]], "column 'dose'"),
        (CLEAN, pd.DataFrame(CLEAN)[[1, 0]], "same order"),
    ],
)
def test_later_rows_must_have_the_fitted_columns(fitted, rows, message):
    with pytest.raises(ValueError, match=message):
        read_table(fitted)[1].read(rows)


@pytest.mark.parametrize("fitted", [CLEAN, FRAME, pl.DataFrame(COLUMNS)])
def test_the_answer_is_like_the_question(fitted):
    schema, indexed = read_table(fitted)[1], FRAME.astype(float).set_axis(["z", "z", "a"])
    assert type(schema.wrap(CLEAN)) is type(fitted)
    for rows in (indexed, pl.DataFrame(COLUMNS).cast(pl.Float64)):
        assert schema.wrap(schema.read(rows), like=rows).equals(rows)
    np.testing.assert_array_equal(schema.wrap(schema.read(CLEAN), like=CLEAN), CLEAN, strict=True)


def test_columns_by_label_or_position():
    schema = read_table(FRAME)[1]
    assert schema.positions(["dose", 0]) == schema.positions(np.array([-1, 0])) == [1, 0]
    assert schema.positions("dose") == schema.positions(1) == [1]
    assert (schema.label(1), read_table(CLEAN)[1].label(1)) == ("dose", "column 1")
    for columns, message in [
        ("x", "no column 'x'.*'age'"),
        (2, "no column 2"),
        (["age", 0], "2 times"),
        (True, "true"),
    ]:
        with pytest.raises(ValueError, match=message):
            schema.positions(columns)
    numbered = read_table(FRAME.set_axis([1, 2], axis=1))[1]
    assert numbered.positions([1, 2]) == numbered.positions([0, 1]) == [0, 1]
    assert read_table(SPELLINGS["two-level labels"])[1].positions(("a", 2)) == [1]


class Centre(TransformerMixin, BaseEstimator):
    @atomic_fit
    def fit(self, X, y=None, failure=None):
        values, self.schema_ = read_table(X, min_rows=2)
        record_columns(self, self.schema_)
        if failure:
            raise failure
        self.mean_ = values.mean(axis=0)
        return self

    def transform(self, X):
        check_is_fitted(self)
        return self.schema_.read(X) - self.mean_


@estimator_checks.parametrize_with_checks([Centre()])
def test_scikit_learn_accepts_the_door(estimator, check):
    check(estimator)


def test_feature_names_follow_scikit_learn():
    estimator_checks.check_dataframe_column_names_consistency("Centre", Centre())
    assert not hasattr(Centre().fit(FRAME).fit(CLEAN), "feature_names_in_")


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_a_failed_fit_changes_nothing(failure):
    for model in (Centre(), Centre().fit(FRAME)):
        before = pickle.dumps(model)
        with pytest.raises(failure):
            model.fit(np.eye(4), failure=failure)
        assert pickle.dumps(model) == before
