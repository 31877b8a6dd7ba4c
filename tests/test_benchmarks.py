"""The benchmarks' protocol, on simulated tables, with a normal density standing in for our estimator."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from tests.benchmarks import density_peers, measure, protocol
from tests.benchmarks.__main__ import main
from tests.benchmarks.tasks import density, speed


@pytest.fixture
def table():
    return np.random.default_rng(0).normal(size=(200, 2))


@pytest.fixture
def run(table, tmp_path, monkeypatch):
    """Run a task on the simulated table, with each of the stand-in's log densities raised by `bonus`."""
    pd.DataFrame(table).assign(label="text").to_csv(tmp_path / "wine_red.csv", index=False)

    def run_task(*arguments, bonus=0.0):
        def fit(train):
            return SimpleNamespace(score_samples=lambda rows: density_peers.normal(train, rows) + bonus)

        monkeypatch.setattr(measure, "fit_ours", fit)
        monkeypatch.setattr(speed, "fit_ours", fit)
        return main([*arguments, "--data", str(tmp_path), "--only", "wine_red"])

    return run_task


def test_jittered_folds_leave_nothing_for_a_spike(table):
    rounded = np.round(10 * table)
    flawed = np.column_stack([3 * rounded[:, 0], rounded, rounded[:, 1] > 0]).repeat(2, axis=0)
    folds = protocol.jittered_folds(flawed)
    assert len(folds) == 3
    for train, test in folds:
        rows = np.vstack([train, test])
        assert rows.shape == (len(np.unique(rounded, axis=0)), 2)
        assert np.unique(rows).size == rows.size
        np.testing.assert_allclose([train.mean(axis=0) + 1, train.std(axis=0)], 1)


def test_resolution_follows_the_crowded_values():
    assert protocol.resolution(np.r_[np.repeat([0, 0.25, 0.5], 20), 10, 20, 30, 40, 50]) == 0.25


def test_a_peer_is_forgiven_its_impossible_rows():
    assert measure.lenient_mean(np.array([-1, -3, -np.inf, np.nan, -1e308])) == pytest.approx(-13 / 5)


@pytest.mark.parametrize("name", density_peers.STANDARD_PEERS)
def test_peers_score_normal_rows_near_the_truth(name, table):
    train, test = 0.5 * table[:150], 0.5 * table[150:]  # Not unit scale, so that a lost Jacobian would cost 1.4 nats.
    scores = density_peers.STANDARD_PEERS[name](train, test)
    assert scores.mean() == pytest.approx(multivariate_normal([0, 0], 0.25).logpdf(test).mean(), abs=0.25)


def test_every_peer_has_a_record_on_every_table():
    for name in density.TABLES:
        assert measure.recorded_figures("density", name).keys() == density_peers.PEERS.keys()


@pytest.mark.parametrize("task", ["density", "published"])
def test_only_a_true_density_gets_a_figure(run, task):
    assert run(task) == 0  # Two simulated columns are far easier than the recorded table's eleven.
    with pytest.raises(SystemExit, match=r"integrates to 1\.1"):
        run(task, bonus=0.11)


def test_a_tie_with_a_peer_misses_the_target(run, monkeypatch, capsys):
    monkeypatch.setattr(density, "PEERS", {"normal": density_peers.normal, "mclust": lambda train, test: 1 / 0})
    assert run("density", "--peers") == 1
    output = capsys.readouterr().out
    assert "gain  +0.00  (normal)" in output and "recorded: -10.8857" in output


def test_speed_times_both_sides(run, monkeypatch, capsys):
    monkeypatch.setattr(speed, "mixture_search", lambda n_jobs: SimpleNamespace(fit=len))
    seconds = iter([0.1, 0.8, 0.1, 0.3, 0.5])
    monkeypatch.setattr(speed, "median_seconds", lambda job: (job(), next(seconds))[1])
    assert run("speed") == 1
    assert "fit 8.0x the mixture search, score 3.0x" in capsys.readouterr().out
