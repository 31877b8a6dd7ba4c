"""The ladder on rows with gaps and categories."""

import numpy as np
import pytest
from scipy import stats

from bayesdensity.density.ladder import fit_ensemble
from bayesdensity.density.views import Plan, View, fit_level
from bayesdensity.density.warp import fit_warps


def fit(x, levels=(), n_jobs=1):
    return fit_ensemble(x, np.ones(len(x)), 0.5, 0, n_jobs, levels)


def holed(x, rng, share=0.3):
    return np.where(rng.random(x.shape) < share, np.nan, x)


def clustered(n, rng):
    """Two numbers and two categories that follow a hidden class, and each row's true log density."""
    hidden, chances = rng.integers(3, size=n), np.full((3, 3), 0.05) + 0.85 * np.eye(3)
    codes = (rng.random((n, 2, 1)) > chances.cumsum(axis=1)[hidden, None]).sum(axis=-1)
    numbers = 3 * hidden[:, None] + rng.normal(size=(n, 2))
    parts = [(stats.norm(3 * k).pdf(numbers) * chances[k, codes]).prod(axis=1) for k in range(3)]
    return np.hstack([numbers, codes]), np.log(np.mean(parts, axis=0))


@pytest.mark.parametrize("pattern", ["scattered", "blocks", "by value"])
def test_gaps_leave_the_density_near_the_truth(pattern):
    rng = np.random.default_rng(0)
    truth = stats.multivariate_normal(np.zeros(3), 0.2 * np.eye(3) + 0.8)
    x, new = truth.rvs(900, rng), truth.rvs(3000, rng)
    if pattern == "scattered":
        x = holed(x, rng)
    elif pattern == "blocks":
        x[np.arange(900), np.arange(900) % 3] = np.nan  # No row is complete.
    else:
        x[x[:, 0] > 0.5, 1] = np.nan  # The observed cells of that column are a biased sample.
    assert abs(np.mean(fit(x).log_density(new) - truth.logpdf(new))) < 0.07


@pytest.mark.parametrize("share", [0, 0.3])
def test_categories_are_learnt_with_the_numbers(share):
    rng = np.random.default_rng(0)
    (x, _), (new, truth) = clustered(800, rng), clustered(3000, rng)
    assert abs(np.mean(fit(holed(x, rng, share), (3, 3)).log_density(new) - truth)) < 0.12


def test_categories_alone_sum_to_one_and_an_unseen_one_is_unlikely():
    rng = np.random.default_rng(0)
    x = clustered(900, rng)[0][:, 2:]
    cells = np.array(list(np.ndindex(4, 4)), dtype=float)
    chances = np.exp(fit(holed(x, rng, 0.1), (3, 3)).log_density(cells)).reshape(4, 4)
    assert chances.sum() == pytest.approx(1)
    assert np.trace(chances) == pytest.approx(np.mean(x[:, 0] == x[:, 1]), abs=0.04)
    assert 0 < chances[3].sum() < 0.005


def test_a_column_of_noise_or_of_names_costs_little():
    rng = np.random.default_rng(0)
    x, new = (np.column_stack([clustered(600, rng)[0][:, :2], rng.integers(100, size=600)]) for _ in range(2))
    loss = fit(x[:, :2]).log_density(new[:, :2]) - np.log(100) - fit(x, (100,)).log_density(new)
    assert loss.mean() < 0.15


@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_gives_finite_scores_on_any_number_of_threads(seed):
    rng = np.random.default_rng(seed)
    n, d, levels = [2, 3, 12, 40][seed % 4], [0, 1, 70][seed % 3], (2,) * int(rng.integers(seed % 3 == 0, 3))
    whole = np.hstack([rng.normal(size=(n, d)), rng.integers(2, size=(n, len(levels)))])
    x = rng.permutation(np.vstack([whole[:2], holed(whole[2:], rng, 0.6)]))
    scores = fit(x, levels).log_density(whole)
    assert np.isfinite(scores).all() and np.allclose(scores, fit(x, levels, n_jobs=2).log_density(whole))


def test_known_classes_keep_their_own_means_and_tables():
    rng, ones = np.random.default_rng(0), np.ones(800)
    classes = rng.integers(2, size=800)
    x = holed(np.column_stack([4 * classes[:, None] + rng.normal(size=(800, 2)), classes]), rng)
    plan, warp = Plan.for_table(800, 3, 1), fit_warps(x[:, :2], ones)[0]
    view = View(0, warp, x, ones, plan, classes, (2,))
    for label, members in enumerate(fit_level([view], [1, 1], plan, ones, 0, 1)[0]):
        assert np.allclose(warp.inverse(members[0].means[0]), 4 * label, atol=0.25)
        assert np.exp(members[0].tables[0][0, 0, label]) > 0.98
