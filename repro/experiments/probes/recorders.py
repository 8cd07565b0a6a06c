"""The probes' part of the catalogue."""

from collections.abc import Callable
from functools import partial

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


def _probe(name: str, preset: str, seed: int) -> Result:
    measure, benchmarks = PROBES[name]
    return {benchmark: measure(benchmark, preset, seed) for benchmark in benchmarks}


RECORDERS = {name: partial(studies.fixed, partial(_probe, name)) for name in PROBES}
