"""BayesClassifier's odds are honest, on clean tables and awkward ones."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesdensity as bd

IRIS, SPECIES = load_iris(return_X_y=True)


def shifted(n, d, shift, seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(n) % 2
    return rng.normal(size=(n, d)) + shift * labels[:, None], labels


@parametrize_with_checks([bd.BayesClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_survives_a_pickle():
    pipeline = make_pipeline(StandardScaler(), bd.BayesClassifier())
    assert cross_val_score(pipeline, *load_wine(return_X_y=True), cv=3).mean() > 0.95
    pipeline.fit(IRIS, SPECIES)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(pipeline)).predict_proba(IRIS), pipeline.predict_proba(IRIS)
    )


@pytest.mark.parametrize(("training_gaps", "test_gaps"), [(0, 0), (0, 0.4), (0.3, 0.4)])
def test_the_loss_is_near_that_of_the_true_odds(training_gaps, test_gaps):
    (table, labels), (rows, truth), rng = shifted(1000, 4, 1, 0), shifted(3000, 4, 1, 1), np.random.default_rng(2)
    table[rng.random(table.shape) < training_gaps], rows[rng.random(rows.shape) < test_gaps] = np.nan, np.nan
    best = log_loss(truth, stats.logistic.cdf(np.nansum(rows - 0.5, axis=1)))
    assert log_loss(truth, bd.BayesClassifier().fit(table, labels).predict_proba(rows)) < best + 0.02


def test_sure_answers_from_fifteen_rows_a_class_are_rarely_wrong():
    rows, truth = shifted(2000, 8, 1.3, 99)
    chances = np.array([bd.BayesClassifier().fit(*shifted(30, 8, 1.3, s)).predict_proba(rows) for s in range(8)])
    sure = chances.max(axis=2) > 0.99
    assert sure.sum() > 300 and (chances.argmax(axis=2) != truth)[sure].mean() < 0.01


@pytest.mark.parametrize(("n", "d"), [(2, 3), (4, 50), (20, 120)])
def test_labels_that_mean_nothing_get_cautious_answers(n, d):
    chances = bd.BayesClassifier().fit(*shifted(n, d, 0, 0)).predict_proba(shifted(300, d, 0, 1)[0])
    assert np.isfinite(chances).all() and chances.max() < 0.995 and chances.max(axis=1).mean() < 0.8


def test_one_class_one_row_in_a_class_and_no_varying_column():
    assert (bd.BayesClassifier().fit(IRIS, ["iris"] * 150).predict_proba(IRIS) == 1).all()
    lonely = bd.BayesClassifier().fit(IRIS[:101], SPECIES[:101])
    assert lonely.score(IRIS[:100], SPECIES[:100]) == 1 and np.isfinite(lonely.density(2).score(IRIS))
    assert lonely.with_priors("uniform").predict(IRIS[[100]]) == 2
    np.testing.assert_allclose(
        bd.BayesClassifier().fit(np.ones((4, 2)), list("abbb")).predict_proba([[1, 5]]), [[0.25, 0.75]]
    )


def test_units_row_order_and_weights_do_not_matter():
    rng, units = np.random.default_rng(0), np.array([1e-9, 1, 1e9, 3])
    weights = rng.integers(0, 4, 150)
    repeated = rng.permutation(np.repeat(np.arange(150), weights))
    expected = bd.BayesClassifier().fit(IRIS, SPECIES, sample_weight=weights).predict_proba(IRIS)
    found = bd.BayesClassifier(n_jobs=1).fit(IRIS[repeated] * units, SPECIES[repeated]).predict_proba(IRIS * units)
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("columns", [["colour"], ["colour", "noise"]])
def test_a_category_column_tells_the_classes_apart(columns):
    rng = np.random.default_rng(0)
    ill = rng.random(600) < 0.5
    frame = pd.DataFrame(
        {"colour": np.where(ill == (rng.random(600) < 0.9), "red", "blue"), "noise": rng.normal(size=600)}
    )
    queries = pd.DataFrame({"colour": ["red", "blue", "green", None], "noise": 0.0})[columns]
    chances = bd.BayesClassifier().fit(frame[columns], ill).predict_proba(queries)[:, 1]
    np.testing.assert_allclose(chances, [0.9, 0.1, 0.5, 0.5], atol=0.12)


def test_a_class_s_density_is_a_true_one_with_its_own_p_values():
    table, labels = shifted(1200, 2, 3, 0)
    density, (rows, truth) = bd.BayesClassifier().fit(table, labels).density(1), shifted(4000, 2, 3, 1)
    axis = np.linspace(-40, 40, 4001)
    assert integrate.simpson(np.exp(density.marginal(0).score_samples(axis[:, None])), x=axis) == pytest.approx(
        1, abs=1e-3
    )
    assert density.score(rows[truth == 1]) > stats.norm(3).logpdf(rows[truth == 1]).sum(axis=1).mean() - 0.06
    alarms = density.pvalues(rows) <= 0.05
    assert abs(alarms[truth == 1].mean() - 0.05) < 4 * np.sqrt(0.05 / 600) and alarms[truth == 0].mean() > 0.9
