"""Users' files and folders of graphs or molecules. The extension, in any letter case, names the format."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from repro.data import labels
from repro.data.dataset import Items
from repro.data.formats import directories, edge_table, node_names, table
from repro.data.formats.compression import OPENERS, format_of, located, writing
from repro.data.formats.graph_formats import EDGE_LIST, FORMATS
from repro.data.formats.schema import Schema, schema_of
from repro.data.graphset import Kind, Vocabulary
from repro.data.limits import require_count
from repro.data.simple import each_simple, edge_records, node_records
from repro.data.survey import categories
from repro.errors import ReproError
from repro.storage import require_writable

TABLES = (".csv", ".tsv")  # of edges or of molecules, as the header tells
EDGE_LISTS = (".edgelist", ".edges", ".el")
PICTURE = ".png"  # of molecules, and for writing only
FOLDER = ""  # the extension of a folder to write graphs to
READABLE = tuple(dict.fromkeys([".g6", ".jsonl", ".smi", ".csv", ".sdf", *TABLES, *FORMATS, *EDGE_LISTS]))
WRITABLE = {"graph": (*FORMATS, *TABLES, FOLDER), "molecule": (".smi", ".csv", ".sdf", PICTURE, ".tsv")}

log = logging.getLogger("repro")


def read(path: Path | str) -> Items:
    """The networkx graphs or the SMILES in a file or a folder."""
    return list(stream(path))


def stream(path: Path | str, vocabulary: Vocabulary | None = None) -> Iterator[Any]:
    """What `read` gives, one at a time, so that the graphs need not all be in memory.

    The `vocabulary` of the model that they are for tells whether their nodes' labels are names or categories.
    """
    path = Path(path)
    items = _folder(path) if path.is_dir() else _file(path, _extension(path, READABLE, "read"))
    first = next(items, None)
    if first is None:
        raise ReproError(f"{path} holds no graphs.")
    items = chain([first], items)
    for count, item in enumerate(items if isinstance(first, str) else node_names.settled(items, vocabulary), 1):
        require_count(path, count)
        yield item


def write(items: Iterable[Any], path: Path | str, vocabulary: Vocabulary | None = None) -> None:
    """Write networkx graphs or SMILES. The file or folder appears whole or not at all.

    SMILES are taken one at a time and not kept. So are graphs, given the `vocabulary` of the model that draws them.
    """
    path, items = Path(path), iter(items)
    if (first := next(items, None)) is None:
        raise ReproError(f"There is nothing to write to {path}.")
    items = chain([first], items)
    if isinstance(first, str):
        from repro.data.formats import molecule_files  # graphs must not need RDKit

        _check(path, "molecule", [])
        molecule_files.write(items, path)
        return
    graphs: Iterable[Any] = each_simple(items)
    if vocabulary:
        schema = schema_of(*labels.records(vocabulary))
    else:
        graphs = list(graphs)
        schema = schema_of(*(chain.from_iterable(map(records, graphs)) for records in (node_records, edge_records)))
        if schema and _is_bare(format_of(path)) and not any(categories(graphs)):
            log.warning("%s cannot hold the attributes %s.", path, ", ".join(sorted({cell.name for cell in schema})))
            schema = []
    extension = _check(path, "graph", schema)
    if extension == FOLDER:
        directories.write(graphs, path, schema)
    elif extension in TABLES:
        edge_table.write(graphs, path, schema)
    else:
        with writing(path, "wt", encoding="utf-8", newline="") as file:
            file.writelines(FORMATS[extension].dump(graphs, schema))


def check_writable(path: Path | str, vocabulary: Vocabulary) -> None:
    """Raise now what `write` would raise later for samples in this vocabulary. Nothing is created."""
    _check(Path(path), vocabulary.kind, schema_of(*labels.records(vocabulary)) if vocabulary.kind == "graph" else [])


def _file(path: Path, extension: str, *, alone: bool = True) -> Iterator[Any]:
    if extension in FORMATS:
        return FORMATS[extension].read(path)
    if extension in TABLES and (keys := edge_table.key_columns(path)):
        if alone and not keys[0]:
            log.warning('%s has no column named "graph", so it is read as one graph.', path)
        return edge_table.read(path, keys)
    # In a folder, a table that names neither edges nor SMILES is an edge list without a header.
    listed = extension in TABLES and not alone and "smile" not in "".join(table.head(path)).lower()
    if listed or extension in (*EDGE_LISTS, ".txt"):
        return EDGE_LIST.read(path)
    from repro.data.formats import molecule_files  # graphs must not need RDKit

    return iter(molecule_files.read(path))


def _folder(folder: Path) -> Iterator[Any]:
    empty, kinds = [], {}
    for path in directories.members(folder, (*READABLE, ".txt")):
        item = None
        for item in _file(path, format_of(path), alone=False):
            kinds[isinstance(item, str)] = path
            if len(kinds) > 1:
                raise ReproError(f"{folder} holds graphs ({kinds[False].name}) and molecules ({kinds[True].name}).")
            yield item
        if item is None:
            empty.append(path)
    directories.skipped(folder, empty, "hold no graph")


def _is_bare(extension: str) -> bool:
    """Whether this is a format of graphs without attributes."""
    return extension in FORMATS and FORMATS[extension].require is None


def _check(path: Path, kind: Kind, schema: Schema) -> str:
    extension = _extension(path, WRITABLE[kind], f"write {kind}s to")
    if schema and _is_bare(extension):
        names = ", ".join(dict.fromkeys(cell.name for cell in schema))
        raise ReproError(f"Cannot write {path}: it would lose the labels ({names}). Use .jsonl, .graphml or .csv.")
    require = edge_table.require if extension in TABLES else FORMATS.get(extension, FORMATS[".graphml"]).require
    with located(path, action="write"):
        if require:
            require(schema)
    if extension != FOLDER or not os.path.exists(path):
        require_writable(path)
    elif not path.is_dir() or os.listdir(path):
        raise ReproError(f"Cannot write {path}: without an extension, it must be a new or empty folder.")
    return extension


def _extension(path: Path, known: Sequence[str], action: str) -> str:
    extension = format_of(path)
    if extension not in known or (extension in (PICTURE, FOLDER) and path.suffix.lower() in OPENERS):
        if action == "read" and not os.path.exists(path):
            raise ReproError(f"Cannot read {path}: there is no such file or folder.")
        raise ReproError(
            f"Cannot {action} {path}: the extension must be one of {', '.join(filter(None, known))}. "
            f"A compressed file adds one of {', '.join(OPENERS)}."
        )
    return extension
