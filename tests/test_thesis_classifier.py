"""Karhunen-Loève coordinates, and the classifier built on them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesdensity as bd

ESTIMATORS = [None, bd.HermiteDensity(rank=2), bd.LogHermiteDensity(rank=2)]
IRIS, SPECIES = load_iris(return_X_y=True)


@parametrize_with_checks([bd.KarhunenLoeve(), *(bd.DensityClassifier(estimator) for estimator in ESTIMATORS)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_without_labels_the_axes_are_the_principal_ones():
    ours, theirs = bd.KarhunenLoeve(2, whiten=False).fit(IRIS), PCA(2).fit(IRIS)
    np.testing.assert_allclose(ours.transform(IRIS), theirs.transform(IRIS), atol=1e-9)


def test_a_frame_comes_back_as_a_frame():
    frame = pd.DataFrame(IRIS, columns=list("abcd"))
    model = bd.KarhunenLoeve().fit(frame, SPECIES)
    pd.testing.assert_frame_equal(model.inverse_transform(model.transform(frame)), frame)


@pytest.mark.parametrize("estimator", [*ESTIMATORS, bd.HermiteDensity(), bd.LogHermiteDensity(rank=3)])
def test_each_estimator_classifies_irises(estimator):
    assert cross_val_score(bd.DensityClassifier(estimator), IRIS, SPECIES, cv=3).mean() > 0.93


def test_units_and_redundant_columns_do_not_change_the_decisions():
    model, rescaled = bd.DensityClassifier().fit(IRIS, SPECIES), IRIS * [1e-9, 1, 1e9, 5]
    chances = bd.DensityClassifier().fit(rescaled, SPECIES).predict_proba(rescaled)
    np.testing.assert_allclose(chances, model.predict_proba(IRIS), atol=1e-6)
    padded = np.c_[IRIS, IRIS.sum(axis=1), np.full(150, 0.1)]
    chances = bd.DensityClassifier().fit(padded, SPECIES).predict_proba(padded)
    np.testing.assert_allclose(chances, model.predict_proba(IRIS), atol=1e-6)


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("rows", [[0], [0, 50, 100], [0, 1, 50], [*range(60), 100]])
def test_few_rows_give_finite_probabilities(estimator, rows):
    chances = bd.DensityClassifier(estimator).fit(IRIS[rows], SPECIES[rows]).predict_proba(IRIS)
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_other_priors_shift_the_odds_and_leave_the_original_alone():
    model = bd.DensityClassifier().fit(IRIS, SPECIES)
    shifted = model.with_priors({2: 6, 1: 3, 0: 1})
    np.testing.assert_allclose(shifted.log_odds(IRIS, 2, 1), model.log_odds(IRIS, 2, 1) + np.log(2))
    for priors in [[1, 1], [1, -1, 1], {0: 1, 1: 1, 7: 1}]:
        with pytest.raises(ValueError, match="priors"):
            model.with_priors(priors)
