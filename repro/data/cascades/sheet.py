"""The cells of a table of cascades: ids, numbers and flags as people save them, and a list of what is wrong."""

import reprlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from repro.data.graphset import Integers
from repro.errors import ReproError

MAX_VALUE = 1e15
EMPTY = ("", "na", "n/a", "nan", "none", "null", "<na>", "\\n")  # in lower case, as various programs write a gap
_SHOWN = 3  # rows that are listed for each problem
_FLAGS = dict.fromkeys(["1", "1.0", "true", "t", "yes", "y"], 1.0)
_FLAGS |= dict.fromkeys(["0", "0.0", "false", "f", "no", "n"], 0.0)


class Sheet:
    """A table whose index is named "line" or "row". Problems gather until `check` reports them all."""

    def __init__(self, frame: pd.DataFrame, title: str) -> None:
        self.frame, self.title = frame, title
        self.problems: list[str] = []

    def flag(self, rows: NDArray[np.bool_], problem: str, column: str, advice: str = "") -> None:
        if rows.any():
            self.problems.append(f"{problem}, {self.where(rows, column)}. {advice}".strip())

    def where(self, rows: NDArray[np.bool_], column: str) -> str:
        """A count of the rows, and the first few by cascade and number, each with its cell in `column`."""
        count, places = int(rows.sum()), []
        for number, row in self.frame.iloc[np.flatnonzero(rows)[:_SHOWN]].astype(object).iterrows():
            cascade = f"cascade {_shown(row['cascade'])}, " if "cascade" in row else ""
            places.append(f"{cascade}{self.frame.index.name} {number} ({column} {_shown(row[column])})")
        more = f"; and {count - _SHOWN:,} more" if count > _SHOWN else ""
        return f"in {count:,} row{'s' * (count > 1)}: {'; '.join(places)}{more}"

    def check(self) -> None:
        if self.problems:
            raise ReproError("\n- ".join([f"Cannot read {self.title}:", *self.problems]))

    def texts(self, column: str) -> tuple[Integers, pd.Series]:
        """A code for each row, and the trimmed text of each code. An empty cell is ""."""
        try:
            codes, values = pd.factorize(self.frame[column])
        except (TypeError, NotImplementedError):
            raise ReproError(f"Cannot read {self.title}: each cell of {column} must hold one value.") from None
        return codes, pd.Series([*map(str, values.tolist()), ""], dtype="string").str.strip()  # the code -1 is last

    def ids(self, column: str) -> tuple[Integers, pd.Series]:
        """As `texts`, where 7.0 is 7, since pandas saves a column of whole numbers with a gap in it as floats."""
        codes, texts = self.texts(column)
        floats = texts.str.fullmatch(r"-?[0-9]+\.0+|[0-9](\.[0-9]+)?[eE]\+[0-9]{2}").to_numpy(bool)
        values = np.zeros(len(texts))
        values[floats] = texts[floats].astype(float)
        # A float holds every whole number below 2^53, and a spreadsheet shortens those from 10^11.
        rounded = np.abs(values) >= np.where(texts.str.contains("+", regex=False), 1e11, 2**53)
        advice = "Save ids as text or as integers: in pandas, with the dtype Int64 or string."
        self.flag(rounded[codes], "An id has been rounded as a float", column, advice)
        texts[floats & ~rounded] = values[floats & ~rounded].astype(np.int64).astype(str)
        return codes, texts

    def flags(self, column: str) -> NDArray[np.floating]:
        codes, texts = self.texts(column)
        values = texts.str.lower().map(_FLAGS).to_numpy(float, na_value=np.nan)[codes]
        self.flag(np.isnan(values), f"{column} is missing, or is not true or false", column)
        return values

    def numbers(self, column: str, *, whole: bool = False) -> NDArray[np.floating]:
        """NaN stands for an empty cell, and infinity for any other that is not a number within the limit."""
        cells = self.frame[column]
        if cells.dtype.kind in "mbiuf":
            values = (cells.dt.total_seconds() if cells.dtype.kind == "m" else cells).to_numpy(float, na_value=np.nan)
        else:
            codes, texts = self.texts(column)
            readings = _read(texts, ".", ","), _read(texts, ",", ".")
            faults = [(np.isinf(one) | (whole & (np.floor(one) < one))).sum() for one in readings]
            values, other = (one[codes] for one in (readings if faults[0] <= faults[1] else readings[::-1]))
            if not any(faults):
                advice = "Save numbers without thousands separators, and with other than three decimals."
                self.flag(np.abs(values - other) > 0, "A number can be read in two ways", column, advice)
        return np.where(np.abs(values) > MAX_VALUE, np.inf, values)


def _read(texts: pd.Series, point: str, separator: str) -> NDArray[np.floating]:
    """Numbers with this decimal mark, and maybe this separator of thousands."""
    gap = f"[{separator} '\xa0\u202f]"
    digits = f"([0-9]+|[1-9][0-9]{{0,2}}({gap}[0-9]{{3}})+)"
    valid = texts.str.fullmatch(f"[+-]?({digits}([{point}][0-9]*)?|[{point}][0-9]+)([eE][+-]?[0-9]+)?").to_numpy(bool)
    values = np.where(texts.str.lower().isin(EMPTY), np.nan, np.inf)
    values[valid] = texts[valid].str.replace(gap, "", regex=True).str.replace(point, ".").astype(float)
    return values


def _shown(cell: object) -> str:
    text = "" if pd.isna(cell) else str(cell)
    return reprlib.repr(text) if text else "empty"
