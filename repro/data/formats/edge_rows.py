"""From the rows of an edge list or an edge table to one graph."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import networkx as nx

from repro.data.formats.compression import located
from repro.data.limits import require_readable
from repro.data.simple import LABEL, Record

# The usual names of the columns, likeliest first.
SOURCES = (
    *("source", "src", "from", "source_id", "source_node", "from_id", "from_node", "from_node_id", "node1"),
    *("node_a", "node_u", "node_i", "id1", "v1", "u", "i", "start", "head"),
)
TARGETS = (
    *("target", "dst", "tgt", "dest", "destination", "to", "target_id", "target_node", "to_id", "to_node"),
    *("to_node_id", "node2", "node_b", "node_v", "node_j", "id2", "v2", "v", "j", "end", "tail"),
)

Row = tuple[int, Any, Any, Record]  # line, source, target or None for a row about one node, and attributes

_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0+)?")
_TRUTH = {"True": True, "False": False, "TRUE": True, "FALSE": False}
_DIRECTION = {("type", "directed"): True, ("type", "undirected"): False}  # as in Gephi's tables
_DIRECTION |= {("directed", word): word in ("true", "1") for word in ("true", "1", "false", "0")}


def assemble(rows: Iterable[Row], path: Path) -> nx.Graph:
    """Each edge is listed once, or else each is listed both ways. Anything else would be lost, and is refused."""
    graph, line = nx.Graph(), 0
    lines: dict[tuple[Any, Any], int] = {}
    try:
        for line, u, v, record in rows:
            if v is None:
                graph.add_node(u)
                if any(graph.nodes[u].setdefault(name, value) != value for name, value in record.items()):
                    raise ValueError(f"node {u!r} has other attributes on an earlier line")
            elif u == v:
                raise ValueError(f"node {u!r} has a self-loop, which cannot be learned. Remove such lines")
            elif (first := lines.setdefault((u, v), line)) != line:
                raise ValueError(f"the edge from {u!r} to {v!r} is on line {first} too. Merge parallel edges")
            elif (v, u) not in lines:
                graph.add_edge(u, v)
                if record:
                    graph[u][v].update(_undirected(record))
            elif graph[u][v] != _undirected(record):
                raise ValueError(f"the reverse edge, on line {lines[v, u]}, differs, so the graph is directed")
            require_readable(len(graph), len(lines) // 2)
        if graph.number_of_edges() < len(lines) < 2 * graph.number_of_edges():
            line = next(lines[u, v] for u, v in lines if (v, u) in lines)
            raise ValueError("this edge is listed both ways and others are not, as if directed. List each edge once")
    except ValueError:
        with located(path, f"line {line}"):
            raise
    return graph


def node_id(text: str) -> int | str:
    """A whole number if the text is one. A column with empty cells is often saved as 1.0, 2.0 and so on."""
    return int(whole[1]) if (whole := _WHOLE.fullmatch(text)) else text


def typed(name: str, texts: Sequence[str]) -> list[Any]:
    """A column's numbers or truth values, if each cell is one and loses nothing by it. Otherwise, its text."""
    values = [_TRUTH.get(text, _number(text)) for text in texts]
    return list(texts) if name == LABEL or any(isinstance(value, str) and value for value in values) else values


def pick(names: Collection[str], usual: Sequence[str]) -> str | None:
    return next((name for name in usual if name in names), None)


def _number(text: str) -> Any:
    for kind in (int, float):
        try:
            if str(number := kind(text)) == text and text[-1].isdigit():
                return number
        except ValueError:
            continue
    return text


def _undirected(record: Record) -> Record:
    """An edge's attributes, less one that says that it has no direction."""
    said = {name: _DIRECTION.get((str(name).lower(), str(value).lower())) for name, value in record.items()}
    if any(said.values()):
        raise ValueError("the edge is marked as directed. If direction does not matter, remove that column")
    return {name: value for name, value in record.items() if said[name] is None}
