"""GML, with any number of graphs in a file. networkx reads each one, but its writer would drop the nodes' labels."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import networkx as nx
import numpy as np
from networkx.readwrite.gml import escape

from repro.data.formats import node_names
from repro.data.formats.compression import located, reading, require_size
from repro.data.formats.schema import Schema, require_names, scalars
from repro.data.limits import require_readable
from repro.data.simple import LABEL, Record, checked, edge_array, edge_records, node_records

_TEXT = re.compile(r'("[^"]*"?)|#.*')  # a string, perhaps left open, or a comment
_NODE, _EDGE = re.compile(r"\bnode\b"), re.compile(r"\bedge\b")


def read(path: Path) -> Iterator[nx.Graph]:
    require_size(path)
    with reading(path, "rt", encoding="utf-8-sig") as file, located(path):
        for start, lines in _blocks(file):
            with located(path, f"in the graph from line {start}"):
                graph = _parse(lines)
            yield node_names.doubted(graph, evidence=1)


def require(schema: Schema) -> None:
    require_names(schema, lambda name: re.fullmatch("[A-Za-z][0-9A-Za-z_]*", name))


def dump(graphs: Iterable[nx.Graph], schema: Schema) -> Iterator[str]:
    """The file's text, with nodes numbered in each graph's own order."""
    mark = node_names.mark(schema)
    for graph in graphs:
        yield f"graph [{_fields(mark)}\n"
        for i, record in enumerate(node_records(graph)):
            # By default, networkx refuses a node without a label.
            yield f"  node [ id {i}{_fields(record if mark else {LABEL: str(i)} | record)} ]\n"
        for (i, j), record in zip(edge_array(graph).tolist(), edge_records(graph), strict=True):
            yield f"  edge [ source {i} target {j}{_fields(record)} ]\n"
        yield "]\n"


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The first line's number and the lines of each graph, which ends where its bracket closes."""
    block: list[str] = []
    start, depth, nodes, edges, quoted = 1, 0, 0, 0, False
    for number, line in enumerate(lines, 1):
        # Comments go, as networkx would take a quotation mark in one for the start of a string.
        text = _TEXT.sub(r"\1", f'"{line.strip()}' if quoted else line.strip())
        block.append(f"{block.pop()} {text[1:]}" if quoted else text)  # A string may go on from the line before.
        code, quoted = _TEXT.sub("", text), text.count('"') % 2 == 1
        depth += code.count("[") - code.count("]")
        nodes, edges = nodes + len(_NODE.findall(code)), edges + len(_EDGE.findall(code))
        require_readable(nodes, edges)
        if depth <= 0 and "]" in code:
            yield start, block
            block, start, nodes, edges = [], number + 1, 0, 0
    if depth or quoted:
        raise ValueError(f"a bracket or a quotation mark is never closed in the graph from line {start}")


def _parse(lines: list[str]) -> nx.Graph:
    try:
        graph = checked(nx.parse_gml(lines, label=None))
    except (nx.NetworkXError, AttributeError, IndexError, TypeError, RecursionError) as error:
        raise ValueError(str(error)[:200]) from None
    for record in (*node_records(graph), *edge_records(graph)):
        record |= {name: str(value) for name, value in record.items() if value in ((), [])}  # from "()" and "[]"
    return graph


def _fields(record: Record) -> str:
    return "".join(f" {name} {_text(value)}" for name, value in scalars(record).items())


def _text(value: str | float) -> str:
    if isinstance(value, float):
        return np.format_float_positional(value, trim="0").upper()
    return f'"{escape(value)}"' if isinstance(value, str) else str(int(value))
