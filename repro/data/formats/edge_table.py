"""Many graphs in one table, with a row for each edge. A row without a target is about one node."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from repro.data.formats import table
from repro.data.formats.edge_rows import SOURCES, TARGETS, Row, assemble, node_id, pick, typed
from repro.data.formats.schema import Schema, require_names, scalars
from repro.data.simple import Record, edge_array, edge_records, node_records
from repro.errors import ReproError

if TYPE_CHECKING:
    import pandas as pd

GRAPHS = (
    *("graph", "graph_id", "graph_index", "graph_idx", "graph_name", "graph_number", "graph_no", "id_graph", "gid"),
    *("network", "network_id", "network_name", "sample", "sample_id", "g"),
)

# How programs spell an empty cell among numbers.
_EMPTY = ("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None")
_END = re.compile(r"(?i)(?:(source|src|from)|target|dst|tgt|to)[ _.-](.+)")  # a column about an edge's end

log = logging.getLogger("repro")


def key_columns(path: Path) -> tuple[str | None, str, str] | None:
    """The graph, source and target columns, if the header is that of an edge table."""
    names = table.columns(path, GRAPHS + SOURCES + TARGETS)
    graph, source, target = (pick(names, usual) for usual in (GRAPHS, SOURCES, TARGETS))
    # A table of molecules may well give each one's source and target.
    molecules = "graph" not in (graph or "") and any("smile" in table.key(name) for name in names)
    return (graph, source, target) if source and target and not molecules else None


def read(path: Path, keys: tuple[str | None, str, str]) -> Iterator[nx.Graph]:
    """The graphs in order of their first rows, which need not be together. Without a graph column, there is one."""
    graph, source, target = keys
    rows = table.read(path, [name for name in keys if name], others=True)
    lines, filled = rows.index.to_numpy(), (rows[source] != "") & (rows[graph or source] != "")
    (sources, u), (targets, v) = (_ids(rows.pop(name).where(filled, ""), path) for name in (source, target))
    members = _ids(rows.pop(graph).where(filled, ""), path)[0] if graph else np.zeros(len(rows), int)
    members[sources < 0] = -1
    if len(gaps := lines[members < 0]):
        shown = ", ".join(map(str, gaps[:5]))
        log.warning("Skipped %d rows of %s that have no graph or no source, on lines %s.", len(gaps), path, shown)
    alone = targets < 0
    ends = {name: match for name in rows if (match := _END.fullmatch(name))}
    paired = [match[2] for match in ends.values()]
    sides: list[dict[str, Any]] = [{}, {}]
    for name, match in ends.items():
        if paired.count(match[2]) == 2:
            sides[match[1] is None][match[2]] = _values(match[2], rows.pop(name))
    own = {name: np.where(alone, _values(name, rows[name], alone), _values(name, rows[name], ~alone)) for name in rows}
    del rows

    def parts(chosen: Iterable[int]) -> Iterator[Row]:
        for k in chosen:
            for nodes, columns in zip((u, v), sides, strict=True) if sides[0] else ():
                if nodes[k] is not None:
                    yield lines[k], nodes[k], None, _record(columns, k)
            yield lines[k], u[k], v[k], _record(own, k)

    order, stops = members.argsort(kind="stable"), np.bincount(members + 1).cumsum()
    for start, stop in pairwise(stops):
        if start < stop:
            yield assemble(parts(order[start:stop]), path)


def require(schema: Schema) -> None:
    def allowed(name: str) -> bool:
        return table.key(name) not in ("", "graph", "source", "target") and name.isprintable() and not _END.match(name)

    require_names(schema, allowed)


def write(graphs: Iterable[nx.Graph], path: Path, schema: Schema) -> None:
    """Graphs and their nodes are numbered from 0. A node has a row if it has attributes or no edge."""
    names = list(dict.fromkeys(cell.name for cell in schema))

    def rows() -> Iterator[list[Any]]:
        for k, graph in enumerate(graphs):
            if not len(graph):
                raise ReproError(f"Cannot write {path}: graph {k + 1} has no nodes, so it would have no row.")
            for i, ((_, degree), record) in enumerate(zip(graph.degree, node_records(graph), strict=True)):
                if record or not degree:
                    yield [k, i, None, *map(scalars(record).get, names)]
            for (i, j), record in zip(edge_array(graph).tolist(), edge_records(graph), strict=True):
                yield [k, i, j, *map(scalars(record).get, names)]

    table.write(path, ["graph", "source", "target", *names], rows())


def _ids(column: "pd.Series", path: Path) -> tuple[Any, Any]:
    """[rows] twice: a code for each row's graph or node, or -1 where there is none, and its name, or None."""
    codes, texts = column.factorize()
    names = [node_id(text) for text in texts.tolist()]
    words = [name for name in names if isinstance(name, str) and name not in _EMPTY]
    if 0 < 2 * len(words) < len(names) - names.count(""):
        line = column.index[np.argmax(codes == names.index(words[0]))]
        log.warning("%s, line %d: %r is taken for a name, though most in its column are numbers.", path, line, words[0])
    empty = ("",) if words else _EMPTY
    kept = [None if name in empty else name for name in names]
    places: dict[Any, int] = {None: -1}  # 1 and 1.0 are one
    merged = np.array([places.setdefault(name, len(places) - 1) for name in kept], np.int32)
    return merged[codes], np.array(kept, object)[codes]


def _values(name: str, column: "pd.Series", where: Any = True) -> Any:
    """[rows], the column's values in the rows `where`, and "" in the others."""
    codes, texts = column.where(np.broadcast_to(where, len(column)), "").factorize()
    return np.array(typed(name, texts.tolist()), object)[codes]


def _record(columns: dict[str, Any], k: int) -> Record:
    return {name: values[k] for name, values in columns.items() if values[k] != ""}
