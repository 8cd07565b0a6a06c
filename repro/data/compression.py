"""Files whose last extension may say that they are compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from repro.errors import ReproError
from repro.storage import atomic

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
MAX_BYTES = 2_000_000_000  # in a file, once it is decompressed


def format_of(path: Path) -> str:
    """The extension that names the format, which is the last but one in a compressed file's name."""
    return (Path(path.stem) if path.suffix.lower() in OPENERS else path).suffix.lower()


def require_size(path: Path, *, size: int = MAX_BYTES, lines: int = MAX_BYTES) -> None:
    """Refuse a file of more than `size` bytes, compressed or not, or more than `lines` lines. Nothing is kept."""
    with reading(path, "rb") as file:
        stored, seen, ends = path.stat().st_size, 0, 0
        while max(stored, seen) <= size and ends <= lines and (block := file.read(1 << 20)):
            seen += len(block)
            ends += block.count(b"\n") or block.count(b"\r")
    if max(stored, seen) > size or ends > lines:
        limit = f"{lines:,} lines" if ends > lines else f"{size / 1e6:,g} MB"
        raise ReproError(f"Cannot read {path}: it holds more than {limit}, which is the limit. Use a part of it.")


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
