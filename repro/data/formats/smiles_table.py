"""Find the SMILES in a text table as people and spreadsheets save it."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from repro.data.chemistry import as_written
from repro.data.formats import table
from repro.data.formats.compression import reading, require_size
from repro.data.formats.table import PREAMBLE, Header
from repro.data.limits import MAX_ITEMS
from repro.errors import ReproError

NO_STRUCTURE = "?"  # stands for a draw without a structure, which a blank line would lose

_DELIMITERS = table.DELIMITERS + " "
# A column called plain "smiles" goes before one such as "canonical_smiles" or "SMILES (parent)".
_NAMES = (r"(?i)\W*smiles\W*", r"(?i)\W*(\w+[ -])?\w*smiles?(_\w+|\d+| string| ?\(\w+\))?\W*")
_SPELLING = re.compile(r"\?|(?=.*[A-Za-z*])(\[[^][\s,;|]*\]|Cl|Br|[BCNOPSFIbcnops*\d().=#$:/\\%@+<>~-])+")
_SEPARATOR = re.compile(r"[\s,;|]")

Column = tuple[Header, int]

log = logging.getLogger("repro")


def read_column(path: Path) -> list[str]:
    """The SMILES column under its header or, if there is none, the first field of each line. Invalid ones stay."""
    require_size(path, lines=MAX_ITEMS)
    column = _find_column(table.head(path), path)
    smiles, empty = [], []
    # SMILES are ASCII, so a name in another encoding does no harm.
    with reading(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        for number, cell in _cells(file, column, path) if column else _first_fields(file, path):
            if cell:
                smiles.append(cell)
            else:
                empty.append(str(number))
    if empty:
        log.warning("Skipped %d rows of %s that have no SMILES, on lines %s.", len(empty), path, ", ".join(empty[:5]))
    return smiles


def spells_smiles(text: str) -> bool:
    """Whether the text is made of SMILES symbols. An unclosed ring is an invalid draw, whereas a title is no draw."""
    return _SPELLING.fullmatch(text) is not None


def _find_column(lines: list[str], path: Path) -> Column | None:
    """A title may mention SMILES too, so take the last likely header before the first molecule."""
    found = None
    for number in range(1, min(len(lines), PREAMBLE) + 1):
        if found and _holds_smiles(lines[:number], found):
            break
        found = _as_header(lines, number, path) or found
    return found


def _as_header(lines: list[str], number: int, path: Path) -> Column | None:
    """A line is a header if, under some delimiter, it names a column of SMILES and there are SMILES below that name."""
    for pattern in _NAMES:
        for header in table.headers(lines, number, _DELIMITERS):
            named = [k for k, name in enumerate(header.cells) if len(name) < 100 and re.fullmatch(pattern, name)]
            filled = [k for k in named if _holds_smiles(lines, (header, k))]
            if len(filled) > 1:
                raise ReproError(
                    f"{path}, line {number}, has several SMILES columns: "
                    f'{", ".join(header.cells[k] for k in filled)}. Name only the one to read "smiles".'
                )
            if filled:
                return header, filled[0]
    return None


def _holds_smiles(lines: list[str], column: Column) -> bool:
    """Whether SMILES are below a name. These lines may end in the middle of a quoted cell, which is no fault."""
    header, k = column
    below = (line[: csv.field_size_limit() // len(lines)] for line in lines[header.line :])
    rows = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True)
    return any(spells_smiles(_fields(row[k])[0]) for row in rows if k < len(row))


def _cells(lines: Iterable[str], column: Column, path: Path) -> Iterator[tuple[int, str]]:
    """The line number and SMILES of each row below the header."""
    header, k = column
    for number, row in table.rows(lines, header, path):
        if not _is_blank(header.delimiter.join(row)):
            yield number, _fields(row[k])[0] if k < len(row) else ""


def _first_fields(lines: Iterable[str], path: Path) -> Iterator[tuple[int, str]]:
    """The line number and first field of each line after the title, if there is one."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if not _is_blank(line))
    start = list(islice(filled, PREAMBLE))
    head = [_fields(line) for _, line in start]
    first = next((k for k, fields in enumerate(head) if spells_smiles(fields[0])), len(head))
    # Names such as C1 are made of SMILES symbols too, so see whether the molecules are in another field.
    leading, others = (sum(any(map(as_written, row[part])) for row in head) for part in (slice(1), slice(1, None)))
    if start and (first == len(head) or others > 2 * leading):
        raise ReproError(
            f"Found no SMILES in {path}, which starts with {start[0][1].strip()[:60]!r}. Put them first "
            'on each line, or under a header that names their column "smiles", and save the file as UTF-8. '
            'A table of edges needs the columns "graph", "source" and "target".'
        )
    if first:
        log.warning("Skipped %s up to line %d as a title: it does not start with SMILES.", path, start[first - 1][0])
    return ((number, _fields(line)[0]) for number, line in chain(start[first:], filled))


def _fields(line: str) -> list[str]:
    return [field.strip("\"'") for field in _SEPARATOR.split(line.strip())]


def _is_blank(line: str) -> bool:
    return not line.strip(_DELIMITERS + '"\n\x1a\xa0') or line.lstrip().startswith("# ")
