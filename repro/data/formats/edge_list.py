"""One graph as a list of edges. A line holds two nodes and perhaps attributes, or one node alone."""

import ast
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import networkx as nx

from repro.data.formats import table
from repro.data.formats.compression import located, reading, require_size
from repro.data.formats.edge_rows import SOURCES, TARGETS, Row, assemble, node_id, typed
from repro.data.formats.schema import Schema
from repro.data.limits import MAX_READ_EDGES
from repro.data.simple import LABEL, Record, edge_array

_WHOLE = r'\(.*?\)|\{.*\}|".*?"'  # fields that may hold separators: a tuple, attributes and quoted text
_COMMENT = re.compile(r"^\s*([#%]|sep=).*|\s#\s.*")
_SOURCES, _TARGETS = (set(map(table.key, names)) for names in (SOURCES, TARGETS))
_NODE_HEADERS = ("id", "node", "nodeid")

log = logging.getLogger("repro")


def read(path: Path) -> Iterator[nx.Graph]:
    """The file's graph, unless it has no node."""
    require_size(path, lines=3 * MAX_READ_EDGES)
    with reading(path, "rt", encoding="utf-8-sig") as file:
        graph = assemble(_rows(file, path), path)
    if graph.number_of_edges() and not graph.degree[first := next(iter(graph))]:
        log.warning("%s starts with %r, which is read as a node. If it is a title, put # before it.", path, first)
    if len(graph):
        yield graph


def dump(graphs: Iterable[nx.Graph], schema: Schema) -> Iterator[str]:
    """The text for one unlabelled graph, with nodes numbered in its own order."""
    (graph,) = graphs
    yield from (f"{i} {j}\n" for i, j in edge_array(graph).tolist())
    yield from (f"{i}\n" for i, (_, degree) in enumerate(graph.degree) if not degree)


def _rows(lines: Iterable[str], path: Path) -> Iterator[Row]:
    bare = (_COMMENT.sub("", line).strip() for line in lines)
    filled = ((number, line) for number, line in enumerate(bare, 1) if line.strip(",;\t \x1a"))
    head = list(islice(filled, table.PREAMBLE))
    # Where most lines have another separator, a space is part of a name.
    spaced = 2 * sum(bool(re.search("[,;\t]", re.sub(_WHOLE, "", line))) for _, line in head) < len(head)
    field = re.compile(rf"{_WHOLE}|[^\s,;]+" if spaced else rf"{_WHOLE}|[^\s,;][^\t,;]*")

    def split(line: str) -> list[str]:
        return [one.strip().strip('"') for one in field.findall(line)]

    skipped, names = _preamble([split(line) for _, line in head])
    if skipped and names is None:
        log.warning("Skipped %s up to line %d as a title: its nodes are numbers.", path, head[skipped - 1][0])
    lone: set[str] = set()
    for number, line in chain(head[skipped:], filled):
        u, *rest = split(line) or [line]
        v = node_id(rest[0]) if rest and rest[0] else None
        with located(path, f"line {number}"):
            if (number == head[0][0] and table.key(u) in _NODE_HEADERS) or (v is None and u in lone):
                raise ValueError("this looks like a list of nodes or of classes, not of edges. Move it elsewhere")
            record = _attributes(rest[1:], names)
        lone.update([u] if v is None else [])
        yield number, node_id(u), v, record


def _preamble(rows: list[list[str]]) -> tuple[int, list[str] | None]:
    """How many rows come before the edges, and if the last is a header, the names that it gives to attributes."""
    for k, row in enumerate(rows):
        keys = list(map(table.key, row[:2]))
        if len(keys) == 2 and keys[0] in _SOURCES and keys[1] in _TARGETS and (k == 0 or len("".join(keys)) > 4):
            return k + 1, row[2:]
    numbered = [all(isinstance(node_id(one), int) for one in row[:2]) for row in rows]
    title = numbered.index(True) if any(numbered) else 0
    return title if all(numbered[title:]) else 0, None


def _attributes(fields: list[str], names: list[str] | None) -> Record:
    if names is None and len(fields) == 1:
        if fields[0].startswith("{"):  # as networkx writes them
            try:
                return dict(ast.literal_eval(fields[0]))
            except (SyntaxError, TypeError, ValueError):
                raise ValueError(f"{fields[0][:60]} is not a dictionary of plain values") from None
        names = ["weight" if re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", fields[0]) else LABEL]
    if len(fields) > len(names or ()):
        raise ValueError('a line holds two nodes and a weight or label. For more, add a header: "source target kind"')
    return {name: typed(name, [text])[0] for name, text in zip(names or (), fields, strict=False)}
