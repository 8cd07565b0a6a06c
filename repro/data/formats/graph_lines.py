"""The formats that hold one graph on each line: graph6, sparse6 and JSON."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import networkx as nx

from repro.data.formats import graph6
from repro.data.formats.compression import located, reading, require_size
from repro.data.formats.schema import Schema
from repro.data.limits import MAX_ITEMS
from repro.data.simple import checked


def read(path: Path, parse: Callable[[bytes], nx.Graph]) -> Iterator[nx.Graph]:
    require_size(path, lines=MAX_ITEMS)
    with reading(path, "rt", encoding="utf-8-sig") as file:
        for number, raw in enumerate(file, start=1):
            line = raw.removeprefix("\ufeff").strip().encode()  # Files that were joined have a mark each.
            if line not in (b"", graph6.HEADER, graph6.SPARSE_HEADER):
                with located(path, f"line {number}"):
                    graph = checked(parse(line))
                yield graph


def dump(graphs: Iterable[nx.Graph], schema: Schema, line: Callable[[nx.Graph], bytes]) -> Iterator[str]:
    return (line(graph).decode() + "\n" for graph in graphs)
