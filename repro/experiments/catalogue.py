"""Everything that can be recorded, by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from repro import data, presets
from repro.errors import require_known
from repro.experiments import ablations, records, studies
from repro.experiments.cascades import records as cascade_records
from repro.experiments.probes import recorders
from repro.experiments.speed import records as speed_records
from repro.training import devices

# Each takes a new folder, the preset, the minutes or None, and the seed. It returns its figures.
Recorder = Callable[[Path, str, float | None, int], dict[str, Any]]


def _benchmark(name: str, out: Path, preset: str, minutes: float | None, seed: int) -> dict[str, Any]:
    return records.record(name, out, preset, minutes, seed).info["scores"]


RECORDERS: dict[str, Recorder] = {name: partial(_benchmark, name) for name in data.NAMES}
RECORDERS |= {name: partial(studies.record, study) for name, study in ablations.STUDIES.items()}
RECORDERS |= cascade_records.RECORDERS | recorders.RECORDERS | speed_records.RECORDERS


def record(name: str, out: Path, preset: str | None, minutes: float | None, seed: int) -> dict[str, Any]:
    require_known("benchmark or experiment", name.lower(), RECORDERS)
    return RECORDERS[name.lower()](out, preset or presets.default(devices.choose()), minutes, seed)
