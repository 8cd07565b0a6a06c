"""Between the values of nodes' and edges' attributes and the classes of a `Vocabulary`."""

import json
from collections.abc import Sequence

import numpy as np

from repro.data.graphset import Attributes, Integers, Vocabulary
from repro.data.limits import MAX_CLASSES
from repro.data.simple import LABEL, Record, spelling
from repro.data.survey import Names, Values
from repro.errors import ReproError


def vocabulary_of(names: tuple[Names, Names], nodes: list[Values], edges: list[Values]) -> Vocabulary:
    """A class for each combination of values of the nodes' attributes `names[0]`, and of the edges' `names[1]`."""
    if (most := max(len(nodes), len(edges))) > MAX_CLASSES:
        raise ReproError(
            f'The data have {most:,} different values of "{LABEL}", and the limit is {MAX_CLASSES}. '
            "If they are names rather than categories, call the attribute something else."
        )
    if {*names[0], *names[1]} <= {LABEL}:
        x, e = (tuple(sorted("".join(filter(None, one)) for one in found or [()])) for found in (nodes, edges))
        return Vocabulary("graph", x, e)
    x, e = (tuple(sorted(json.dumps(one, ensure_ascii=False) for one in found or [()])) for found in (nodes, edges))
    return Attributes("graph", x, e, *names)


def attributes(vocabulary: Vocabulary) -> tuple[Names, Names]:
    """The attributes that node classes stand for, and those that edge classes do."""
    if isinstance(vocabulary, Attributes):
        return vocabulary.node_attributes, vocabulary.edge_attributes
    return (LABEL,), (LABEL,)


def records(vocabulary: Vocabulary) -> tuple[list[Record], list[Record]]:
    """The attributes of a node in each class, and of an edge in each class."""

    def record(names: Names, title: str) -> Record:
        values = json.loads(title) if isinstance(vocabulary, Attributes) else [title or None]
        return _record(names, values)

    x, e = attributes(vocabulary)
    return [record(x, title) for title in vocabulary.nodes], [record(e, title) for title in vocabulary.edges]


def classify(
    scope: str, names: Names, found: list[Values], places: Integers, classes: list[Record], counts: Integers
) -> Integers:
    """The class, from 0, of each node or edge, whose values are `found[place]`. `counts` says how many a graph has."""
    exact = {tuple(map(record.get, names)): c for c, record in enumerate(classes)}
    # A file may hold as text what training saw as a number.
    spelt = {tuple(map(spelling, names, values)): c for values, c in exact.items()}
    table = [exact.get(values, spelt.get(tuple(map(spelling, names, values)), -1)) for values in found]
    result = np.array(table, np.int16)[places]
    if -1 in table:
        first = int(result.argmin())
        raise ReproError(
            f"Graph {np.searchsorted(counts.cumsum(), first, side='right') + 1} has the unknown label "
            f"{_shown(_record(names, found[places[first]]))}. The {scope} labels are {', '.join(map(_shown, classes))}."
        )
    return result


def _record(names: Names, values: Sequence[object]) -> Record:
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}


def _shown(record: Record) -> str:
    return repr(record.get(LABEL, "") if record.keys() <= {LABEL} else record)
