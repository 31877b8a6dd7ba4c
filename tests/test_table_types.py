"""Tables as people have them, through every estimator."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone

import bayesdensity as bd
from bayesdensity.cells import as_decimals
from bayesdensity.labels import read_labels
from bayesdensity.table import read_table

RNG = np.random.default_rng(0)
CLASSES = np.arange(40) // 20
CLEAN = pd.DataFrame({"dose": (RNG.normal(5, 1, 40) + CLASSES).round(1), "days": RNG.integers(1, 15, 40) * 1.0})
ESTIMATORS = [
    bd.BayesDensity(effort=0.01, n_jobs=1),
    bd.BayesClassifier(effort=0.01, n_jobs=1),
    bd.DensityClassifier(),
    bd.KarhunenLoeve(),
    bd.HermiteDensity(),
    bd.LogHermiteDensity(),
    bd.WishartCovariance(),
    bd.GraphicalCovariance(),
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda model: type(model).__name__)


def answers(estimator, table, labels=CLASSES):
    model = clone(estimator).fit(table, labels)
    method = next(name for name in ("predict_log_proba", "score_samples", "transform") if hasattr(model, name))
    return np.asarray(getattr(model, method)(table))


def same_tables():
    frozen = np.repeat(CLEAN.to_numpy(), 2, axis=0)[::2]
    frozen.flags.writeable = False
    return {
        "float32 array": CLEAN.to_numpy(np.float32),
        "float32 beside integers": CLEAN.astype({"dose": "float32", "days": "int64"}),
        "nullable": CLEAN.astype({"dose": "Float32", "days": "Int8"}),
        "Arrow in pandas": CLEAN.astype({"dose": "float32[pyarrow]", "days": "uint16[pyarrow]"}),
        "polars": pl.from_pandas(CLEAN).cast({"dose": pl.Float32}),
        "Arrow": pa.Table.from_pandas(CLEAN.astype("float32")),
        "list of float32": [list(row) for row in CLEAN.to_numpy(np.float32)],
        "masked": np.ma.array(CLEAN.to_numpy(np.float32)),
        "read-only and strided": frozen,
        "repeated index": CLEAN.set_axis([7, 3] * 20),
        "non-text names": CLEAN.set_axis([2024, ("a", 1)], axis=1),
    }


@pytest.mark.parametrize("name", same_tables())
def test_every_container_reads_as_the_clean_table(name):
    assert np.array_equal(read_table(same_tables()[name])[0], CLEAN)


@each_estimator
def test_types_do_not_change_the_answers(estimator):
    table = CLEAN.astype({"dose": "Float32", "days": "int16[pyarrow]"}).set_axis([7, 3] * 20)
    labels = pd.Series(CLASSES, index=table.index, dtype="Int8")
    assert np.array_equal(answers(estimator, table, labels), answers(estimator, CLEAN))


@each_estimator
def test_doubtful_tables_are_refused_by_name(estimator):
    for table, message in [
        (CLEAN.assign(patient=RNG.permutation(60)[:40]), r"'patient'.*identifier.*astype\(float\)"),
        (CLEAN.assign(PatientID=np.arange(40.0) // 2 * 977), "'PatientID'.*identifier"),
        (pd.read_csv(io.StringIO(CLEAN.to_csv())), "'Unnamed: 0'.*index_col"),
        (CLEAN.assign(stamp=2**60 + np.arange(40) % 7), "'stamp'.*Subtract"),
        (CLEAN.assign(seen=pd.date_range("2024-01-01", periods=40)), "'seen'.*dates"),
        (CLEAN.assign(blank=np.nan), "'blank'.*(?i:drop)"),
        (CLEAN.set_axis(["dose", "dose"], axis=1), "'dose' 2 times"),
        (CLEAN.assign(dose=CLEAN["dose"].astype(str).str.replace(".", ",")), "'dose'.*decimal=\",\""),
    ]:
        with pytest.raises(ValueError, match=message):
            clone(estimator).fit(table, CLASSES)


def test_times_floats_codes_and_arrays_are_not_identifiers():
    run = np.arange(1980, 2020)
    for table in [CLEAN.assign(Year=run), CLEAN.assign(season=run * 1.0), np.column_stack([CLEAN, run]).astype(int)]:
        assert np.array_equal(read_table(table)[0][:, 2], run)
    assert read_table(CLEAN.assign(shop_id=run % 4), categorical=["shop_id"])[1].levels == {2: (0, 1, 2, 3)}


def test_integer_measurements_are_not_identifiers():
    rng = np.random.default_rng(1)
    for rows in (5, 20, 60, 300):
        table = pd.DataFrame({f"c{j}": rng.integers(0, top, rows) for j, top in enumerate(np.geomspace(2, 1e7, 60))})
        assert np.array_equal(read_table(table)[0], table)


def test_empty_rows_change_nothing_or_are_named():
    padded = CLEAN.reindex(range(-2, 43))
    fitted = [clone(ESTIMATORS[0]).fit(table).score_samples(CLEAN) for table in (padded, CLEAN)]
    assert np.array_equal(*fitted)
    with pytest.raises(ValueError, match=r"rows are empty.*dropna"):
        bd.WishartCovariance().fit(padded)


def test_a_differently_ordered_index_is_refused():
    shuffled, labels = CLEAN.sample(frac=1, random_state=0), pd.Series(CLASSES)
    for estimator in ESTIMATORS[1:4]:
        with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
            clone(estimator).fit(shuffled, labels)
    for estimator in ESTIMATORS[:2]:
        with pytest.raises(ValueError, match=r"sample_weight\.loc"):
            clone(estimator).fit(shuffled, CLASSES, sample_weight=labels + 1)
    model = bd.DensityClassifier().fit(shuffled, labels.loc[shuffled.index])
    assert model.score(CLEAN, labels, labels + 1) == np.average(model.predict(CLEAN) == labels, weights=labels + 1)
    with pytest.raises(ValueError, match="different orders"):
        model.score(shuffled, labels)
    with pytest.raises(ValueError, match="spelt twice"):
        model.score(CLEAN, labels.astype(str))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["yes", "no", ""], "missing"),
        (["yes", "no", "N/A"], "missing"),
        ([1, "1", 2], "spelt twice"),
        (["1", "1.0", "2"], "spelt twice"),
        (["caf\u00e9", "cafe\u0301"], "differ only"),
        (["yes", "yes\u200b"], "differ only"),
        ([f"{i},5" for i in range(30)], "measurements as text"),
    ],
)
def test_labels_that_are_not_classes(labels, message):
    with pytest.raises(ValueError, match=message):
        read_labels(labels, len(labels))


def test_labels_that_are_classes():
    for labels in (["0", "1"], ["?", "!", "a"], ["01", "1"], ["1.1", "1.10"], ["NA", "EU"]):
        assert read_labels(labels, len(labels))[0].tolist() == sorted(labels)
    with pytest.warns(UserWarning, match="kept apart"):
        assert len(read_labels(["hid", "hId"], 2)[0]) == 2


def test_any_float32_survives_being_read():
    singles = np.random.default_rng(2).integers(2**32, size=200_000, dtype=np.uint32).view(np.float32)
    singles = np.append(singles[np.isfinite(singles)], np.float32([np.inf, np.nan]))
    assert np.array_equal(as_decimals(singles).astype(np.float32), singles, equal_nan=True)


def test_float32_keeps_its_type_bounds_and_categories():
    table = CLEAN.astype("float32")
    table.loc[0, "days"] = np.nan
    model = clone(ESTIMATORS[0]).set_params(bounds={"dose": (table["dose"].min(), table["dose"].max())}).fit(table)
    assert model.impute(table)["dose"].equals(table["dose"])
    assert np.isfinite(model.score_samples(model.sample(200, random_state=0))).all()
    assert read_table(table, allow_gaps=True, categorical=["dose"])[1].levels[0] == tuple(np.unique(CLEAN["dose"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1,5;2,5\n2,5;3,25\n", "sep=';'"),
        ("Trial,\na,b\n1,2\n3,4\n", "skiprows"),
        ("Trial\na,b,c\n1,2,x\n3,4,y\n", "skiprows"),
        ('a,b\n"1,034",2\n"2,500",3\n', 'thousands=","'),
        ('a,b\n"1.034,5",2\n"2,5",3\n', 'decimal="," and thousands="."'),
        ("a,b\n1.5,2\n#DIV/0!,3\n2.5,4\n", "'#DIV/0!' in read_csv's na_values"),
        ("a,b\n1.5,2\n(0.5),3\n2.5,4\n", r"like '\(0.5\)'"),
        ("a,b\n1.034,2\n1.250.000,3\n", 'thousands="." and decimal=","'),
        ("a,b\n1.5,2,\n2.5,3,\n", "index_col=False"),
        ("a,b\n12 %,2\n7 %,3\n", "like '12 %'"),
        ("k,a,b\n" + "x,1.5,2\ny,2.5,3\n" * 6 + "Total,24,30\n", "totals of column 'a'"),
    ],
)
def test_spreadsheet_exports_name_their_remedy(text, message):
    with pytest.raises(ValueError, match=message):
        bd.BayesDensity().fit(pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("container", [np.asarray, np.float32, pd.DataFrame, pl.DataFrame])
def test_a_large_table_is_copied_once(container):
    table = container(np.random.default_rng(3).random((400_000, 10)))
    tracemalloc.start()
    values, _ = read_table(table, allow_gaps=True, categorical="auto")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * values.nbytes and np.allclose(values[::97], np.asarray(table)[::97])
