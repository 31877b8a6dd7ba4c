"""The search and the chain over decomposable graphs, against scoring every graph."""

from functools import cache
from itertools import combinations, compress, product

import networkx as nx
import numpy as np
import pytest
from scipy.special import comb, softmax

from bayesdensity.covariance.chain import edge_probabilities
from bayesdensity.covariance.moves import EdgeSet, allowed_cover
from bayesdensity.covariance.search import best_scale, search_graph
from bayesdensity.graphs.decomposable import DecomposableGraph
from bayesdensity.wishart.shrinkage import log_evidence

SQUARE = [(0, 1), (1, 2), (2, 3), (0, 3)]


def simulated_scatter(p, n, seed, strength=0.4):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n, p)) @ (np.eye(p) + strength * rng.normal(size=(p, p)))
    rows /= rows.std(axis=0)
    return rows.T @ rows


def eliminate(p, edges):
    """Each vertex with its neighbours as it is removed, or None if the graph is not chordal."""
    edges, left, families = set(edges), list(range(p)), []
    while left:
        for v in left:
            around = tuple(u for u in left if (u, v) in edges or (v, u) in edges)
            if edges.issuperset(combinations(around, 2)):
                break
        else:
            return None
        left.remove(v)
        families.append((v, around))
    return families


@cache
def chordal_graphs(p):
    pairs = list(combinations(range(p), 2))
    graphs = (frozenset(compress(pairs, present)) for present in product([0, 1], repeat=len(pairs)))
    return {edges: families for edges in graphs if (families := eliminate(p, edges))}


def scorer(scatter, n, scale):
    total = comb(len(scatter), 2)

    @cache
    def h(block):
        size = len(block)
        return log_evidence(scatter[np.ix_(block, block)], n, scale * np.eye(size), 2 + size) if block else 0

    def score(families):
        count = sum(len(around) for _, around in families)
        return sum(h((v, *around)) - h(around) for v, around in families) - np.log(comb(total, min(count, total // 2)))

    return score


@pytest.mark.parametrize(
    ("p", "required", "forbidden"), [(5, [], []), (6, [], []), (6, [(0, 5)], [(1, 2), (3, 4)]), (5, SQUARE, [])]
)
def test_the_chain_agrees_with_enumeration(p, required, forbidden):
    scatter, limits = simulated_scatter(p, 20, seed=p), {"required": required, "forbidden": forbidden}
    result = edge_probabilities(scatter, 20, search_graph(scatter, 20, **limits), chains=8, steps=15_000, **limits)
    assert len(chordal_graphs(p)) == {5: 822, 6: 18_154}[p]
    graphs = [edges for edges in chordal_graphs(p) if edges.issuperset(required) and edges.isdisjoint(forbidden)]
    score = scorer(scatter, 20, result.scale)
    weights = softmax([score(chordal_graphs(p)[edges]) for edges in graphs])
    for pair in combinations(range(p), 2):
        exact = weights @ [pair in edges for edges in graphs]
        assert abs(result.probabilities[pair] - exact) < 4.5 * result.standard_errors[pair] + 1e-3
    assert result.converged and result.standard_errors.max() < 0.02
    assert all(result.probabilities[pair] == 1 for pair in required)
    assert all(result.probabilities[pair] == 0 for pair in forbidden)


def test_short_chains_are_reported():
    scatter = simulated_scatter(30, 100, seed=0)
    assert not edge_probabilities(scatter, 100, search_graph(scatter, 100), steps=1000).converged


@pytest.mark.parametrize("seed", range(5))
def test_no_single_edge_improves_the_graph_found(seed):
    scatter = simulated_scatter(10, 40, seed)
    graph = search_graph(scatter, 40)
    score, edges = scorer(scatter, 40, best_scale(scatter, 40, graph)), set(map(tuple, graph.edges.tolist()))
    rivals = [eliminate(10, edges ^ {pair}) for pair in combinations(range(10), 2)]
    assert max(score(rival) for rival in rivals if rival) < score(eliminate(10, edges)) + 0.05


def test_unrelated_columns_get_almost_no_edges():
    assert len(search_graph(simulated_scatter(100, 50, seed=0, strength=0), 50).edges) <= 2


def test_a_cover_is_found_exactly_when_one_exists():
    rng, pairs, outcomes = np.random.default_rng(0), list(combinations(range(6), 2)), set()
    for kinds in rng.choice(3, size=(150, 15), p=[0.45, 0.35, 0.2]):
        required, forbidden = (set(compress(pairs, kinds == kind)) for kind in (0, 1))
        exists = any(edges >= required and edges.isdisjoint(forbidden) for edges in chordal_graphs(6))
        outcomes.add(exists)
        if exists:
            cover = set(allowed_cover(EdgeSet(6, required), EdgeSet(6, forbidden)).pairs())
            assert cover >= required and cover.isdisjoint(forbidden) and nx.is_chordal(nx.Graph(list(cover)))
        else:
            with pytest.raises(ValueError, match="Allow a chord"):
                allowed_cover(EdgeSet(6, required), EdgeSet(6, forbidden))
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("required", "forbidden", "message"),
    [([(0, 1)], [(1, 0)], "both required and forbidden"), ([(0, 4)], [], "from 0 to 3"), ([], [(1, 1)], "different")],
)
def test_impossible_edges_are_refused(required, forbidden, message):
    with pytest.raises(ValueError, match=message):
        search_graph(np.eye(4), 5, required, forbidden)


def test_one_column_and_copied_columns():
    alone = edge_probabilities(np.array([[9.0]]), 9, search_graph(np.array([[9.0]]), 9))
    assert alone.probabilities.tolist() == [[0]] and alone.converged
    copied = simulated_scatter(4, 1000, seed=0)[np.ix_([0, 1, 2, 3, 0], [0, 1, 2, 3, 0])]
    assert search_graph(copied, 1000).adjacency[0, 4]


def test_the_start_must_obey_the_constraints():
    with pytest.raises(ValueError, match="starting graph must"):
        edge_probabilities(np.eye(3), 5, DecomposableGraph.complete(3), forbidden=[(0, 1)])
