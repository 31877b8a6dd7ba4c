"""P-values, explanations and credible bands of `BayesDensity`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesdensity as bd

NORMAL = stats.multivariate_normal(np.zeros(3), 0.7 ** np.abs(np.subtract.outer(range(3), range(3))))


def curved(count, rng):
    a, b, c = rng.normal(size=(3, count))
    return np.column_stack([a, a * a + 0.5 * b, np.exp(c / 2 + a / 2)])


def holed(rows, share, rng):
    return np.where(rng.random(rows.shape) < share, np.nan, rows)


@pytest.fixture(scope="module")
def model():
    return bd.BayesDensity().fit(NORMAL.rvs(1000, random_state=0))


@pytest.mark.parametrize("case", ["complete", "rounded", "gaps", "training gaps"])
def test_alarms_fire_at_their_level(case):
    rng, rates, fits, size, tested = np.random.default_rng(0), [], 16, 200, 1000
    for _ in range(fits):
        rows = curved(size + tested, rng).round(1 if case == "rounded" else 12)
        train = holed(rows[:size], 0.2 * (case == "training gaps"), rng)
        p = bd.BayesDensity().fit(train).pvalues(holed(rows[size:], 0.2 * (case == "gaps"), rng))
        rates.append([(p <= 0.01).mean(), (p <= 0.05).mean()])
    levels = np.array([0.01, 0.05])
    errors = np.sqrt(levels * (1 - levels) * (1 / size + 1 / tested) / fits)
    assert (np.abs(np.mean(rates, axis=0) - levels) < 3 * errors).all()


def test_weights_decide_what_is_ordinary():
    rng = np.random.default_rng(0)
    rows = rng.normal(scale=2, size=(1500, 1))
    fitted = bd.BayesDensity().fit(rows, sample_weight=np.exp(-3 / 8 * rows[:, 0] ** 2))  # A standard normal.
    assert abs(fitted.pvalues([[1.645]])[0] - 0.1) < 4 * np.sqrt(0.1 * 0.9 / 800)


def test_gaps_are_marginals_whatever_the_batch(model):
    rows = NORMAL.rvs(20, random_state=1)
    marginal, gappy = model.marginal([2, 0]), rows * [1, np.nan, 1]
    early, full = model.pvalues(2 * gappy), marginal.pvalues(2 * rows[:, [2, 0]])
    assert (full < 0.03).any()
    assert np.allclose(early[full < 0.03], full[full < 0.03])
    assert np.allclose(early, full, atol=4 * np.sqrt(0.25 / 200))  # An ordinary row may stop after one fold.
    assert np.allclose(model.credible_band(gappy), marginal.credible_band(rows[:, [2, 0]]))
    mixed = np.vstack([holed(rows, 0.4, np.random.default_rng(0)), np.full(3, np.nan)])
    assert np.allclose(model.pvalues(mixed), [model.pvalues([row])[0] for row in mixed])
    assert np.array_equal(model.pvalues(mixed), pickle.loads(pickle.dumps(model)).pvalues(mixed))
    assert model.pvalues(mixed)[-1] == 1


def test_conditionals_and_cells_follow_the_true_law(model):
    offsets = np.array([-2, -1, 1, 2])
    values, expected = 0.7 + np.sqrt(0.51) * offsets, 2 * stats.norm.sf(np.abs(offsets))
    given = model.condition({1: 1.0}).marginal(0)
    assert np.allclose(given.pvalues(values[:, None]), expected, rtol=0.2, atol=0.02)
    rows = np.column_stack([values, np.ones(4), np.full(4, np.nan)])
    cells = model.explain(rows)
    assert np.allclose(cells[:, 0], expected, rtol=0.2, atol=0.02)
    assert np.isnan(cells[:, 2]).all()
    assert np.allclose(*(np.subtract(*b) for b in (given.credible_band(values[:, None]), model.credible_band(rows))))


def test_a_value_between_clumps_is_explained():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 2)) + rng.choice([-8, 8], (600, 1)) * [1, 0]
    hollow, ordinary = bd.BayesDensity().fit(rows).explain([[0, 0]])[0]
    assert hollow < 0.05 < ordinary


def test_changed_constants_and_new_categories_are_anomalies():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"kind": rng.choice(["a", "b"], 300), "x": rng.normal(size=300), "volts": 230.0, "site": "n"})
    rows = pd.DataFrame({"kind": [*"acaa"], "x": 0.0, "volts": [230, 230, 230.001, 230], "site": [*"nnns"]})
    fitted = bd.BayesDensity().fit(table)
    p, cells = fitted.pvalues(rows), fitted.explain(rows)
    assert p[0] > 0.3
    assert np.allclose(p[1:], 1 / 301)
    assert list(cells.idxmin(axis=1)[1:]) == ["kind", "volts", "site"]
    assert np.isfinite(fitted.credible_band(rows)).all()
    assert np.less(*fitted.marginal("kind").credible_band(rows[["kind"]])).all()


def test_new_categories_do_not_alarm_where_they_are_common():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"kind": [f"k{k}" for k in rng.zipf(1.7, 1400)], "x": rng.normal(size=1400)})
    p = bd.BayesDensity(categorical=["kind"]).fit(table[:400]).pvalues(table[400:])
    assert (~table.kind[400:].isin(table.kind[:400])).mean() > 0.04
    assert (p <= 0.01).mean() < 0.01 + 3 * np.sqrt(0.01 * (1 / 320 + 1 / 1000))


def test_a_bound_is_ordinary_and_beyond_it_is_not():
    rows = np.random.default_rng(0).normal(size=(400, 2)).clip([0, -np.inf])
    fitted, new = bd.BayesDensity(bounds={0: (0, None)}).fit(rows), [[0, 0], [-0.1, 0]]
    for on, beyond in fitted.pvalues(new), fitted.explain(new)[:, 0]:
        assert beyond < 0.01 < 0.2 < on
    assert not np.isnan(fitted.credible_band(new)).any()


def test_the_band_covers_narrows_and_opens_far_out(model):
    new, shares = NORMAL.rvs(400, random_state=1), []
    for seed in range(8):
        low, high = bd.BayesDensity().fit(NORMAL.rvs(120, random_state=seed + 2)).credible_band(new, level=0.8)
        shares.append(np.mean((low < NORMAL.logpdf(new)) & (NORMAL.logpdf(new) < high)))
    assert 0.8 - 3 * stats.sem(shares) < np.mean(shares) < 0.97
    widths = -np.subtract(*model.credible_band(np.vstack([new, [9, -9, 9]]), level=0.8))
    assert np.median(widths) < 0.6 * np.median(high - low)
    assert widths[-1] > 3
    with pytest.raises(ValueError, match="level"):
        model.credible_band(new, level=90)
