"""The Python interface: train a model, or load one."""

import os
import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from repro import data as datasets
from repro import jobs, presets, runs
from repro.data.cascadeset import Cascades
from repro.data.files import READABLE
from repro.data.formats.compression import format_of
from repro.data.given import Given, as_graphset
from repro.data.graphset import GraphSet
from repro.errors import ReproError, require_known
from repro.evaluation import as_cascades
from repro.model import Model
from repro.sampling.cascades import CascadeGenerator
from repro.sampling.graphs import GraphGenerator
from repro.training import devices
from repro.training.team import together


def generator(run: runs.Run, device: str | None = None) -> Model:
    """The model that a run holds."""
    return CascadeGenerator(run, device) if run.kind == "cascade" else GraphGenerator(run, device)


def load(model: str | PathLike[str], *, device: str | None = None) -> Model:
    """The model in a run folder, or a shipped one by the name of its data set, such as "planar"."""
    shipped = runs.shipped()
    if (Path(model) / runs.INFO).exists() or not isinstance(model, str) or os.sep in model:
        return generator(runs.Run.open(Path(model)), device)
    require_known("run folder or shipped model", model.lower(), shipped)
    return generator(runs.Run.open(shipped[model.lower()]), device)


def train(
    data: Given | GraphSet | Cascades,
    out: str | PathLike[str] | None = None,
    *,
    model: str | None = None,
    preset: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | None = None,
    settings: dict[str, Any] | None = None,
) -> Model:
    """Train on a named data set, on a file or folder, or on graphs, molecules or cascades in memory.

    The run is kept in the folder `out`, and the same call resumes it. The model is "pddm" for cascades and "graphrcg"
    otherwise. The preset is "gpu" on a GPU and "cpu" otherwise; `minutes` or `steps` replaces its budget, and
    `settings` any of its values. Under torchrun, every process makes this call, and they train one model together.
    """
    with together() as team, tempfile.TemporaryDirectory() as scratch:
        devices.choose(device)  # a missing GPU is reported before the data are read
        parts = splits(data)
        where = devices.choose(device, cascades=isinstance(parts[2], Cascades))
        preset = preset or presets.default(where)
        job = presets.job(*parts, preset, model=model, minutes=minutes, steps=steps, seed=seed, changes=settings)
        folder = Path(out if out is not None and team.leads else scratch)
        return generator(jobs.fit(job, folder, where, team=team), where.type)


def splits(data: Any) -> tuple[str, str, GraphSet | Cascades, GraphSet | Cascades | None]:
    """The data's name, its benchmark, and its training and validation parts."""
    bare = isinstance(data, str) and not Path(data).suffix and os.sep not in data
    if bare and (data.lower() in datasets.NAMES or not Path(data).is_dir()):
        theirs = any(format_of(path) in (*READABLE, ".txt") for path in Path(data).glob("*"))
        if theirs and not Path(data, runs.INFO).exists():
            raise ReproError(
                f"{data} is both a benchmark and a folder of data here. For the folder, write ./{data}. "
                "For the benchmark, work from another folder."
            )
        dataset = datasets.load(data)
        return dataset.name, dataset.benchmark, *datasets.prepare(dataset)
    packed = data if isinstance(data, GraphSet) else as_cascades(data) or as_graphset(data)
    name = Path(data).name if isinstance(data, str | PathLike) else "your data"
    # A twentieth is held out for the validation curve, unless that leaves too few to mean anything.
    held_out = min(len(packed) // 20, 2_000)
    if held_out < 5:
        return name, "", packed, None
    rows = np.random.default_rng(0).permutation(len(packed))
    return name, "", packed.select(rows[held_out:]), packed.select(rows[:held_out])
