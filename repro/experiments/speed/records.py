"""The speed page's part of the catalogue. `studies.recorded` reads each record."""

import tempfile
from functools import partial
from pathlib import Path

import torch

from repro import data
from repro.errors import require_known
from repro.experiments import studies
from repro.experiments.speed import bench, sizes, steps
from repro.experiments.studies import Result
from repro.training import devices

SPEEDS = ("speed", "speed-gpu")  # the folders of the records made on a CPU and on a GPU
STEPS = "steps"
_DEVICES = {"quick": "cpu", "cpu": "cpu", "gpu": "cuda"}


def timed(preset: str, seed: int = 0) -> Result:
    """`repro bench` on the preset's device, in its short form under `quick`."""
    return bench.run(_device(preset), quick=preset == "quick", seed=seed)


def _device(preset: str) -> torch.device:
    require_known("preset to time", preset, _DEVICES)
    return devices.choose(_DEVICES[preset])


def _speed(preset: str, seed: int) -> Result:
    result = timed(preset, seed)
    return result | {"sizes": sizes.measure(seed=seed)} if preset == "cpu" else result


def _steps(preset: str, seed: int) -> Result:
    for benchmark in steps.COUNTS:
        data.load(benchmark)  # missing data are reported before the drawing
    with tempfile.TemporaryDirectory() as scratch:
        steps.draw(Path(scratch), preset, devices.choose(), seed)
        return steps.score(Path(scratch))


RECORDERS = {SPEEDS[0]: partial(studies.fixed, _speed), STEPS: partial(studies.fixed, _steps)}
