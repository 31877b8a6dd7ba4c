"""How well and how fast the edges of a simulated sparse graph are found, beside the graphical lasso and BDgraph."""

import subprocess
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.covariance import GraphicalLassoCV

import bayesdensity as bd
from bayesdensity.parallel import one_blas_thread
from tests.benchmarks.measure import recorded_figures

TABLES = ["chain", "chordal", "random"]
SEEDS = 10
BDGRAPH = """
paths <- commandArgs(TRUE); rows <- scale(as.matrix(read.table(paths[1])), scale = FALSE); set.seed(0)
seconds <- system.time(fit <- BDgraph::bdgraph(rows, cores = 1, verbose = FALSE))
write(BDgraph::select(fit), paths[2]); cat(seconds[["user.self"]] + seconds[["sys.self"]])
"""


def random_edges(kind, p, generator):
    """A path; each vertex joined to one or two of an earlier clique; or three neighbours each on average."""
    if kind == "chain":
        return np.eye(p, k=1, dtype=bool)
    if kind == "random":
        return np.triu(generator.random((p, p)) < 3 / (p - 1), 1)
    edges, cliques = np.zeros((p, p), dtype=bool), [[0]]
    for vertex in range(1, p):
        parents = generator.permutation(cliques[generator.integers(vertex)])[: generator.integers(1, 3)]
        edges[parents, vertex] = True
        cliques.append([*parents, vertex])
    return edges


def simulate(kind, seed):
    """Standardised normal rows, and the upper triangle of their graph."""
    generator = np.random.default_rng(seed)
    p, n = (50, 30) if kind == "chain" else (100, 100)
    edges = random_edges(kind, p, generator)
    weights = edges * generator.uniform(0.5, 1, (p, p)) * generator.choice([-1, 1], (p, p))
    weights += weights.T
    precision = weights + np.diag(abs(weights).sum(axis=1) + 0.1)
    rows = np.linalg.solve(np.linalg.cholesky(precision).T, generator.normal(size=(p, n))).T
    return (rows - rows.mean(axis=0)) / rows.std(axis=0), edges


def f1(found, edges):
    found = np.triu(found, 1) != 0
    return 2 * (found & edges).sum() / (found.sum() + edges.sum())


def timed(find):
    def adjacency_and_seconds(rows):
        started = process_time()
        with one_blas_thread():
            return find(rows), process_time() - started

    return adjacency_and_seconds


ours = timed(lambda rows: bd.GraphicalCovariance(n_jobs=1).fit(rows).graph_.adjacency)
lasso = timed(lambda rows: GraphicalLassoCV().fit(rows).precision_)


def bdgraph(rows):
    with tempfile.TemporaryDirectory() as folder:
        source, answer = Path(folder, "rows"), Path(folder, "graph")
        np.savetxt(source, rows)
        seconds = float(subprocess.check_output(["Rscript", "-e", BDGRAPH, source, answer], text=True).split()[-1])
        return np.array(answer.read_text().split(), dtype=float).reshape(rows.shape[1], -1).T, seconds


def figures(method, kind, seeds):
    """The F1 and the processor time for each seed."""
    results = []
    for seed in range(seeds):
        rows, edges = simulate(kind, seed)
        found, seconds = method(rows)
        results.append((f1(found, edges), seconds))
    return np.array(results)


def run(options):
    met = True
    for kind in options.tables:
        mine, peers = figures(ours, kind, SEEDS), recorded_figures("edges", kind)
        if options.peers:
            peers = {"GraphicalLassoCV": figures(lasso, kind, SEEDS), "BDgraph": figures(bdgraph, kind, SEEDS)}
        print(f"{kind:8} ours, {SEEDS} seeds: F1 {mine[:, 0].mean():.3f}, least {mine[:, 0].min():.3f}")
        for name, results in peers.items():
            (score, seconds), (peer_score, peer_seconds) = mine[: len(results)].mean(axis=0), np.mean(results, axis=0)
            print(f"  {len(results)} seeds: ours {score:.3f} in {seconds:.2f} s", end="; ")
            print(f"{name} {peer_score:.3f} in {peer_seconds:.1f} s", flush=True)
            met &= score >= peer_score and 10 * seconds <= peer_seconds if name == "BDgraph" else score > peer_score
    return met
