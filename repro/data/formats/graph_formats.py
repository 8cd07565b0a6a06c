"""The formats of graphs that are written as a stream of text, by extension."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from repro.data.formats import edge_list, gml, graph6, graph_lines, graphml, nodelink
from repro.data.formats.schema import Schema, require_names


class Format(NamedTuple):
    read: Callable[[Path], Iterator[nx.Graph]]
    dump: Callable[[Iterable[nx.Graph], Schema], Iterator[str]]
    require: Callable[[Schema], None] | None  # raises `ValueError` for what it cannot hold; None if it has no labels


def _lines(
    parse: Callable[[bytes], nx.Graph], line: Callable[[nx.Graph], bytes], require: Callable[[Schema], None] | None
) -> Format:
    return Format(partial(graph_lines.read, parse=parse), partial(graph_lines.dump, line=line), require)


EDGE_LIST = Format(edge_list.read, edge_list.dump, None)
FORMATS = {
    ".g6": _lines(graph6.parse, graph6.dump, None),
    ".jsonl": _lines(nodelink.parse, nodelink.dump, require_names),
    ".s6": _lines(graph6.parse, graph6.dump_sparse, None),
    ".graphml": Format(graphml.read, graphml.dump, graphml.require),
    ".gml": Format(gml.read, gml.dump, gml.require),
}
