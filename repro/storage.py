"""Where the cache lives, and how to write a file so that a crash never leaves half of it."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from repro.errors import ReproError


def cache_folder() -> Path:
    """`REPRO_CACHE` if it is set, or else the user's cache folder."""
    return Path(os.environ.get("REPRO_CACHE") or user_cache_path("repro"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, and move it onto `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, and move it to `path`, which must be new, once it is whole."""
    if path.exists():
        raise ReproError(f"{path} exists. Choose a new folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as parent:
        (scratch := Path(parent, path.name)).mkdir()
        yield scratch
        scratch.rename(path)
