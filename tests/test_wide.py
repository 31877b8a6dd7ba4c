"""Tables with hundreds of columns."""

import pickle

import numpy as np
import pandas as pd
import pytest

from bayesdensity import BayesClassifier, BayesDensity, GraphicalCovariance
from tests.benchmarks.tasks.wide import simulate


@pytest.fixture(scope="module")
def fitted():
    rows, new = np.split(simulate("graph", 500, 310), [100])
    return BayesDensity(n_jobs=1).fit(rows), rows, new


def test_normal_rows_score_as_well_as_under_graphical_covariance(fitted):
    model, rows, new = fitted
    assert model.score(new) > GraphicalCovariance(n_jobs=1).fit(rows).score(new)


def test_marginal_times_conditional_is_the_joint(fitted):
    model, _, new = fitted
    rest = model.condition(dict(enumerate(new[0, :200]))).score_samples(new[:1, 200:])
    assert model.marginal(range(200)).score_samples(new[:1, :200]) + rest == pytest.approx(model.score_samples(new[:1]))


def test_alarms_and_intervals_keep_their_rates(fitted):
    model, _, new = fitted
    assert abs(np.mean(model.pvalues(new) < 0.2) - 0.2) < 3.5 * np.sqrt(0.16 / 80 + 0.16 / 400)
    gaps = np.random.default_rng(0).random((40, 310)) < 0.03
    low, high = model.predict_interval(np.where(gaps, np.nan, new[:40]), level=0.9)
    assert abs(((low < new[:40]) & (new[:40] < high))[gaps].mean() - 0.9) < 4 * np.sqrt(0.09 / gaps.sum())


def test_the_pickle_holds_few_dense_matrices(fitted):
    model, _, new = fitted
    stored = pickle.dumps(model)
    assert len(stored) < 10 * 8 * 310**2
    assert pickle.loads(stored).score(new) == pytest.approx(model.score(new))


def test_clusters_gaps_categories_and_copied_columns():
    rng = np.random.default_rng(0)
    groups = rng.integers(2, size=80)
    x = rng.normal(size=(80, 310)) + 3 * groups[:, None]
    x[:, 1] = x[:, 0]
    table = pd.DataFrame(np.where(rng.random(x.shape) < 0.03, np.nan, x)).rename(columns=str)
    table = table.assign(group=np.array(["a", "b"])[groups])
    draws = BayesDensity(n_jobs=1).fit(table).sample(200, random_state=0)
    centres = draws.iloc[:, :310].mean(axis=1)
    assert np.mean(abs(centres - 1.5) > 1) > 0.9
    assert np.mean((centres > 1.5) == (draws["group"] == "b")) > 0.9


@pytest.mark.parametrize("rows, columns", [(2, 70), (3, 310), (7, 310)])
def test_a_handful_of_rows(rows, columns):
    x = np.random.default_rng(0).normal(size=(rows + 5, columns))
    assert np.isfinite(BayesDensity(n_jobs=1).fit(x[:rows]).score_samples(x)).all()


def test_the_classifier_finds_the_few_columns_that_tell():
    x, y = simulate("graph", 400, 310), np.arange(400) % 2
    x[:, :6] += 1.5 * y[:, None]
    model = BayesClassifier(n_jobs=1).fit(x[:100], y[:100])
    assert model.score(x[100:], y[100:]) > 0.9
    assert model.density(1).score(x[101::2]) > model.density(0).score(x[101::2])
