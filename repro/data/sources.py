"""Pinned upstream files: where they are looked for, and how they are fetched and checked."""

import hashlib
import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from repro.errors import ReproError
from repro.storage import atomic, cache_folder

TIMEOUT = 10  # seconds of silence, so that a machine without a network finds out soon


class Unavailable(ReproError):
    """A file is not on this machine and could not be downloaded."""


@dataclass(frozen=True)
class Source:
    """An upstream file, pinned by its hash."""

    file: str
    url: str
    sha256: str


def folders(name: str = "raw") -> tuple[Path, ...]:
    """Where files are looked for, in order. Only the last, the cache, is ever written to."""
    data = os.environ.get("REPRO_DATA")
    cache = cache_folder() / name
    return (Path(data).expanduser().absolute() / name, cache) if data else (cache,)


def is_present(source: Source) -> bool:
    """Whether `locate` would succeed without a download."""
    return any(_is_intact(folder / source.file, source) for folder in folders())


def locate(source: Source) -> Path:
    """The path of a copy whose hash has just been checked, downloading one if need be."""
    paths = [folder / source.file for folder in folders()]
    for path in paths:
        if _is_intact(path, source):
            return path
    if os.environ.get("REPRO_OFFLINE", "") not in ("", "0"):
        raise _unavailable(source, paths, "REPRO_OFFLINE forbids downloads")
    try:
        _download(source, paths[-1])
    except OSError as error:  # which covers the network's errors as well as a full or read-only disk
        raise _unavailable(source, paths, f"the download failed ({error.strerror or type(error).__name__})") from error
    except Unavailable as error:
        raise _unavailable(source, paths, str(error)) from None
    return paths[-1]


def _is_intact(path: Path, source: Source) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == source.sha256
    except OSError:
        return False


def _download(source: Source, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # in a notebook, its unused progress bar asks for widgets
        import pooch  # slow to import, and seldom needed

    with atomic(path) as scratch:
        pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=1 << 16)(source.url, scratch, None)
        if not _is_intact(scratch, source):
            raise Unavailable("the download does not match its checksum")


def _unavailable(source: Source, paths: list[Path], reason: str) -> Unavailable:
    damaged = "".join(f" The copy at {path} is damaged or unreadable." for path in paths if os.path.exists(path))
    return Unavailable(
        f"Cannot get {source.file}: {reason}.{damaged} Download {source.url} and save it as {paths[-1]}, "
        f"or set REPRO_DATA to a folder that holds raw/{source.file}."
    )
