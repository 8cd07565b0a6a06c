"""Users' files of cascades, with one row for each user: Parquet, or CSV and TSV, which may be compressed.

The command line asks here whether any file holds cascades, so pandas is imported only once one is read or written.
"""

import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from repro.data.cascadeset import PROFILE, Cascades, Users
from repro.data.formats import table
from repro.data.formats.compression import OPENERS, format_of, reading, require_size, writing
from repro.errors import ReproError
from repro.storage import require_writable

if TYPE_CHECKING:
    import pandas as pd

    from repro.data.cascades.sheet import Sheet

TREE = ("cascade", "node", "parent")
COLUMNS = (*TREE, "delay_s", *PROFILE, "label")
PARQUET, TEXT_FORMATS = ".parquet", (".csv", ".tsv")
MAX_ROWS = 10_000_000
_HARMLESS = r"event$|Unnamed: |__index_level_"

log = logging.getLogger("repro")


def is_cascade_file(path: Path | str) -> bool:
    """Whether this is Parquet, or a table with at least two of the columns cascade, node and parent, and no SMILES."""
    path = Path(path)
    if format_of(path) not in TEXT_FORMATS or not os.path.isfile(path):
        return format_of(path) == PARQUET
    names = table.columns(path, [*TREE, "smiles"])
    return len(set(TREE).intersection(names)) > 1 and "smiles" not in names


def read(path: Path | str) -> Cascades:
    """The cascades in a file, each checked to be a tree. Its users are in time order, if it gives delays."""
    return _cascades(_open(Path(path)))


def from_frame(frame: "pd.DataFrame") -> Cascades:
    """As `read`, for a DataFrame."""
    return _cascades(_sheet(frame, "the DataFrame"))


def read_users(given: "Path | str | pd.DataFrame") -> Users:
    """The users to generate trees on, with their ids. Without a column `cascade`, they make one cascade."""
    from repro.data.cascades.frames import users

    sheet = _open(Path(given)) if isinstance(given, str | os.PathLike) else _sheet(given, "the DataFrame")
    return users(sheet)


def write(cascades: Cascades, path: Path | str) -> None:
    """The file appears whole or not at all."""
    path = Path(path)
    check_writable(path)
    if not len(cascades):
        raise ReproError(f"There is nothing to write to {path}.")
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = pa.Table.from_pandas(cascades.to_frame(), preserve_index=False)
    if format_of(path) == PARQUET:
        fields = [
            field.with_type(pa.string()) if field.type == pa.large_string() else field for field in columns.schema
        ]
        with writing(path, "wb") as file:
            pq.write_table(columns.cast(pa.schema(fields)), file, compression="zstd")
    else:
        rows = (row for batch in columns.to_batches(10_000) for row in zip(*batch.to_pydict().values(), strict=True))
        table.write(path, columns.column_names, rows)


def check_writable(path: Path | str) -> None:
    """Raise now what `write` would raise later. Nothing is created."""
    path = Path(path)
    _require_format(path, "write cascades to")
    require_writable(path)


def _require_format(path: Path, action: str) -> None:
    if format_of(path) not in TEXT_FORMATS and path.suffix.lower() != PARQUET:
        raise ReproError(
            f"Cannot {action} {path}: the extension must be one of {PARQUET}, {', '.join(TEXT_FORMATS)}. "
            f"A compressed text file adds one of {', '.join(OPENERS)}."
        )


def _open(path: Path) -> "Sheet":
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    _require_format(path, "read cascades from")
    if format_of(path) != PARQUET:
        require_size(path, lines=MAX_ROWS)
        _name_unused(table.columns(path, COLUMNS))
        return _sheet(table.read(path, COLUMNS), str(path), "line")
    try:
        with reading(path, "rb") as file, pq.ParquetFile(file) as parquet:
            _require_rows(parquet.metadata.num_rows, str(path))
            names = parquet.schema_arrow.names
            _name_unused(names)
            columns = parquet.read([name for name in names if _spelt(name)])
    except pa.ArrowException as error:
        raise ReproError(f"Cannot read {path}: it is not a sound Parquet file ({error}).") from None
    # Arrow's own types keep every digit of long ids in a column with gaps.
    return _sheet(columns.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True), str(path))


def _sheet(frame: "pd.DataFrame", title: str, unit: str = "row") -> "Sheet":
    """The known columns, under our names. Lines keep their numbers, and rows are counted from 0."""
    import pandas as pd

    from repro.data.cascades.sheet import Sheet

    if not isinstance(frame, pd.DataFrame):
        raise ReproError(f"Expected a file or a pandas DataFrame, not {type(frame).__name__}.")
    _require_rows(len(frame), title)
    if unit == "row":
        levels = [name for name in frame.index.names if _spelt(name) and name not in frame]
        frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    _name_unused(frame.columns)
    frame = frame.loc[:, [bool(_spelt(name)) for name in frame]].rename(columns=_spelt).rename_axis(unit)
    if frame.columns.has_duplicates:
        raise ReproError(f"Cannot read {title}: two columns are named {frame.columns[frame.columns.duplicated()][0]}.")
    if not len(frame.columns):
        raise ReproError(f"Cannot read {title}: it has none of the columns {', '.join(COLUMNS)}.")
    if not len(frame):
        raise ReproError(f"Cannot read {title}: it has no rows.")
    return Sheet(frame, title)


def _cascades(sheet: "Sheet") -> Cascades:
    from repro.data.cascades.frames import cascades

    if missing := [name for name in TREE if name not in sheet.frame]:
        raise ReproError(f"Cannot read {sheet.title}: it has no column {' or '.join(missing)}, which cascades need.")
    return cascades(sheet)


def _require_rows(count: int, title: str) -> None:
    if count > MAX_ROWS:
        raise ReproError(
            f"Cannot read {title}: it has {count:,} rows, and the limit is {MAX_ROWS:,}. Use a part of it."
        )


def _spelt(name: object) -> str | None:
    return next((known for known in COLUMNS if table.key(known) == table.key(str(name))), None)


def _name_unused(names: Iterable[object]) -> None:
    """A misspelt feature would otherwise go unseen. PHEME's `event` and a saved index are no cause for a warning."""
    unused = [repr(name) for name in names if not _spelt(name) and not re.match(_HARMLESS, str(name))]
    if unused:
        log.warning("Not used: the columns %s. The known ones are %s.", ", ".join(unused), ", ".join(COLUMNS))
