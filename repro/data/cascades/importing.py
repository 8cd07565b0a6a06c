"""From an original release, which holds personal data, to a file of trees and counts in the cache."""

import logging
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from repro import data
from repro.data import cascades
from repro.data.cascades import files as cascade_files
from repro.data.cascades import releases as cascade_releases
from repro.data.cascades.releases import File
from repro.data.cascadeset import MAX_USERS, PROFILE, Cascades, Users
from repro.errors import ReproError, require_known

# What a release must hold, and how many cascades the recorded runs had.
_EXPECTED = {
    "weibo": ("Weibo.txt and Weibo/*.json", 4513),
    "pheme": ("the events' folders, each with rumours/ and non-rumours/", 6425),
    "twitter15": ("twitter15/label.txt and twitter15/tree/", 1490),
    "twitter16": ("twitter16/label.txt and twitter16/tree/", 818),
}
# The lots of two small Weibo events that the recorded runs lack, as our copy of the labels did.
_UNRECORDED = (0.7400462913016952, 0.9591381655857987)

log = logging.getLogger("repro")


def import_release(name: str, path: Path | str, *, complete: bool = False) -> Path:
    """Convert a release, given as a folder or a zip or tar archive, and return the file that `load` will read.

    The 151 Weibo events that the recorded runs lack are left out, unless `complete` asks for them.
    """
    name, path = name.lower(), Path(path).expanduser()
    require_known("cascade data set", name, cascades.RELEASES)
    target = cascades.places(name)[-1]
    cascade_files.check_writable(target)
    found = read_release(name, path, complete=complete)
    cascade_files.write(found, target)
    data.forget()
    if len(found) != (expected := _EXPECTED[name][1]):
        log.warning("This import has %s cascades, and the recorded runs had %s.", f"{len(found):,}", f"{expected:,}")
    if (first := cascades.find(name)) != target:
        log.warning("While REPRO_DATA is set, %s is read in place of this import.", first)
    return target


def read_release(name: str, path: Path, *, complete: bool = False) -> Cascades:
    """The cascades come in the order of their lots, which keeps nothing of the order of their ids."""
    try:
        if name == "weibo":
            found = list(cascade_releases.weibo(_files(path), complete))
        elif name == "pheme":
            found = list(cascade_releases.pheme(_files(path)))
        else:
            found = list(cascade_releases.twitter(_files(path), name))
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise ReproError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    except RuntimeError as error:  # a password, or a kind of zip compression that Python lacks
        raise ReproError(f"Cannot read {path}: {error}. Unpack it, and give the folder.") from None
    if not found:
        raise ReproError(
            f"{path} is not the {name} release, which holds {_EXPECTED[name][0]}. If it holds another archive, "
            f"unpack it and give that one. The release is at {cascades.RELEASES[name]}"
        )
    labels, trees = zip(*found, strict=True)
    rows = np.concatenate(trees)
    users = Users(PROFILE[: rows.shape[1] - 2], np.array([len(tree) for tree in trees]), rows[:, 2:].astype(float))
    result = Cascades(users, rows[:, 0], rows[:, 1].astype(float), np.array(labels))
    lots = cascades.lots(result)
    kept = np.flatnonzero((result.sizes <= MAX_USERS) & (complete | ~np.isin(lots, _UNRECORDED)))
    return result.select(kept[lots[kept].argsort(kind="stable")])


def _files(path: Path) -> Iterator[File]:
    """An archive is read in place, once through: nothing is extracted."""
    if path.is_dir():
        top = path.resolve().name
        for file in path.rglob("*.*"):
            yield File(f"/{top}/{file.relative_to(path).as_posix()}", file.stat().st_size, file.read_bytes)
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:  # this goes by content, and PHEME's .tar.bz2 is said to be gzip
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield File(f"/{path.stem}/{member.name}", member.size, content.read)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                yield File(f"/{path.stem}/{entry.filename}", entry.file_size, partial(archive.read, entry))
    else:
        raise ReproError(f"Cannot read {path}: it is neither a folder nor a whole zip or tar archive.")
