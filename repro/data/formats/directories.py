"""A folder of files, in the order of their names, and a folder with a file for each graph."""

import logging
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import networkx as nx

from repro.data.formats.compression import format_of
from repro.data.formats.graph_formats import EDGE_LIST, FORMATS
from repro.data.formats.schema import Schema
from repro.errors import ReproError
from repro.storage import new_folder

_NOTES = re.compile(r"(?i)(readme|licen[cs]e|notes?)\b")

log = logging.getLogger("repro")


def members(folder: Path, extensions: Collection[str]) -> list[Path]:
    """The files with these extensions, with 2 before 10. The rest are counted, apart from hidden ones."""
    try:
        paths = sorted((path for path in folder.iterdir() if path.name[0] != "."), key=_natural)
    except OSError as error:
        raise ReproError(f"Cannot read {folder}: {error.strerror}.") from None
    wanted = {path: format_of(path) in extensions and not _NOTES.match(path.name) and path.is_file() for path in paths}
    if not any(wanted.values()):
        raise ReproError(f"{folder} has no file that ends in {', '.join(extensions)}. Subfolders are not searched.")
    skipped(folder, [path for path in paths if not wanted[path]], "are notes, folders or in no known format")
    return [path for path in paths if wanted[path]]


def skipped(folder: Path, paths: list[Path], reason: str) -> None:
    if paths:
        log.warning(
            "Skipped %d files of %s that %s: %s.", len(paths), folder, reason, ", ".join(p.name for p in paths[:5])
        )


def write(graphs: Iterable[nx.Graph], folder: Path, schema: Schema) -> None:
    """Edge lists or, to keep attributes, GraphML. The folder must be new or empty, and appears whole or not at all."""
    extension, form = (".graphml", FORMATS[".graphml"]) if schema else (".edgelist", EDGE_LIST)
    try:
        with new_folder(folder.resolve()) as scratch:
            for k, graph in enumerate(graphs):
                with (scratch / f"{k:07}{extension}").open("w", encoding="utf-8", newline="") as file:
                    file.writelines(form.dump([graph], schema))
    except OSError as error:
        raise ReproError(f"Cannot write {folder}: {error.strerror or error}.") from None


def _natural(path: Path) -> tuple[list[int | str], str]:
    return [int(part) if k % 2 else part for k, part in enumerate(re.split(r"([0-9]+)", path.name))], path.name
