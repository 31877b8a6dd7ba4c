"""Decomposable graphs against networkx, and partial matrices against dense algebra."""

import pickle
import tracemalloc
from itertools import combinations, pairwise, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bayesdensity import DecomposableGraph
from bayesdensity.graphs import NotDecomposable, PartialMatrix


def random_graph(seed):
    rng = np.random.default_rng(seed)
    return nx.gnp_random_graph(int(rng.integers(1, 15)), rng.uniform(0.05, 0.7), seed=seed)


def pairs(edges):
    return sorted(sorted(edge) for edge in edges)


def is_perfect(cliques):
    sets = list(map(set, cliques))
    return all(any(sets[j] & set().union(*sets[:j]) <= host for host in sets[:j]) for j in range(1, len(sets)))


def test_the_search_gives_the_cliques_or_a_chordless_cycle():
    refused = 0
    for seed in range(200):
        peer = random_graph(seed)
        if nx.is_chordal(peer):
            graph = DecomposableGraph.from_networkx(peer)
            assert pairs(graph.cliques) == pairs(nx.find_cliques(peer)) and is_perfect(graph.cliques)
            assert graph.edges.tolist() == pairs(peer.edges)
            assert graph == DecomposableGraph.from_edges(len(peer), [edge[::-1] for edge in [*peer.edges][::-1]] * 2)
            assert graph == DecomposableGraph.from_adjacency(graph.adjacency + np.eye(graph.p))
            assert graph == DecomposableGraph.from_adjacency(sparse.csr_array(graph.adjacency))
        else:
            refused += 1
            with pytest.raises(NotDecomposable) as caught:
                DecomposableGraph.from_networkx(peer)
            cycle = pickle.loads(pickle.dumps(caught.value)).cycle
            assert len(cycle) >= 4 and pairs(peer.subgraph(cycle).edges) == pairs(pairwise([*cycle, cycle[0]]))
    assert 50 < refused < 150


def test_a_cover_is_chordal_and_needs_every_chord():
    for seed in range(50):
        peer = random_graph(seed)
        cover = DecomposableGraph.chordal_cover(len(peer), peer.edges).to_networkx()
        assert nx.is_chordal(cover) and all(cover.has_edge(*edge) for edge in peer.edges)
        for chord in nx.difference(cover, peer).edges:
            assert not nx.is_chordal(nx.restricted_view(cover, [], [chord]).copy())


def test_an_order_of_cliques_is_kept_exactly_when_it_is_perfect():
    for order in permutations([(0, 1, 2), (1, 2, 3), (3, 4), (2, 3, 5), (6,)]):
        if is_perfect(order):
            assert DecomposableGraph.from_cliques(order).cliques == order
        else:
            with pytest.raises(ValueError, match="perfect order"):
                DecomposableGraph.from_cliques(order)
    assert DecomposableGraph.from_cliques([(2, 1)], p=4).cliques == ((1, 2), (0,), (3,))


def test_bands_equal_the_search_on_their_edges():
    for p, first, second, cut in product([1, 7], [0, 1, 3, 9], [0, 2, 3, 9], [0, 1, 4, 6, 8]):
        edges = [(i, j) for i, j in combinations(range(p), 2) if j - i <= (first if j < cut else second)]
        assert DecomposableGraph.differential_band(p, first, second, cut) == DecomposableGraph.from_edges(p, edges)
    assert DecomposableGraph.complete(3).layers == (((0, 1, 2), ()),)
    assert DecomposableGraph.band(2, 0).layers == (((0,), ()), ((1,), ()))


def test_names_follow_their_vertices():
    graph = DecomposableGraph.from_edges(["a", "b", "c", "d"], [("a", "b"), ("b", "c")])
    moved = graph.aligned(["d", "c", "a", "b"])
    assert moved.cliques == ((2, 3), (1, 3), (0,)) and moved.names == ("d", "c", "a", "b")
    frame = pd.DataFrame(graph.adjacency, index=graph.names, columns=graph.names)
    for same in (
        pickle.loads(pickle.dumps(graph)),
        DecomposableGraph.from_adjacency(frame),
        DecomposableGraph.from_adjacency(frame.iloc[::-1]),
        DecomposableGraph.from_networkx(graph.to_networkx()),
        DecomposableGraph.from_cliques([{"b", "a"}, ["b", "c"], ["d"]]),
        DecomposableGraph.from_cliques([(0, 1), (1, 2)], names=graph.names),
    ):
        assert (same, hash(same), same.names) == (graph, hash(graph), graph.names)
    assert DecomposableGraph.from_edges([2, 0, 1], [(2, 0)]).edges.tolist() == [[0, 1]]


CHAIN = DecomposableGraph.band(3, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DecomposableGraph.from_edges(3, [(0, -1)]), "no vertex -1"),
        (lambda: DecomposableGraph.from_edges(3, [(0, 1.5)]), "integer positions"),
        (lambda: DecomposableGraph.from_edges(3, [(0, 1, 2)]), "pair"),
        (lambda: DecomposableGraph.from_edges(["a", "b"], [("a", "z")]), "'z' is not among"),
        (lambda: DecomposableGraph.from_edges(["a", "a"], []), "repeated"),
        (lambda: DecomposableGraph.from_edges(0, []), "at least 1"),
        (lambda: DecomposableGraph.from_cliques([(0, 1), (0, 1, 2)]), "inside another"),
        (lambda: DecomposableGraph.from_cliques([(0, 1, 2), (0, 1)]), "inside another"),
        (lambda: DecomposableGraph.from_cliques(["age", "pay"]), "list of vertices"),
        (lambda: DecomposableGraph.from_adjacency([[0, 1], [0, 0]]), "symmetric"),
        (lambda: DecomposableGraph.from_adjacency([[0, np.nan], [np.nan, 0]]), "missing"),
        (lambda: DecomposableGraph.from_networkx(nx.DiGraph([(0, 1)])), "undirected"),
        (lambda: DecomposableGraph.band(5, -1), "width"),
        (lambda: CHAIN.with_names(["a", "b", "c"]).aligned(["a", "b", "z"]), r"\['c'\].*\['z'\]"),
        (lambda: PartialMatrix.from_dense(CHAIN, np.tri(3)), "symmetric"),
        (lambda: PartialMatrix.from_dense(CHAIN, np.eye(4)), "3 vertices"),
        (lambda: PartialMatrix.from_rows(CHAIN, [[1, np.nan, 2]]), "finite"),
        (lambda: PartialMatrix.from_diagonal(CHAIN, 1).blocks([[0]], [[2]]), "not joined"),
        (lambda: PartialMatrix.from_dense(CHAIN, [[1, 0, 0], [0, 1, 2], [0, 2, 1]]).completion(), "positive definite"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("seed", range(25))
def test_partial_matrices_agree_with_dense_algebra(seed):
    peer = random_graph(seed)
    graph = DecomposableGraph.chordal_cover(len(peer), peer.edges)
    rows = np.random.default_rng(seed).normal(size=(max(map(len, graph.cliques)) + 3, graph.p))
    known, scatter = graph.adjacency | np.eye(graph.p, dtype=bool), rows.T @ rows
    x = PartialMatrix.from_rows(graph, rows)
    full, precision = x.completion(), x.inverse().toarray()
    assert np.allclose(x.to_dense(), scatter * known) and np.allclose(full[known], scatter[known])
    assert np.allclose(full @ precision, np.eye(graph.p)) and not precision[~known].any()
    assert np.isclose(x.log_determinant(), np.linalg.slogdet(full)[1])
    assert np.allclose(PartialMatrix.from_dense(graph, np.where(known, scatter, np.nan)).values, x.values)
    assert np.allclose(PartialMatrix.from_regressions(graph, x.regressions()).values, x.values)
    total = np.float64(2) * x + PartialMatrix.from_diagonal(graph, 3)
    assert np.allclose(total.to_dense(), 2 * scatter * known + 3 * np.eye(graph.p))


def test_a_long_band_needs_no_dense_matrix():
    p, rho = 20_000, 0.6
    graph = DecomposableGraph.band(p, 8)
    assert len(graph.layer_groups) > 2  # Two shapes of layer, so a batch has been split.
    tracemalloc.start()
    x = PartialMatrix(graph, rho ** (graph.entries % p - graph.entries // p))
    precision, peak = x.inverse(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < p * p / 2  # Bytes: half of even a boolean matrix.
    assert np.allclose(precision.diagonal(1), -rho / (1 - rho**2)) and np.allclose(precision.diagonal(2), 0)
    assert np.isclose(x.log_determinant(), (p - 1) * np.log(1 - rho**2))
