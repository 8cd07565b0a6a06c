"""Where the cache lives, and how to write a file so that a crash never leaves half of it."""

import glob
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from repro.errors import ReproError

STALE_SECONDS = 3_600  # scratch that is untouched for this long was left by a killed process


def cache_folder() -> Path:
    """`REPRO_CACHE` if it is set, or else the user's cache folder."""
    return Path(os.environ.get("REPRO_CACHE") or user_cache_path("repro"))


def require_writable(path: Path) -> None:
    """Refuse, before the work, a path where no file can be put. Nothing is created."""
    if os.path.isdir(path):
        raise ReproError(f"Cannot write {path}: it is a folder.")
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise ReproError(f"Cannot write {path}: {folder} is not a folder that you may write in.")


def require_free(path: Path, overwrite: bool) -> None:
    """Refuse to replace a file unasked. A folder is never replaced, which its writers check."""
    if os.path.lexists(path) and not path.is_dir() and not overwrite:
        raise ReproError(f"{path} exists. Choose another name, or add --overwrite (in Python, overwrite=True).")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, and move it onto `path` once it is whole."""
    with _scratch(path) as scratch:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, and move it to `path`, which must be new or empty, once it is whole."""
    if os.path.lexists(path) and (not path.is_dir() or os.listdir(path)):
        raise ReproError(f"{path} exists. Choose a new folder.")
    with _scratch(path) as parent:
        (scratch := parent / path.name).mkdir(parents=True)
        yield scratch
        scratch.rename(path)


def sweep(path: Path, age: float) -> None:
    """Delete what writes to `path` left behind `age` seconds ago or more. A younger one may still be going on."""
    for scratch in path.parent.glob(f".repro-{'[0-9a-f]' * 8}.{glob.escape(path.name)}"):
        with suppress(OSError):  # another process may be sweeping too
            if abs(time.time() - scratch.stat().st_mtime) >= age:
                _remove(scratch)


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    sweep(path, STALE_SECONDS)
    scratch = path.with_name(f".repro-{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
    finally:
        _remove(scratch)


def _remove(scratch: Path) -> None:
    if scratch.is_dir():
        shutil.rmtree(scratch)
    else:
        scratch.unlink(missing_ok=True)
