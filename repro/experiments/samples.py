"""The samples of a scored run: how they are drawn, and how they are kept."""

from pathlib import Path
from typing import Any

from repro.data import files
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import Cascades, Users
from repro.data.dataset import Dataset
from repro.model import Model


def draw(model: Model, dataset: Dataset, count: int, seed: int) -> Any:
    """By the protocol: free graphs or molecules, or a cascade on the users of each test cascade."""
    return model.sample(count, seed=seed, **({"users": dataset.test.users} if dataset.kind == "cascade" else {}))


def write(samples: Any, path: Path) -> None:
    """Of cascades, only the trees are kept: their users' profiles are real."""
    if isinstance(samples, Cascades):
        cascade_files.write(Cascades(Users.anonymous(samples.sizes), samples.parents), path)
    else:
        files.write(samples, path)


def read(path: Path) -> Any:
    return cascade_files.read(path) if cascade_files.is_cascade_file(path) else files.read(path)
