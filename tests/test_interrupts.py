"""Ctrl-C stops a fit and leaves the estimator as it was, and threads leave BLAS as it was."""

import _thread
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import bayesdensity as bd
from bayesdensity.parallel import one_blas_thread, thread_map


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_fits_restore_the_blas_limit():
    first, second = one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        with ThreadPoolExecutor(1) as setter:  # While the thread that set a limit lives, no other may change it.
            original = setter.submit(threadpool_limits, 2, "blas").result()
        try:
            one.submit(first.__enter__).result()
            other.submit(second.__enter__).result()
            assert blas_threads() == {1}
            one.submit(first.__exit__, None, None, None).result()
            assert other.submit(thread_map, lambda _: blas_threads(), range(3), 2).result() == [{1}] * 3
            other.submit(second.__exit__, None, None, None).result()
            assert blas_threads() == {2}
        finally:
            with original:
                pass


def interrupt(model, table, step, press, on_thread):
    """Press Ctrl-C in the fit's first call of `step`. On a thread, that call lasts until the fit has ended."""
    small, ended, calls, threads = np.random.default_rng(1).normal(size=(60, 3)), threading.Event(), [], set()
    answer = getattr(model, "score_samples", None) or getattr(model, "predict_proba", None) or model.transform
    labels = np.arange(len(table)) % 2
    expected = (model.fit(small, labels[:60]), answer(small))[1]
    first = threading.Lock()

    def watch(frame, event, _):
        if event != "call" or frame.f_code.co_name != step:
            return
        calls.append(ended.is_set())
        threads.add(threading.current_thread())
        if first.acquire(blocking=False):
            press()
        if on_thread and not ended.wait(20):
            calls.append("The fit waited for its threads.")

    (threading.setprofile if on_thread else sys.setprofile)(watch)
    with pytest.raises(KeyboardInterrupt):
        model.fit(table, labels)
    ended.set()
    sys.setprofile(None)
    threading.setprofile(None)
    for thread in threading.enumerate():  # Also lists a thread that Ctrl-C caught starting, which cannot be joined.
        if thread.name.startswith("bayesdensity") and thread.is_alive():
            thread.join()
    assert 1 <= len(calls) <= 2 * len(threads) and set(calls) <= {False, True}, (model, calls)
    assert blas_threads() == {2}
    np.testing.assert_array_equal(answer(small), expected)
    model.fit(small, labels[:60])
    np.testing.assert_allclose(answer(small), expected, rtol=1e-6)


def interrupt_every_estimator():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    rng = np.random.default_rng(0)
    tall, wide = rng.lognormal(size=(600, 3)), rng.normal(size=(1100, 1000))

    def send():
        os.kill(os.getpid(), signal.SIGINT)

    with threadpool_limits(2, "blas"):
        interrupt(bd.BayesDensity(effort=0.3, n_jobs=2), tall, "_lift", send, True)
        interrupt(bd.BayesClassifier(effort=0.3, n_jobs=2), tall, "_lift", _thread.interrupt_main, True)
        interrupt(bd.GraphicalCovariance(n_jobs=2), wide[:60, :210], "_offers", send, True)
        interrupt(bd.WishartCovariance(), wide, "_whiten", send, True)
        interrupt(bd.KarhunenLoeve(), wide, "qr", _thread.interrupt_main, True)
        for model in bd.HermiteDensity(2), bd.LogHermiteDensity(2), bd.DensityClassifier(bd.HermiteDensity(2)):
            interrupt(model, tall, "record_columns", send, False)


def test_ctrl_c_stops_the_work_and_leaves_the_earlier_fit():
    script = "from tests.test_interrupts import *; interrupt_every_estimator()"
    result = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent.parent, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
