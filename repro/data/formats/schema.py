"""The attributes that a file will have to hold, which a writer must know before its first graph."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from repro.data.simple import Record, plain


class Cell(NamedTuple):
    scope: str  # "node" or "edge"
    name: str
    kind: type  # beside the value, as True == 1 == 1.0
    value: Any


Schema = list[Cell]


def schema_of(nodes: Iterable[Record], edges: Iterable[Record]) -> Schema:
    """Each distinct value of each attribute, in order of appearance."""
    scopes = {"node": nodes, "edge": edges}
    found = ((scope, *item) for scope in scopes for record in scopes[scope] for item in scalars(record).items())
    return list(dict.fromkeys(Cell(scope, name, type(value), value) for scope, name, value in found))


def scalars(record: Record) -> dict[str, Any]:
    """The attributes that have a value. One that is neither text nor a number is given as text."""
    values = ((str(name), plain(value)) for name, value in record.items())
    return {name: v if type(v) in (bool, int, float) else str(v) for name, v in values if v is not None}


def require_names(schema: Schema, allowed: Callable[[str], object] = lambda name: True) -> None:
    """Refuse an attribute whose name is not `allowed`, or is one that files use for the graph itself."""
    for scope, name in dict.fromkeys(cell[:2] for cell in schema):
        if name in (("id",) if scope == "node" else ("source", "target")) or not allowed(name):
            raise ValueError(f"this format cannot hold an attribute named {name!r}. Use .graphml, which can")
