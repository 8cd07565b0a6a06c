"""The generic graph benchmarks, and the way from networkx graphs to a `GraphSet` and back."""

import logging
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace

import networkx as nx
import numpy as np

from repro.data import labels, recipes
from repro.data.dataset import Dataset
from repro.data.ego import ego_dataset
from repro.data.graphset import GraphSet, Integers, Vocabulary
from repro.data.limits import require_trainable
from repro.data.simple import each_simple, edge_array, edge_records, from_edges, node_records, title
from repro.data.sources import Source, locate
from repro.data.survey import Survey
from repro.errors import require_known

# Planar and SBM are from Martinkus et al. (2022), and Tree from Bergmeister et al. (2024), who host all three.
# Citeseer (Giles et al., 1998) is the copy that GraphRNN (You et al., 2018) built Ego from.
_GITHUB = "https://raw.githubusercontent.com"
_BERGMEISTER = f"{_GITHUB}/AndreasBergmeister/graph-generation/462597836ac8902d0b61d67aaa88ffc1c42729c2/data"
_GRAPHRNN = f"{_GITHUB}/JiaxuanYou/graph-generation/3444b8ad2fd7ecb6ade45086b4c75f8e2e9f29d1/dataset"
_FILES = {
    "planar": (_BERGMEISTER, "planar.pkl", "dc93ab083684935266b54d2f8362b0903363dd394d9100e8fd114f1b1216148d"),
    "sbm": (_BERGMEISTER, "sbm.pkl", "20254b6ddb2684466d31cb55d0ecbc7a88d34e0475fde86e947da3a59180ea65"),
    "tree": (_BERGMEISTER, "tree.pkl", "ad27d04dd28fb21267020c3f1e7881bbaab936e33a24cdbcc62274507748f450"),
    "ego": (_GRAPHRNN, "ind.citeseer.graph", "d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7"),
}
SOURCES: dict[str, tuple[Source, ...]] = {
    name: (Source(file, f"{folder}/{file}", sha256),) for name, (folder, file, sha256) in _FILES.items()
}
SPLITS = {"train": 128, "val": 32, "test": 40}

log = logging.getLogger("repro")


def load(name: str) -> Dataset:
    """A benchmark's published splits. Raises `Unavailable` if its file cannot be had."""
    require_known("graph data set", name, SOURCES)
    # `locate` has checked the hash, which is what makes unpickling safe. Citeseer was pickled by Python 2.
    content = pickle.loads(locate(SOURCES[name][0]).read_bytes(), encoding="latin1")
    if name == "ego":
        return ego_dataset(nx.from_dict_of_lists(content), name)
    train, val, test = ([from_edges(len(graph), edge_array(graph)) for graph in content[split]] for split in SPLITS)
    return Dataset(name, name, "graph", train, val, test)


def stand_in(name: str) -> Dataset:
    """Seeded graphs of the benchmark's sort, which need no file."""
    require_known("graph data set", name, SOURCES)
    rng = np.random.default_rng(0)
    if name == "ego":
        return ego_dataset(recipes.citations(rng), "ego-standin")
    train, val, test = ([recipes.RECIPES[name](rng) for _ in range(count)] for count in SPLITS.values())
    return Dataset(f"{name}-recipe", name, "graph", train, val, test)


def prepare(dataset: Dataset) -> tuple[GraphSet, GraphSet]:
    """The training graphs less the held-out rows, and the validation graphs, in one vocabulary."""
    both = encode([*dataset.train, *dataset.val])
    kept = sorted(set(range(len(dataset.train))) - set(dataset.held_out))
    return both.select(kept), both.select(range(len(dataset.train), len(both)))


def encode(graphs: Iterable[nx.Graph], vocabulary: Vocabulary | None = None, *, hydrogens: bool = False) -> GraphSet:
    """Pack simple undirected graphs, one at a time, with the categorical attributes of nodes and edges as their class.

    Without a `vocabulary`, the classes are the combinations of values that occur. `hydrogens` is here so
    that graphs and molecules are encoded by the same call; it means nothing for graphs.
    """
    known = labels.attributes(vocabulary) if vocabulary else ((), ())
    nodes, edges = Survey("node", known[0]), Survey("edge", known[1])

    def structures() -> Iterator[tuple[Integers, Integers]]:
        for k, graph in enumerate(each_simple(graphs)):
            require_trainable(title(graph, k), len(graph))
            nodes.add(node_records(graph))
            edges.add(edge_records(graph))
            pairs = edge_array(graph)
            yield np.zeros(len(graph), np.int16), np.column_stack([pairs, np.ones(len(pairs), np.int16)])

    packed = GraphSet.pack(structures(), Vocabulary())
    names = known if vocabulary else (nodes.categories(), edges.categories())
    if lost := nodes.others(names[0]) + edges.others(names[1]):
        lacking, reasons = ", ".join(sorted({name for name, _ in lost})), "; ".join(reason for _, reason in lost)
        log.warning("Samples will lack: %s. Only categories are learned, and %s.", lacking, reasons)
    for name, one, other in (*nodes.lookalikes(names[0]), *edges.lookalikes(names[1])):
        log.warning("The values %a and %a of %r look alike, and are learned as two categories.", one, other, name)
    (node_values, x), (edge_values, e) = nodes.combinations(names[0]), edges.combinations(names[1])
    vocabulary = vocabulary or labels.vocabulary_of(names, node_values, edge_values)
    node_classes, edge_classes = labels.records(vocabulary)
    packed.nodes[:] = labels.classify("node", names[0], node_values, x, node_classes, packed.sizes)
    packed.edges[:, 2] += labels.classify("edge", names[1], edge_values, e, edge_classes, packed.edge_counts)
    return replace(packed, vocabulary=vocabulary)


def decode(graphset: GraphSet) -> list[nx.Graph]:
    """Graphs on nodes 0..n-1, with the attributes that their classes stand for."""
    node_attributes, edge_attributes = labels.records(graphset.vocabulary)
    graphs = []
    for nodes, edges in graphset:
        graph = nx.Graph()
        graph.add_nodes_from((i, node_attributes[c]) for i, c in enumerate(nodes.tolist()))
        graph.add_edges_from((i, j, edge_attributes[c - 1]) for i, j, c in edges.tolist())
        graphs.append(graph)
    return graphs
