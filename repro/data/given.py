"""Whatever a caller passes as data: a file, a folder, or graphs or molecules in memory."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx

from repro.data import files, graphs
from repro.data.dataset import Items
from repro.data.graphset import GraphSet, Vocabulary
from repro.data.limits import require_count
from repro.data.simple import plain
from repro.errors import ReproError

Given = str | PathLike[str] | Iterable[Any]

_EXPECTED = (
    "Expected a file, a folder, a list of networkx graphs or of torch_geometric Data, or a list of SMILES or of "
    "RDKit molecules, with at least one in it."
)

log = logging.getLogger("repro")


def as_items(given: Given) -> Items:
    """The networkx graphs or SMILES that a file, a folder or a collection holds."""
    return list(_stream(given))


def as_graphset(given: Given, vocabulary: Vocabulary | None = None) -> GraphSet:
    """The same, packed for a model, in its `vocabulary` if it has one. Only one graph at a time is unpacked."""
    items = _stream(given, vocabulary)
    first = next(items)
    kind, items = "molecule" if isinstance(first, str) else "graph", chain([first], items)
    if vocabulary and vocabulary.kind != kind:
        raise ReproError(f"The model is for {vocabulary.kind}s, and these are {kind}s.")
    if kind == "graph":
        return graphs.encode(items, vocabulary)
    from repro.data import molecule_graphs  # graphs must not need RDKit

    return molecule_graphs.encode(list(items), vocabulary)


def _stream(given: Given, vocabulary: Vocabulary | None = None) -> Iterator[Any]:
    if isinstance(given, str | PathLike):
        return files.stream(Path(given), vocabulary)
    if _is(given, "pandas", "DataFrame"):
        raise ReproError('Pass a column of the DataFrame, such as table["smiles"], or save an edge table as .csv.')
    if isinstance(given, nx.Graph) or not isinstance(given, Iterable):
        raise ReproError(_EXPECTED)
    if isinstance(given, Sized):
        require_count("The data", len(given))
    if _is(given, "torch_geometric.data", "Batch"):
        given = given.to_data_list()  # type: ignore[union-attr]
    items, gaps = iter(given.values() if isinstance(given, Mapping) else given), []
    for first in items:
        if not _is_missing(first):
            break
        gaps.append(first)
    else:
        raise ReproError(_EXPECTED)
    items = _counted(chain(gaps, [first], items))
    if isinstance(first, nx.Graph):
        return _graphs(items)
    if _is(first, "torch_geometric.data", "Data"):
        from repro.data.geometric import from_data

        return from_data(list(items))
    return _smiles(items, parsed=_is(first, "rdkit.Chem", "Mol"))


def _counted(items: Iterable[Any]) -> Iterator[Any]:
    for count, item in enumerate(items, 1):
        require_count("The data", count)
        yield item


def _graphs(items: Iterable[Any]) -> Iterator[nx.Graph]:
    for number, item in enumerate(items, 1):
        if not isinstance(item, nx.Graph):
            raise _unexpected(number, item)
        yield item


def _smiles(items: Iterable[Any], parsed: bool) -> Iterator[str]:
    """Among `parsed` molecules, None is one that RDKit rejected, and counts as invalid. Among SMILES, it is a gap."""
    gaps = []
    for number, item in enumerate(items, 1):
        if isinstance(item, str):
            yield str(item)
        elif _is(item, "rdkit.Chem", "Mol") or (parsed and item is None):
            from repro.data.formats.molecule_files import spell

            yield spell(item)
        elif _is_missing(item):
            gaps.append(str(number))
        else:
            raise _unexpected(number, item)
    if gaps:
        log.warning("Skipped %d entries that have no SMILES: number %s.", len(gaps), ", ".join(gaps[:5]))


def _unexpected(number: int, item: object) -> ReproError:
    return ReproError(f"{_EXPECTED} Number {number} is a {type(item).__name__}.")


def _is_missing(item: object) -> bool:
    """An empty string is not missing: it is an invalid draw."""
    return not isinstance(item, str) and (plain(item) is None or _is(item, "pandas.api.typing", "NAType"))


def _is(value: object, module: str, name: str) -> bool:
    """`isinstance`, with no import: if a class's module is not loaded, nothing is an instance of it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
