"""What the package takes a networkx graph to be: simple, undirected, and perhaps labelled."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import isnan
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from repro.errors import ReproError

LABEL = "label"  # the attribute that holds a node's or an edge's category

Record = dict[Any, Any]  # the attributes of one node or edge


def require_simple(graphs: Iterable[nx.Graph]) -> None:
    """Refuse the first graph that is not simple and undirected, as reading it so would lose something."""
    for _ in each_simple(graphs):
        pass


def each_simple(graphs: Iterable[nx.Graph]) -> Iterator[nx.Graph]:
    """Pass the graphs on, refusing as `require_simple` does."""
    for k, graph in enumerate(graphs):
        if problem := _problem(graph):
            raise ReproError(f"{title(graph, k)} {problem}.")
        yield graph


def checked(graph: nx.Graph) -> nx.Graph:
    """A parser's graph, if it is simple and undirected. The error is for `located` to complete."""
    if problem := _problem(graph):
        raise ValueError(f"the graph {problem}")
    return graph


def _problem(graph: object) -> str | None:
    if not isinstance(graph, nx.Graph):
        return f"is a {type(graph).__name__}, not a networkx graph"
    if graph.is_directed():
        return "is directed. If direction does not matter, use graph.to_undirected()"
    if graph.is_multigraph():
        return "is a multigraph. To merge parallel edges, use networkx.Graph(graph)"
    if loops := [node for node, neighbours in graph.adjacency() if node in neighbours]:
        return f"has a self-loop at node {loops[0]!r}. Remove the edges in networkx.selfloop_edges(graph)"
    return None


def title(graph: object, k: int) -> str:
    """How a message names the graph at index k."""
    name = getattr(graph, "name", "")
    return f"Graph {k + 1} ({name})" if name else f"Graph {k + 1}"


def node_records(graph: nx.Graph) -> list[Record]:
    """Each node's attributes, in node order."""
    return [record for _, record in graph.nodes(data=True)]


def edge_records(graph: nx.Graph) -> list[Record]:
    """Each edge's attributes, in the order of `edge_array`."""
    return [record for _, _, record in graph.edges(data=True)]


def node_labels(graph: nx.Graph, attributes: Sequence[str] = (LABEL,)) -> list[str]:
    """Each node's values of the `attributes` as one text, in node order; "" where there is none."""
    return _texts(node_records(graph), attributes)


def edge_labels(graph: nx.Graph, attributes: Sequence[str] = (LABEL,)) -> list[str]:
    """Each edge's values of the `attributes` as one text, in the order of `edge_array`; "" where there is none."""
    return _texts(edge_records(graph), attributes)


def plain(value: Any) -> Any:
    """Python's own form of a NumPy scalar, and None for each way of saying that there is no value."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if (isinstance(value, str) and not value) or (isinstance(value, float) and isnan(value)) else value


def spelling(name: str, value: Any) -> str:
    """An attribute's value as text. Outside "label", True, 1 and 1.0 agree, since file formats mix them up."""
    if name != LABEL:
        value = plain(value)
        value = int(value) if isinstance(value, int | float) and value % 1 == 0 else value
    return "" if value is None else str(value)


def edge_array(graph: nx.Graph) -> NDArray[np.int64]:
    """Rows (i, j) with i < j, where nodes are numbered in the graph's own order."""
    index = {node: i for i, node in enumerate(graph)}
    rows = [neighbours for _, neighbours in graph.adjacency()]
    i = np.repeat(np.arange(len(rows)), np.fromiter(map(len, rows), np.int64))
    j = np.fromiter(map(index.__getitem__, chain.from_iterable(rows)), np.int64, len(i))
    return np.stack([i, j], axis=1)[i < j]


def from_edges(n: int, edges: NDArray[np.integer]) -> nx.Graph:
    """The unlabelled graph on nodes 0..n-1 with the given rows (i, j)."""
    graph = nx.empty_graph(n)
    graph.add_edges_from(edges.tolist())
    return graph


def _texts(records: list[Record], attributes: Sequence[str]) -> list[str]:
    columns = [[spelling(name, record.get(name)) for record in records] for name in attributes]
    return ["\0".join(values) for values in zip(*columns, strict=True)] if columns else [""] * len(records)
