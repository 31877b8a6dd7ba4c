"""A cluster gives the results of one process, also when it loses a worker."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing import forkserver

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, Nanny, Scheduler, SpecCluster, WorkerPlugin
from joblib import parallel_config
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import bayesdensity as bd
from bayesdensity.parallel import worker_map

BAND = bd.DecomposableGraph.band(5, 1)
ROWS = np.random.default_rng(0).normal(size=(200, 5)).cumsum(axis=1) + np.array([0, 1e6, 0, 0, 0])
FRAME = pd.DataFrame(ROWS, columns=list("abcde"))
CUTS = [(0, 0), (0, 1), (1, 90), (90, 90), (90, 150), (150, 200)]
FROM_STATISTICS = [
    bd.WishartCovariance(),
    bd.WishartCovariance(3, assume_centered=True),
    bd.GraphicalCovariance(BAND),
    bd.GraphicalCovariance([BAND, bd.DecomposableGraph.band(5, 2)]),
    bd.GraphicalCovariance("band"),
    bd.GraphicalCovariance(delta=3),
]


def partitioned(frame):
    return dd.from_delayed([dask.delayed(frame[a:b]) for a, b in CUTS], meta=frame[:0], verify_meta=False)


def assert_same_fit(found, expected, rows):
    assert found.n_samples_seen_ == expected.n_samples_seen_ and found.schema_ == expected.schema_
    np.testing.assert_allclose(found.covariance_, expected.covariance_, rtol=1e-6)
    np.testing.assert_allclose(found.score_samples(rows), expected.score_samples(rows), rtol=1e-6)


@pytest.mark.parametrize("model", FROM_STATISTICS)
def test_partitions_give_the_fit_of_the_whole_table(model):
    assert_same_fit(clone(model).fit(partitioned(FRAME)), clone(model).fit(FRAME), FRAME)
    blocks = da.from_array(ROWS, chunks=((0, 1, 120, 0, 79), (2, 3)))
    assert_same_fit(clone(model).fit(blocks), clone(model).fit(ROWS), ROWS)
    kept = blocks[blocks[:, 0] > 0]  # Dask does not know how many rows these are.
    assert_same_fit(clone(model).fit(kept), clone(model).fit(ROWS[ROWS[:, 0] > 0]), ROWS)


@pytest.mark.parametrize("model", FROM_STATISTICS[:3:2])
def test_partial_fit_adds_a_dask_table(model):
    found = clone(model).fit(FRAME[:50]).partial_fit(dd.from_pandas(FRAME[50:], npartitions=3))
    assert_same_fit(found, clone(model).fit(FRAME), FRAME)
    with pytest.raises(ValueError, match="same order"):
        found.partial_fit(partitioned(FRAME[list("bacde")]))


@pytest.mark.parametrize(
    ("cell", "cause"), [(np.nan, "missing"), (np.inf, "infinite"), (1e200, "1e60"), (-999.0, "code"), ("?", "text")]
)
def test_a_bad_cell_is_named_with_its_partition(cell, cause):
    frame = FRAME.astype({"c": type(cell) if cell != "?" else object})
    frame.loc[100, "c"] = cell
    with (
        dask.config.set({"dataframe.convert-string": False}),
        pytest.raises(ValueError, match=f"partition 4.*'c'.*{cause}"),
    ):
        (model := bd.WishartCovariance()).fit(partitioned(frame))
    assert not hasattr(model, "covariance_")


def test_an_identifier_is_refused():
    with pytest.raises(ValueError, match=r"'id'.*identifier"):
        bd.WishartCovariance().fit(partitioned(FRAME.assign(id=range(200))))


def test_only_a_whole_table_can_be_empty_or_too_small():
    with pytest.raises(ValueError, match="empty"):
        bd.WishartCovariance().fit(partitioned(FRAME[:0]))
    with pytest.raises(ValueError, match="1e-60"):
        bd.WishartCovariance().fit(partitioned(FRAME * 1e-80))
    frame = pd.concat([FRAME[:1] * 1e-80, FRAME[1:]]).drop(columns="b")
    assert_same_fit(bd.WishartCovariance().fit(partitioned(frame)), bd.WishartCovariance().fit(frame), frame)


@pytest.mark.parametrize("table", [da.from_array(ROWS), partitioned(FRAME)], ids=["array", "frame"])
def test_what_needs_the_rows_says_so_and_computes_nothing(table):
    models = [bd.BayesDensity(), bd.BayesClassifier(), bd.HermiteDensity(), bd.LogHermiteDensity(), bd.KarhunenLoeve()]
    models += [bd.DensityClassifier(bd.HermiteDensity()), bd.GraphicalCovariance()]
    models += [bd.GraphicalCovariance("band", criterion="forecast")]
    calls = [partial(model.fit, y=np.arange(200) % 2) for model in models]
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("The table was computed.")):
        for call in [*calls, bd.WishartCovariance().fit(FRAME).score_samples]:
            with pytest.raises((TypeError, ValueError), match=r"in memory.*Dask"):
                call(table)


@pytest.fixture
def client(tmp_path):
    forkserver.set_forkserver_preload(["bayesdensity", "dask.dataframe", "distributed"])  # Import once for all workers.
    forkserver.ensure_running()
    # Even with no dashboard, each node serves a health page, by default on every interface.
    place = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    worker = {"cls": Nanny, "options": place | {"nthreads": 1, "local_directory": str(tmp_path)}}
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}),
        SpecCluster({0: worker, 1: worker}, {"cls": Scheduler, "options": place}) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_on_a_cluster_that_loses_workers(client, tmp_path):
    class Crash(WorkerPlugin):
        """Ends the first worker to finish a task with `word` in its name, before the result can leave."""

        def __init__(self, word):
            self.word = word

        def transition(self, key, start, finish, **_):
            if finish == "memory" and self.word in str(key) and not (tmp_path / self.word).exists():
                try:
                    (tmp_path / self.word).touch(exist_ok=False)
                except FileExistsError:
                    return
                os._exit(1)

    def allow_two_threads():
        with ThreadPoolExecutor(1) as pool:  # While the thread that set a limit lives, no other may change it.
            pool.submit(threadpool_limits, 2)

    def blas_threads(_):
        return os.getpid(), {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    holed = FRAME[list("acd")].mask(np.random.default_rng(1).random((200, 3)) < 0.1).assign(kind=list("xy") * 100)
    labels = ROWS[:, 4] > 0
    density, classifier = bd.BayesDensity(effort=0.05), bd.BayesClassifier(effort=0.05)

    client.register_plugin(Crash("_summarise"), name="statistics")
    for model in FROM_STATISTICS[:3:2]:
        assert_same_fit(clone(model).fit(partitioned(FRAME)), clone(model).fit(FRAME), FRAME)
    assert (tmp_path / "_summarise").exists()

    client.wait_for_workers(2, timeout=60)
    client.register_plugin(Crash("batch_of"), name="members")
    with parallel_config(backend="dask"):
        scores = clone(density).fit(holed).score_samples(holed)
        assert (tmp_path / "batch_of").exists()
        chances = clone(classifier).fit(holed, labels).predict_proba(holed)
        client.wait_for_workers(2, timeout=60)
        client.run(allow_two_threads)
        for process, threads in worker_map(blas_threads, range(2), -1):
            assert process != os.getpid()
            assert threads == {1}
    np.testing.assert_allclose(scores, density.fit(holed).score_samples(holed), rtol=1e-9)
    np.testing.assert_allclose(chances, classifier.fit(holed, labels).predict_proba(holed), rtol=1e-9)
