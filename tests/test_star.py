"""Maximum likelihood on a star, from tables with gaps."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import bayesdensity as bd

star_mle = bd.covariance.star_mle
STAR = {"hub": ["d", "b"], "leaves": [["a", "e"], "c"]}


def survey(seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(60, 5)) @ rng.normal(size=(5, 5)) + 1, columns=list("abcde"))
    table.loc[10:30, ["a", "e"]] = table.loc[25:45, "c"] = np.nan
    return table


def log_likelihood(values, mean, precision):
    covariance, (patterns, which) = np.linalg.inv(precision), np.unique(~np.isnan(values), axis=0, return_inverse=True)
    return sum(
        stats.multivariate_normal.logpdf(values[which == k][:, seen], mean[seen], covariance[seen][:, seen]).sum()
        for k, seen in enumerate(patterns)
    )


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_no_nearby_star_is_more_likely(seed, centered):
    table, rng = survey(seed), np.random.default_rng(seed)
    mean, covariance, precision = star_mle(table, **STAR, assume_centered=centered)
    assert np.allclose(covariance @ precision, np.eye(5))
    assert not precision[2, [0, 4]].any()
    best = log_likelihood(table.to_numpy(), mean, precision)
    for _ in range(10):
        step, shift = 1e-5 * rng.normal(size=(5, 5)) * precision, 1e-5 * rng.normal(size=5) * (not centered)
        for sign in (1, -1):
            assert log_likelihood(table.to_numpy(), mean + sign * shift, precision + sign * (step + step.T)) < best


def test_containers_units_and_empty_rows_change_nothing():
    table = survey()
    expected = star_mle(table, **STAR).covariance
    assert table.equals(survey())
    nulls = pl.DataFrame(table.to_dict("list")).fill_nan(None)
    for other in (nulls, table.astype("Float64"), table.reindex(range(65)), table[::-1], table + 1e7):
        assert np.allclose(star_mle(other, **STAR).covariance, expected)
    units = np.array([1e-9, 1e9, 1, 1e-4, 1e5])
    scaled = star_mle(table.to_numpy() * units, [3, 1], [[0, 4], 2]).covariance
    assert np.allclose(scaled / np.outer(units, units), expected)


def test_one_full_leaf_gives_the_sample_covariance():
    table = survey().dropna()
    assert np.allclose(star_mle(table, list("abcd")).covariance, table.cov(ddof=0))


@pytest.mark.parametrize(
    ("rows", "column", "value", "message"),
    [
        (3, "b", np.nan, "'b' is missing in row 3.*hub"),
        (4, "e", np.nan, "'e' is missing in row 4.*rest of its leaf"),
        (slice(3, None), "c", np.nan, "'c' is present in 3 row.*needs 4"),
        (slice(None), "c", 0.1, "'c' is constant"),
        (0, "c", np.inf, "'c'.*infinite"),
    ],
)
def test_other_tables_are_refused_by_column(rows, column, value, message):
    table = survey()
    table.loc[rows, column] = value
    with pytest.raises(ValueError, match=message):
        star_mle(table, **STAR)


@pytest.mark.parametrize(
    ("hub", "leaves", "message"),
    [("z", None, "no column 'z'"), ([], None, "at least one"), ("b", ["a"], "'c' is named 0"), ("a", ["a"], "named 2")],
)
def test_blocks_must_partition_the_columns(hub, leaves, message):
    with pytest.raises(ValueError, match=message):
        star_mle(survey(), hub, leaves)
