"""Input past a limit of docs/limits.md is refused before the memory for it is asked for."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource
import numpy as np
import pandas as pd
import bayesdensity as bd

rng = np.random.default_rng(0)
wide = lambda columns: rng.normal(size=(12, columns))
bd.WishartCovariance().fit(wide(3))  # BLAS reserves its buffers.
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

labels = pd.DataFrame({"kind": [f"kind {i}" for i in range(2001)] * 5})
tall = rng.normal(size=(3003, 2))
for limit, call in [
    ("2,000", lambda: bd.BayesDensity().fit(wide(2001))),
    ("2,000", lambda: bd.BayesClassifier().fit(wide(2001), np.arange(12) % 2)),
    ("1,000", lambda: bd.BayesClassifier().fit(tall, np.arange(3003) // 3)),
    ("1,000", lambda: bd.DensityClassifier().fit(tall, np.arange(3003) // 3)),
    ("200", lambda: bd.BayesDensity().fit(labels)),
    ("2,000", lambda: bd.BayesDensity(categorical=["kind"]).fit(labels)),
    ("5,000", lambda: bd.WishartCovariance().fit(wide(5001))),
    ("3,000", lambda: bd.GraphicalCovariance().fit(wide(3001))),
    ("20,000,000", lambda: bd.GraphicalCovariance(bd.DecomposableGraph.complete(6325)).fit(wide(6325))),
    ("20,000", lambda: bd.covariance.star_mle(wide(20_001), hub=[0])),
    ("200,000", lambda: bd.HermiteDensity().fit(wide(45))),
    ("2,500", lambda: bd.LogHermiteDensity().fit(wide(14))),
    ("50,000,000", lambda: bd.WishartCovariance().fit(wide(100)).sample_covariances(5001)),
]:
    try:
        call()
    except ValueError as error:
        assert limit in str(error), error
    else:
        raise AssertionError(f"Input past the limit of {limit} was accepted.")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_larger_input_is_refused_under_a_memory_cap():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120, check=False)
    assert run.returncode == 0, run.stderr
