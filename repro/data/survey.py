"""Which attributes of users' nodes and edges are categories, as opposed to names, positions and measurements."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from unicodedata import normalize

import networkx as nx
import numpy as np

from repro.data.graphset import Integers
from repro.data.limits import MAX_CLASSES
from repro.data.simple import LABEL, Record, edge_records, node_records, plain, spelling

MAX_VALUES = 100  # of one attribute other than "label"
TELLING = 10  # Among fewer values than this, it may be chance that none repeats.

_MEASURE = re.compile(r"(?i)\w+ ((edge_?)?weights?|cost|capacity|dist|distance|length|count)|edge (value|w)")
_NAME = re.compile(r"(?i)(.*[ _])?(name|u?id|index|idx|key)")

Names = tuple[str, ...]
Values = tuple[Any, ...]  # one for each of some attributes, and None where a node or edge has none


def categories(graphs: Iterable[nx.Graph]) -> tuple[Names, Names]:
    """The attributes of nodes, and those of edges, that training on these graphs would learn."""
    nodes, edges = Survey("node"), Survey("edge")
    for graph in graphs:
        nodes.add(node_records(graph))
        edges.add(edge_records(graph))
    return nodes.categories(), edges.categories()


class _Column:
    """One attribute's values, as numbers. Code 0 is "no value"."""

    def __init__(self) -> None:
        self.index: dict[Any, int] = {None: 0}
        self.codes = array("i")
        self.widest = 0  # the most values in one graph
        self.repeats = False  # whether a value occurs twice in one graph

    def add(self, values: list[Any], start: int) -> None:
        code = {value: self.index.setdefault(plain(value), len(self.index)) for value in dict.fromkeys(values)}
        codes = list(map(code.__getitem__, values))
        self.fill(start)
        self.codes.extend(codes)
        self.widest = max(self.widest, count := len(codes) - codes.count(0))
        self.repeats |= len(set(code.values()) - {0}) < count

    def fill(self, length: int) -> None:
        self.codes.frombytes(bytes(self.codes.itemsize * (length - len(self.codes))))


class Survey:
    """The attributes of the nodes, or of the edges, of graphs that are seen one at a time and not kept."""

    def __init__(self, scope: str, known: Sequence[str] = ()) -> None:
        self.scope, self.count = scope, 0
        self.certain = {LABEL, *known}  # categories, whatever their values look like
        self.columns: dict[str, _Column] = {}
        self.faults: dict[Any, str] = {}

    def add(self, records: list[Record]) -> None:
        for name in set().union(*records) - self.faults.keys():
            values = [record.get(name) for record in records]
            column = self.columns.setdefault(name, _Column())
            try:
                column.add([spelling(name, value) for value in values] if name == LABEL else values, self.count)
                fault = None if name in self.certain else self._fault_of_values(name, set(values), len(column.index))
            except TypeError:  # unhashable
                fault = "holds lists or other objects"
            if fault:
                self.faults[name] = fault
                del self.columns[name]
        self.count += len(records)

    def categories(self) -> Names:
        """The attributes to learn. If their combinations are too many, those with the most values are left out."""
        chosen: list[str] = []
        for name in sorted(self.columns, key=lambda name: (name != LABEL, len(self.columns[name].index), name)):
            if len(self.columns[name].index) == 1:
                continue
            if name != LABEL and (fault := self._fault_of_whole(name, chosen)):
                self.faults[name] = fault
            else:
                chosen.append(name)
        return tuple(sorted(chosen))

    def others(self, learned: Sequence[str]) -> list[tuple[str, str]]:
        """Each other attribute that has a value somewhere, with the reason why it is not learned."""
        unused = {name: "is new to the model" for name, column in self.columns.items() if len(column.index) > 1}
        faults = (unused | self.faults).items()
        return sorted((str(name), f"the {self.scope}s' {name!r} {why}") for name, why in faults if name not in learned)

    def lookalikes(self, names: Sequence[str]) -> Iterator[tuple[str, Any, Any]]:
        """An attribute with two values that differ only in letter case, spacing or the form of their characters."""
        for name in self.columns.keys() & names:
            seen: dict[str, Any] = {}
            for value in filter(None, self.columns[name].index):
                looks = " ".join(normalize("NFKC", str(value)).casefold().split())
                if (other := seen.setdefault(looks, value)) != value:
                    yield name, other, value
                    break

    def combinations(self, names: Sequence[str]) -> tuple[list[Values], Integers]:
        """The combinations of values that occur, and [count] the place of each node's or edge's among them."""
        found: list[Values] = [()] if self.count else []
        places = np.broadcast_to(np.int32(0), self.count)
        for name in names:
            column = self.columns.get(name, _Column())
            column.fill(self.count)
            values, pairs = list(column.index), places * np.int64(len(column.index)) + np.asarray(column.codes)
            distinct = np.unique(pairs)
            found = [(*found[pair // len(values)], values[pair % len(values)]) for pair in distinct.tolist()]
            places = np.searchsorted(distinct, pairs).astype(np.int32)
        return found, places

    def _fault_of_values(self, name: Any, values: set[Any], seen: int) -> str | None:
        """What shows in one graph's values, given the number `seen` so far, "no value" included."""
        values = set(map(plain, values)) - {None}
        if not isinstance(name, str) or not all(isinstance(value, str | int | float) for value in values):
            return "holds lists or other objects"
        if _MEASURE.fullmatch(f"{self.scope} {name}") and any(re.search(r"\d", str(value)) for value in values):
            return "is a measurement"
        if any(isinstance(value, float) and not value.is_integer() for value in values):
            return "holds fractions"
        return f"has over {MAX_VALUES} values" if seen > MAX_VALUES + 1 else None

    def _fault_of_whole(self, name: str, chosen: list[str]) -> str | None:
        """What shows only once all graphs have been seen."""
        column = self.columns[name]
        if name in ("x", "y", "z") and {"x", "y"} <= {*self.columns, *self.faults}:
            return "is a coordinate"
        if not column.repeats and (column.widest >= TELLING or _NAME.fullmatch(name)):
            return "never repeats within a graph"
        if len(column.index) - 1 > max(TELLING, np.count_nonzero(column.codes) / 2):
            return "hardly repeats"
        if chosen and len(self.combinations([*chosen, name])[0]) > MAX_CLASSES:
            return f"would make over {MAX_CLASSES} combinations with {', '.join(chosen)}"
        return None
