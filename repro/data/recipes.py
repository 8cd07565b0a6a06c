"""Random graphs drawn by the benchmarks' published recipes, with nodes 0..n-1."""

from collections.abc import Callable
from itertools import combinations

import networkx as nx
import numpy as np

NODES = 64  # of a Planar or Tree graph
BLOCKS = range(2, 6)
BLOCK_SIZES = range(20, 41)
P_INSIDE, P_BETWEEN = 0.3, 0.005
_PAPERS = 900  # in the citation network


def planar(rng: np.random.Generator) -> nx.Graph:
    """The Delaunay triangulation of uniform points in the unit square."""
    from scipy.spatial import Delaunay  # slow to import, and only this recipe needs it

    triangles = Delaunay(rng.random((NODES, 2))).simplices.tolist()
    graph = nx.empty_graph(NODES)
    graph.add_edges_from(edge for triangle in triangles for edge in combinations(triangle, 2))
    return graph


def sbm(rng: np.random.Generator) -> nx.Graph:
    """A stochastic block model, whose number of blocks and block sizes are uniform."""
    sizes = rng.choice(BLOCK_SIZES, rng.choice(BLOCKS))
    block = np.repeat(np.arange(len(sizes)), sizes)
    p = np.where(block[:, None] == block, P_INSIDE, P_BETWEEN)
    graph = nx.empty_graph(len(block))
    graph.add_edges_from(np.argwhere(np.triu(rng.random(p.shape) < p, 1)).tolist())
    return graph


def tree(rng: np.random.Generator) -> nx.Graph:
    """A uniform labelled tree, from a uniform Prüfer sequence."""
    return nx.from_prufer_sequence(rng.integers(NODES, size=NODES - 2).tolist())


def citations(rng: np.random.Generator) -> nx.Graph:
    """A toy citation network: each paper cites an earlier one, and some of that one's neighbours.

    Copying neighbours gives the hubs and triangles of a real network, with about Citeseer's mean degree.
    """
    graph = nx.empty_graph(1)
    for paper in range(1, _PAPERS):
        cited = int(rng.integers(paper))
        copied = rng.permutation(list(graph[cited]))[: rng.poisson(0.9)].tolist()
        graph.add_edges_from((paper, other) for other in [cited, *copied])
    return graph


RECIPES: dict[str, Callable[[np.random.Generator], nx.Graph]] = {"planar": planar, "sbm": sbm, "tree": tree}
