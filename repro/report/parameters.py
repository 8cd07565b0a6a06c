"""A table notebook's parameters, checked: papermill itself lets a misspelt one pass and runs the default."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from repro.errors import require_known
from repro.presets import PRESETS

NAMES = ("dataset", "preset", "minutes", "seed")
_INJECTED = "# Parameters\n"  # how papermill begins the cell that it adds


@dataclass(frozen=True)
class Parameters:
    datasets: tuple[str, ...]
    preset: str
    minutes: float | None
    seed: int


def require_spelt(namespace: Mapping[str, Any], names: Sequence[str]) -> None:
    """What papermill set is read from IPython's history, so a reader's own variables are never taken for typos."""
    for cell in namespace.get("In", ()):
        if cell.startswith(_INJECTED):
            for name in re.findall(r"(?m)^(.+?) = ", cell):
                require_known("parameter", name, names)


def read(namespace: Mapping[str, Any], default: Sequence[str], also: Sequence[str] = ()) -> Parameters:
    """The parameters in a notebook's `globals()`. With no data set named, it covers `default`."""
    require_spelt(namespace, NAMES)
    dataset, preset, minutes, seed = (namespace[name] for name in NAMES)
    if dataset is not None:
        dataset = str(dataset).lower()
        require_known("data set", dataset, [*default, *also])
    if preset is None:
        preset = os.environ.get("REPRO_PRESET") or "quick"
    require_known("preset", preset, PRESETS)
    return Parameters(tuple(default) if dataset is None else (dataset,), preset, minutes, seed)
