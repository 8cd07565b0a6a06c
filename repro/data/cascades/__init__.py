"""The cascade benchmarks: where their files are, and how they are split. They are never downloaded."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from repro.data.cascades import files as cascade_files
from repro.data.cascades.simulation import simulate
from repro.data.cascadeset import Cascades
from repro.data.dataset import Dataset
from repro.data.sources import Unavailable, folders

_TWITTER = "https://www.dropbox.com/s/7ewzdrbelpmrnxu/rumdetect2017.zip?dl=0"
RELEASES = {
    "weibo": "https://www.dropbox.com/s/46r50ctrfa0ur1o/rumdect.zip?dl=0",
    "pheme": "https://figshare.com/articles/dataset/PHEME_dataset_for_Rumour_Detection_and_Veracity_Classification/6392078",
    "twitter15": _TWITTER,
    "twitter16": _TWITTER,
}
TEST, VAL = 0.2, 0.1


def places(name: str) -> list[Path]:
    """Where a benchmark's file is looked for, in order. An import writes to the last."""
    return [folder / f"{name}.parquet" for folder in folders("cascades")]


def find(name: str) -> Path | None:
    return next((path for path in places(name) if path.is_file()), None)


def load(name: str) -> Dataset[Cascades]:
    """A benchmark's splits. Raises `Unavailable` if it has not been imported."""
    if not (path := find(name)):
        raise Unavailable(
            f"The data set {name} is not on this machine, and is never downloaded for you, since it holds personal "
            f"data. Get the original release from {RELEASES[name]} and run `repro data import {name} PATH`, "
            f"or set REPRO_DATA to a folder that holds cascades/{name}.parquet."
        )
    found = cascade_files.read(path)
    nameless = replace(found.users, cascade_ids=None, node_ids=None)  # the ids are in time order
    return Dataset(name, name, "cascade", *split(replace(found, users=nameless)))


def stand_in(name: str) -> Dataset[Cascades]:
    """Seeded, simulated cascades with the benchmark's columns, which need no file."""
    return Dataset(f"{name}-simulated", name, "cascade", *split(simulate(name)))


def prepare(dataset: Dataset[Cascades]) -> tuple[Cascades, Cascades]:
    return dataset.train, dataset.val


def split(cascades: Cascades) -> tuple[Cascades, Cascades, Cascades]:
    """About 70% for training, 10% for validation and 20% for testing, each in the order of its lots."""
    drawn = lots(cascades)
    _, which, counts = np.unique(drawn, return_inverse=True, return_counts=True)
    ties = [cascades.select([k]).fingerprint if tied else "" for k, tied in enumerate(counts[which] > 1)]
    order = np.lexsort((np.array(ties), drawn))
    test, val, train = np.split(order, drawn[order].searchsorted([TEST, TEST + VAL]))
    return cascades.select(train), cascades.select(val), cascades.select(test)


def lots(cascades: Cascades) -> NDArray[np.floating]:
    """[K], a number in [0, 1) from a hash of each cascade's delays and its source's profile.

    It depends neither on ids, nor on how ties in time were broken, nor on what else the file holds, so a cascade
    that is in two data sets is on the same side in both.
    """
    users = cascades.users
    course = cascades.parents if cascades.delays is None else cascades.delays
    drawn = np.empty(len(cascades))
    for k, (start, n) in enumerate(zip(users.starts, users.sizes, strict=True)):
        content = np.concatenate([course[start : start + n], users.profiles[start]]).astype("<f8")
        drawn[k] = int.from_bytes(hashlib.sha256(content.tobytes()).digest()[:6]) / 2**48
    return drawn
