"""The defaults on a user's own data: five minutes on each of four families that no setting was tuned on."""

from collections.abc import Callable
from itertools import pairwise
from math import isqrt
from random import Random

import networkx as nx

from repro import api, data, presets
from repro.experiments import store
from repro.experiments.studies import Result
from repro.jobs import Job
from repro.metrics.graphs import vun

GRAPHS, SAMPLES, MINUTES = 300, 50, 5
_COLOURS = ("red", "green", "blue")


def lobster(rng: Random) -> nx.Graph:
    while True:
        graph = nx.random_lobster_graph(rng.randint(5, 20), 0.7, 0.7, seed=rng.randrange(10**9))
        if 15 <= len(graph) <= 60:
            return graph


def is_lobster(graph: nx.Graph) -> bool:
    """A tree that is a path once its leaves have been taken off twice."""
    core = graph
    for _ in range(2):
        core = core.subgraph([node for node, degree in core.degree if degree > 1])
    return nx.is_tree(graph) and all(degree <= 2 for _, degree in core.degree)


def grid(rng: Random) -> nx.Graph:
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(rng.randint(3, 7), rng.randint(3, 7)))


def is_grid(graph: nx.Graph) -> bool:
    sides = [(k, len(graph) // k) for k in range(2, isqrt(len(graph)) + 1) if len(graph) % k == 0]
    return any(nx.vf2pp_is_isomorphic(graph, nx.grid_2d_graph(*side)) for side in sides)


def ring(rng: Random) -> nx.Graph:
    graph, cliques = nx.Graph(), []
    for _ in range(rng.randint(4, 8)):
        cliques.append(range(len(graph), len(graph) + rng.randint(3, 6)))
        graph.update(nx.complete_graph(cliques[-1]))
    graph.add_edges_from((a[1], b[0]) for a, b in pairwise([*cliques, cliques[0]]))
    return graph


def is_ring(graph: nx.Graph) -> bool:
    """Three or more cliques of three or more nodes, joined in one cycle by single edges."""
    inner = nx.Graph([(u, v) for u, v in graph.edges if set(graph[u]) & set(graph[v])])
    cliques = list(nx.connected_components(inner))
    whole = all(nx.density(graph.subgraph(nodes)) == 1 and nx.cut_size(graph, nodes) == 2 for nodes in cliques)
    return nx.is_connected(graph) and len(inner) == len(graph) and len(cliques) >= 3 and whole


def labelled(rng: Random) -> nx.Graph:
    graph = nx.random_labeled_tree(rng.randint(12, 30), seed=rng.randrange(10**9))
    graph.nodes[0]["colour"] = rng.choice(_COLOURS)
    for u, v in nx.bfs_edges(graph, 0):
        graph.nodes[v]["colour"] = rng.choice([colour for colour in _COLOURS if colour != graph.nodes[u]["colour"]])
        graph.edges[u, v]["kind"] = "hot" if "red" in (graph.nodes[u]["colour"], graph.nodes[v]["colour"]) else "cold"
    return graph


def is_labelled(graph: nx.Graph) -> bool:
    """A tree whose neighbours differ in colour, and whose edges are hot exactly where they touch red."""
    ends = [({graph.nodes[u]["colour"], graph.nodes[v]["colour"]}, kind) for u, v, kind in graph.edges(data="kind")]
    return nx.is_tree(graph) and all(len(pair) == 2 and (kind == "hot") == ("red" in pair) for pair, kind in ends)


FAMILIES: dict[str, tuple[Callable[[Random], nx.Graph], Callable[[nx.Graph], bool]]] = {
    "lobster": (lobster, is_lobster),
    "grid": (grid, is_grid),
    "ring": (ring, is_ring),
    "labelled": (labelled, is_labelled),
}


def job(family: str, preset: str, seed: int) -> Job:
    rng = Random(seed)
    graphs = [FAMILIES[family][0](rng) for _ in range(GRAPHS)]
    return presets.job(*api.splits(graphs), preset, minutes=MINUTES, seed=seed)


def measure(family: str, preset: str, seed: int) -> Result:
    """Unique and novel are shares of the valid samples."""
    run = store.trained(task := job(family, preset, seed))
    valid = list(filter(FAMILIES[family][1], api.generator(run).sample(SAMPLES, seed=seed)))
    shares = vun(valid, data.decode(task.train), None) if valid else {}  # type: ignore[arg-type]
    cost = {name: run.info[name] for name in ("settings", "steps", "minutes", "hardware")}
    return cost | {"samples": SAMPLES, "valid": len(valid) / SAMPLES} | shares
