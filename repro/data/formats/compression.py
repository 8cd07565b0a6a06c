"""Opening users' files, whose last extension may say that they are compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from repro.data.limits import MAX_BYTES, MAX_LINE
from repro.errors import ReproError
from repro.storage import atomic

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_BLOCK = 1 << 20
_SPARE_LINES = 100  # for a title and a header


def format_of(path: Path) -> str:
    """The extension that names the format, which is the last but one in a compressed file's name."""
    return (Path(path.stem) if path.suffix.lower() in OPENERS else path).suffix.lower()


def require_size(path: Path, *, lines: int = MAX_BYTES) -> None:
    """Refuse a file that is too large, compressed or not, or has too many `lines` or too long a one."""
    size = ends = line = 0
    with reading(path, "rb") as file:
        stored = path.stat().st_size
        while block := file.read(_BLOCK):
            found = block.count(b"\n") or block.count(b"\r")
            size, ends, line = size + len(block), ends + found, 0 if found else line + len(block)
            if max(stored, size) > MAX_BYTES:
                limit = f"{MAX_BYTES / 1e9:g} GB"
            elif ends > lines + _SPARE_LINES:
                limit = f"{lines:,} lines"
            elif line > MAX_LINE:
                limit = f"{MAX_LINE / 1e6:g} MB on one line"
            else:
                continue
            raise ReproError(f"Cannot read {path}: it holds more than {limit}, which is the limit. Use a part of it.")


@contextmanager
def located(path: Path, where: str = "", *, action: str = "read") -> Iterator[None]:
    """Turn a parser's `ValueError`, which says what is wrong, into an error that also says where."""
    try:
        yield
    except (ReproError, UnicodeDecodeError):
        raise
    except ValueError as error:
        raise ReproError(f"Cannot {action} {path}{where and ', '}{where}: {str(error).rstrip('.')}.") from None


@contextmanager
def reading(path: Path, mode: str, **options: str) -> Iterator[Any]:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, mode, **options) as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise ReproError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    except UnicodeDecodeError:
        raise ReproError(f"Cannot read {path}: it is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def writing(path: Path, mode: str, **options: str) -> Iterator[Any]:
    """The file appears whole or not at all."""
    try:
        with atomic(path) as scratch, OPENERS.get(path.suffix.lower(), open)(scratch, mode, **options) as file:
            yield file
    except OSError as error:
        raise ReproError(f"Cannot write {path}: {error.strerror or error}.") from None
