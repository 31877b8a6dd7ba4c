"""Posterior draws of a precision on a band, beside R's BDgraph. Times are CPU times, on one thread."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from bayesdensity.graphs.decomposable import DecomposableGraph
from bayesdensity.parallel import one_blas_thread
from bayesdensity.wishart import WishartPG

TABLES = []
COLUMNS, ROWS, DELTA, WIDTHS = 100, 60, 3, (1, 4, 10)
OUR_DRAWS, PEER_DRAWS, SPEED_UP_TARGET = 1000, 100, 20

PEER_SCRIPT = f"""
set.seed(0)
adjacency <- unname(as.matrix(read.table("adjacency.txt")))
scale <- unname(as.matrix(read.table("scale.txt")))
draw <- function(n) BDgraph::rgwish(n, adjacency, {DELTA + ROWS}, scale)
invisible(draw(1))
seconds <- system.time(draws <- draw({PEER_DRAWS}))
cat(sum(seconds[1:2]), apply(draws, 3, function(x) sum(diag(x))))
"""


def peer_draws(graph, scale):
    """The peer's seconds a draw, and the trace of each draw."""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "adjacency.txt"), graph.adjacency, fmt="%d")
        np.savetxt(Path(folder, "scale.txt"), scale)
        Path(folder, "draw.R").write_text(PEER_SCRIPT, encoding="utf-8")
        output = subprocess.check_output(["Rscript", "draw.R"], cwd=folder, env=one_thread, timeout=600, text=True)
    seconds, *traces = map(float, output.split())
    return seconds / PEER_DRAWS, np.array(traces)


def our_draws(graph, scale):
    """As `peer_draws`. The time includes building the distribution and filling the dense matrices."""
    with one_blas_thread():
        started = process_time()
        draws = WishartPG.from_deltas(graph, DELTA + ROWS, scale).rvs(OUR_DRAWS, random_state=0)
        return (process_time() - started) / OUR_DRAWS, draws.trace(axis1=1, axis2=2)


def run(options):
    lags = np.abs(np.subtract.outer(np.arange(COLUMNS), np.arange(COLUMNS)))
    rows = np.random.default_rng(0).multivariate_normal(np.zeros(COLUMNS), 0.5**lags, size=ROWS)
    scale, ratios = np.eye(COLUMNS) + rows.T @ rows, []
    for width in WIDTHS:
        graph = DecomposableGraph.band(COLUMNS, width)
        (ours, our_traces), (peer, peer_traces) = our_draws(graph, scale), peer_draws(graph, scale)
        ratios.append(peer / ours)
        print(
            f"width {width:2}  ours {1e3 * ours:6.3f} ms  rgwish {1e3 * peer:6.2f} ms  {ratios[-1]:5.0f}x  "
            f"mean trace {our_traces.mean():.1f} and {peer_traces.mean():.1f}",
            flush=True,
        )
    print(f"Least speed-up: {min(ratios):.0f}x (target {SPEED_UP_TARGET}x)")
    return min(ratios) >= SPEED_UP_TARGET
