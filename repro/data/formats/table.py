"""Delimited text, read as people and spreadsheets save it, and written so that a spreadsheet runs none of it."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from repro.data.formats.compression import format_of, reading, require_size, writing
from repro.errors import ReproError

if TYPE_CHECKING:
    import pandas as pd

DELIMITERS = ",;\t|"
PREAMBLE = 50  # lines among which the header must be
MAX_LINES = 50_000_000

_HEAD = 1 << 20  # characters
_CHUNK = 250  # rows that are Python objects at once; many more keep the garbage collector busy
# A formula, or text with space at an end. Apostrophes may come first, which is what makes `escape` reversible.
_UNSAFE = re.compile(r"'*(?![+-][0-9]*\.?[0-9]+([eE][+-]?[0-9]+)?\Z)([=+@\s-]|.*\s\Z)", re.DOTALL)


class Header(NamedTuple):
    line: int  # counted from 1
    delimiter: str
    cells: list[str]


def columns(path: Path, wanted: Collection[str]) -> list[str]:
    """The names that `read` would give the columns, from the first lines alone; none if no `wanted` one is there."""
    header = _find_header(path, wanted)
    return [name for name in _names(header, wanted) if name] if header else []


def read(path: Path, wanted: Collection[str], *, others: bool = False) -> "pd.DataFrame":
    """The `wanted` columns that the file has, as text, indexed by line number. An empty cell is "".

    The header is the line that has the most `wanted` names, in any letter case and spacing. They come back spelt as
    in `wanted`, and given `others`, the other named columns come too. Cells are trimmed, and `escape` is undone.
    """
    import pyarrow as pa

    require_size(path, lines=MAX_LINES)
    header = _find_header(path, wanted)
    if header is None:
        raise ReproError(
            f"Cannot read {path}: none of its first {PREAMBLE} lines names any of the columns {', '.join(wanted)}. "
            "Add a header, and save the file as UTF-8."
        )
    names = _names(header, wanted)
    kept = [k for k, name in enumerate(names) if name and (others or name in wanted)]
    if twice := [names[k] for k in kept if names.count(names[k]) > 1]:
        raise ReproError(f"Cannot read {path}, line {header.line}: two columns are named {twice[0]!r}.")
    schema = pa.schema([("", pa.int64()), *((names[k], pa.large_string()) for k in kept)])
    batches = []
    with reading(path, "rt", encoding="utf-8-sig", newline="") as file:
        records = rows(file, header, path)
        while chunk := list(islice(records, _CHUNK)):
            cells = list(zip(*(row if len(row) == len(names) else _fit(row, k, header, path) for k, row in chunk)))
            batches.append(pa.record_batch([[k for k, _ in chunk], *(cells[k] for k in kept)], schema))
    table = pa.Table.from_batches(batches, schema).to_pandas().set_index("").rename_axis("line")
    del batches
    for name in table:
        trimmed, marked = table[name].str.strip(), table[name].str.startswith("'")
        table[name] = trimmed.mask(marked, table[name][marked].map(unescape)) if marked.any() else trimmed
    return table


def write(path: Path, names: Sequence[str], records: Iterable[Iterable[Any]]) -> None:
    """Write a header and rows, with tabs if the extension is `.tsv`. Text is escaped, and None is an empty cell."""
    with writing(path, "wt", encoding="utf-8", newline="") as file:
        # The writer quotes a carriage return only if its own lines end in one, so theirs is taken off afterwards.
        lines = SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n"))
        writer = csv.writer(lines, delimiter="\t" if format_of(path) == ".tsv" else ",")
        writer.writerows([escape(c) if isinstance(c, str) else c for c in row] for row in chain([names], records))


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula, or that trimming would change.

    >>> [escape(text) for text in ("=1+1", "-1", "red")]
    ["'=1+1", '-1', 'red']
    """
    return f"'{text}" if _UNSAFE.match(text) else text


def unescape(cell: str) -> str:
    """The inverse of `escape`."""
    return cell[1:] if cell.startswith("'") and _UNSAFE.match(cell[1:]) else cell


def key(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold()


def head(path: Path) -> list[str]:
    """The first lines: enough for a title, a header and some rows. A title in another encoding does no harm here."""
    with reading(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        return file.read(_HEAD).split("\n")[: 2 * PREAMBLE]


def headers(lines: list[str], number: int, delimiters: str = DELIMITERS) -> list[Header]:
    """A line, taken for a header under each delimiter."""
    line = lines[number - 1][: csv.field_size_limit()]
    return [Header(number, one, next(csv.reader([line], delimiter=one, skipinitialspace=True))) for one in delimiters]


def rows(lines: Iterable[str], header: Header, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row below the header, less blank rows and repeats of the header."""
    below = chain(islice(lines, header.line, None), ["\n"])  # This last line is a blank row, unless a quote is open.
    reader = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True)
    keys, last, start = list(map(key, header.cells)), header.cells[-1], header.line + 1
    try:
        for row in reader:
            number, start = start, header.line + reader.line_num + 1
            if "".join(row).strip(" \t\xa0\x1a") and not (row[-1] == last and list(map(key, row)) == keys):
                yield number, row
    except csv.Error as error:
        raise ReproError(f"Cannot read {path}, line {start}: {error}. Is a quotation mark left open?") from None
    if row:
        raise ReproError(f"Cannot read {path}, line {number}: a quotation mark is never closed.")


def _find_header(path: Path, wanted: Collection[str]) -> Header | None:
    lines, keys = head(path), set(map(key, wanted))

    def merit(header: Header) -> tuple[int, int]:
        """A title may hold a name too, but the header has more of them, or else more columns."""
        return len(keys.intersection(map(key, header.cells))), sum(map(bool, header.cells))

    best = max((one for k in range(min(len(lines), PREAMBLE)) for one in headers(lines, k + 1)), key=merit)
    return best if merit(best)[0] else None


def _names(header: Header, wanted: Collection[str]) -> list[str]:
    spelling = {key(name): name for name in wanted}
    return [spelling.get(key(cell)) or unescape(cell if cell[:1] == "'" else cell.strip()) for cell in header.cells]


def _fit(row: list[str], number: int, header: Header, path: Path) -> list[str]:
    """Empty cells may be missing at the end of a row, or left over. Any other surplus may have shifted the row."""
    width = len(header.cells)
    if "".join(row[width:]).strip():
        raise ReproError(
            f"Cannot read {path}, line {number}: it has {len(row)} cells, and the header has {width}. "
            f"Put quotation marks around text that holds {header.delimiter!r}."
        )
    return [*row, *[""] * width][:width]
