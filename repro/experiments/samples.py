"""The samples of a scored run: how they are drawn, and how they are kept."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from repro.data import files
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import Cascades, Users
from repro.data.dataset import Dataset
from repro.model import Model
from repro.runs import SAMPLES
from repro.training import devices

Draw = Callable[[Model, Dataset, int, int], Any]  # given the count and the seed


def draw(model: Model, dataset: Dataset, count: int, seed: int) -> Any:
    """By the protocol: free graphs or molecules, or a cascade on the users of each test cascade."""
    return model.sample(count, seed=seed, **({"users": dataset.test.users} if dataset.kind == "cascade" else {}))


def keep(model: Model, dataset: Dataset, count: int, folder: Path, how: Draw = draw) -> tuple[Any, dict[str, Any]]:
    """Draw with the model's training seed, and write the samples in `folder`. Returns them, and what they cost."""
    seed, began = model.info["seed"], time.monotonic()
    drawn = how(model, dataset, count, seed)
    seconds, hardware = time.monotonic() - began, devices.describe(model.network.device)
    write(drawn, folder / SAMPLES[model.kind])
    return drawn, {"count": len(drawn), "seed": seed, "seconds": seconds, "hardware": hardware}


def write(samples: Any, path: Path) -> None:
    """Of cascades, only the trees are kept: their users' profiles are real."""
    if isinstance(samples, Cascades):
        cascade_files.write(Cascades(Users.anonymous(samples.sizes), samples.parents), path)
    else:
        files.write(samples, path)


def read(path: Path) -> Any:
    return cascade_files.read(path) if cascade_files.is_cascade_file(path) else files.read(path)
