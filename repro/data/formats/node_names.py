"""In GML, and in GraphML from drawing programs, a node's "label" is mostly its name and only sometimes a category.

One graph cannot tell which, as a small one may use each category once, so the graphs of a file are judged together.
A model that they are read for knows its own categories, and has the last word.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import networkx as nx

from repro.data.formats.schema import Schema
from repro.data.graphset import Vocabulary
from repro.data.labels import records
from repro.data.simple import LABEL, Record, node_labels

_MARK = {"labels": "categories"}  # the attribute by which a graph settles the matter
_DOUBT = object()
_LOOKAHEAD = 200_000  # nodes and edges


def mark(schema: Schema) -> Record:
    """The attributes to write on each graph, so that its labels are read back as categories."""
    return _MARK if ("node", LABEL) in (cell[:2] for cell in schema) else {}


def doubted(graph: nx.Graph, evidence: int) -> nx.Graph:
    """Leave it to `settled` what the labels are. As many as `evidence` different ones in a graph speak for names."""
    if not _MARK.items() <= graph.graph.items():
        graph.graph[_DOUBT] = evidence
    for name in _MARK.keys() & graph.graph.keys():
        del graph.graph[name]
    return graph


def settled(graphs: Iterable[nx.Graph], vocabulary: Vocabulary | None = None) -> Iterator[nx.Graph]:
    """Unless a label repeats within one of the first graphs, labels in doubt move to the attribute "name".

    They also stay if the `vocabulary` has all of a graph's labels, or has no class for a node without one.
    """
    known = {record.get(LABEL, "") for record in records(vocabulary or Vocabulary())[0]}
    graphs, first, size, names = iter(graphs), [], 0, False
    for graph in graphs:
        first.append(graph)
        if _DOUBT not in graph.graph or size > _LOOKAHEAD:
            break
        labels = list(filter(None, node_labels(graph)))
        if len(set(labels)) < len(labels) or "" not in known or (labels and known.issuperset(labels)):
            names = False
            break
        names |= len(labels) >= graph.graph[_DOUBT]
        size += len(graph) + graph.number_of_edges()
    for graph in chain(first, graphs):
        if graph.graph.pop(_DOUBT, None) and names:
            for node, record in graph.nodes(data=True):
                if str(name := record.pop(LABEL, node)) != str(node):
                    record.setdefault("name", name)
        yield graph
