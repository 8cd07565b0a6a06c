from itertools import product

import networkx as nx
import numpy as np
import pytest

from repro.metrics.graphs import vun
from repro.metrics.isomorphism import first_isomorphic


def shuffled(graph, seed=0):
    nodes = list(graph.nodes(data=True))
    copy = nx.Graph()
    copy.add_nodes_from(nodes[k] for k in np.random.default_rng(seed).permutation(len(nodes)))
    copy.add_edges_from(graph.edges(data=True))
    return copy


def cycles(*lengths):
    return nx.disjoint_union_all(map(nx.cycle_graph, lengths))


def hub(*parts):
    graph = nx.disjoint_union_all(parts)
    graph.add_edges_from(("hub", node) for node in list(graph))
    return graph


def torus(steps):
    cells = product(range(4), repeat=2)
    return nx.Graph(((x, y), ((x + a) % 4, (y + b) % 4)) for x, y in cells for a, b in steps)


# Strongly regular with the same parameters, so that no count of neighbours tells them apart.
ROOK, SHRIKHANDE = torus([(0, 1), (0, 2), (1, 0), (2, 0)]), torus([(0, 1), (1, 0), (1, 1)])


def test_every_graph_of_up_to_seven_nodes_is_its_own_class():
    atlas = nx.graph_atlas_g()
    assert first_isomorphic(atlas + [shuffled(graph, k) for k, graph in enumerate(atlas)]) == [*range(len(atlas))] * 2


@pytest.mark.parametrize(("degree", "n", "labels"), [(2, 12, 0), (3, 10, 0), (4, 8, 0), (2, 4, 2), (1, 6, 2)])
def test_regular_and_labelled_graphs_agree_with_networkx(degree, n, labels):
    rng = np.random.default_rng(0)
    graphs = [shuffled(nx.random_regular_graph(degree, n, seed), seed) for seed in range(40)]
    for graph in graphs if labels else []:
        for attributes in [*graph.nodes.values(), *graph.edges.values()]:
            attributes["label"] = rng.integers(labels)
    expected = [
        next(k for k, h in enumerate(graphs) if nx.is_isomorphic(g, h, dict.__eq__, dict.__eq__)) for g in graphs
    ]
    assert first_isomorphic(graphs) == expected


@pytest.mark.parametrize(
    ("graph", "rival"),
    [
        (ROOK, SHRIKHANDE),
        (hub(ROOK, ROOK, ROOK, SHRIKHANDE), hub(ROOK, ROOK, SHRIKHANDE, SHRIKHANDE)),
        (hub(*[nx.star_graph(3)] * 40, cycles(6)), hub(*[nx.star_graph(3)] * 40, cycles(3, 3))),
        (nx.complement(cycles(*[3] * 30, 6)), nx.complement(cycles(*[3] * 32))),
        (nx.balanced_tree(3, 5), nx.balanced_tree(2, 7)),
        (nx.hypercube_graph(6), nx.circulant_graph(64, [1, 2, 3])),
    ],
)
def test_symmetry_does_not_blow_up_the_search(graph, rival):
    assert first_isomorphic([graph, rival, shuffled(graph), shuffled(rival)]) == [0, 1, 0, 1]


def test_novelty_tells_apart_the_categories_that_the_samples_have():
    def path(*colours):
        graph = nx.path_graph(3)
        nx.set_node_attributes(graph, dict(enumerate(colours)), "colour")
        return graph

    train = [path("red", "red", "blue")]
    assert vun([path("blue", "red", "red"), path("red", "blue", "red")], train, None) == {"unique": 1, "novel": 0.5}
    assert vun([path()], train, None)["novel"] == 0
