"""The probes' part of the catalogue."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from repro.errors import ReproError
from repro.experiments import studies
from repro.experiments.probes import collapse, embedding, families, floors, interpolation, memorisation, steering
from repro.experiments.studies import Result

# Each takes the benchmark, the preset and the seed.
PROBES: dict[str, tuple[Callable[[str, str, int], Result], tuple[str, ...]]] = {
    "figure4": (interpolation.measure, ("planar", "ego")),
    "figure5": (embedding.measure, ("sbm", "planar")),
    "floors": (floors.measure, ("planar", "sbm", "ego")),
    "memorisation": (memorisation.measure, ("planar", "sbm", "ego")),
    "steering": (steering.measure, ("qm9", "qm9h", "zinc250k", "planar")),
    "families": (families.measure, tuple(families.FAMILIES)),
    "collapse": (collapse.measure, ("qm9",)),
}


def record(name: str, out: Path, preset: str, minutes: float | None, seed: int) -> Result:
    if minutes is not None:
        raise ReproError(f"{name} is a measurement of a fixed size, so it takes no minutes.")
    measure, benchmarks = PROBES[name]
    return studies.keep(out, lambda: {benchmark: measure(benchmark, preset, seed) for benchmark in benchmarks})


RECORDERS = {name: partial(record, name) for name in PROBES}
