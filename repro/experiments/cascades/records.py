"""PDDM's part of the catalogue. `studies.recorded` reads each record but Weibo's, which is a run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from repro.experiments import studies
from repro.experiments.cascades import localisation as cascade_localisation
from repro.experiments.cascades import speed as cascade_speed
from repro.experiments.cascades import statistics as cascade_statistics
from repro.experiments.cascades import studies as cascade_studies
from repro.experiments.studies import Result

# Each takes the preset, the minutes or None, and the seed.
Measure = Callable[[str, float | None, int], Result]
_MEASURES: dict[str, Measure] = {
    cascade_localisation.NAME: cascade_localisation.measure,
    cascade_statistics.NAME: lambda preset, minutes, seed: cascade_statistics.measure(),
    cascade_speed.NAME: lambda preset, minutes, seed: cascade_speed.measure(seed),
}


def _record(measure: Measure, out: Path, preset: str, minutes: float | None, seed: int) -> Result:
    return studies.keep(out, partial(measure, preset, minutes, seed))


RECORDERS: dict[str, Callable[[Path, str, float | None, int], Result]] = {
    "weibo": cascade_studies.record_weibo,
    **{study.name: partial(studies.record, study) for study in cascade_studies.STUDIES},
    **{name: partial(_record, measure) for name, measure in _MEASURES.items()},
}
