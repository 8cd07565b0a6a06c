"""A study: variants trained on one data set at an equal budget, each with one seed or several, then scored.

Its result is JSON: `study`, `data`, `benchmark`, `preset`, `real` (what real data scores) and `trials`. A trial is one
variant and seed, with its `settings`, `steps`, `minutes`, `hardware`, `sampling` and `scores`. A recorded study is a
folder with that JSON and each trial's samples, and no weights.
"""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from repro import api, data, presets, runs
from repro.data.dataset import Dataset
from repro.errors import ReproError
from repro.experiments import samples, scoring, store
from repro.presets import Row
from repro.storage import atomic, new_folder

RESULT = "study.json"
_COPIED = ("model", "seed", "parameters", "steps", "minutes", "hardware", "commit")

Result = dict[str, Any]


@dataclass(frozen=True)
class Variant:
    """Variants that differ only in `sampler` or `draw` share their trained runs."""

    title: str
    settings: Row = field(default_factory=dict)  # in place of the preset's
    sampler: Row = field(default_factory=dict)  # changed after training
    model: str | None = None
    seeds: int = 1
    draw: samples.Draw = samples.draw


@dataclass(frozen=True)
class Study:
    name: str
    benchmark: str
    variants: Mapping[str, Variant]
    minutes: float  # that each variant trains for, unless under `quick`
    quick_steps: int
    count: int | None = None  # of samples; by default, the protocol's
    settings: Row = field(default_factory=dict)  # that all variants share, unless under `quick`
    narrow: Callable[[Dataset], Dataset] = lambda dataset: dataset
    scorer: Callable[[Dataset], scoring.Scorer] = scoring.Scorer
    quick_settings: Row = field(default_factory=dict)  # in place of `settings` under `quick`
    cpu_settings: Row = field(default_factory=dict)  # beside `settings` under `cpu`

    def shared(self, preset: str) -> Row:
        """The settings that every variant has in place of the preset's."""
        return {"quick": self.quick_settings, "cpu": self.settings | self.cpu_settings}.get(preset, self.settings)


def build(study: Study, preset: str, minutes: float | None = None, seed: int = 0) -> Result:
    """Run the study, or fetch its trials from the store. Under `quick` it is a smoke run with one seed."""
    return _run(study, data.load(study.benchmark, stand_in=True), preset, minutes, seed)[0]


def record(study: Study, out: Path, preset: str, minutes: float | None = None, seed: int = 0) -> Result:
    """Run the study on the real benchmark, and keep it in the new folder `out`."""
    with new_folder(out) as scratch:
        result, paths = _run(study, data.load(study.benchmark), preset, minutes, seed)
        for trial, path in zip(result["trials"], paths, strict=True):
            shutil.copy(path, scratch / trial["samples"])
        return _saved(result, scratch)


def keep(out: Path, measure: Callable[[], Result]) -> Result:
    """Record any other measurement in the new folder `out`, which is checked before the work begins."""
    with new_folder(out) as scratch:
        return _saved(measure(), scratch)


def fixed(measure: Callable[[str, int], Result], out: Path, preset: str, minutes: float | None, seed: int) -> Result:
    """`keep` as a recorder of the catalogue, for a measurement that takes only the preset and the seed."""
    if minutes is not None:
        raise ReproError("This is a measurement of a fixed size, so it takes no minutes.")
    return keep(out, lambda: measure(preset, seed))


def _saved(result: Result, folder: Path) -> Result:
    (folder / RESULT).write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
    return result


def recorded(name: str) -> Result | None:
    """The package's full run of a study, if it has one."""
    path = runs.RECORDED / name / RESULT
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def samples_of(name: str, trial: Mapping[str, Any]) -> Any:
    """The samples that a trial of a recorded study was scored on."""
    return samples.read(runs.RECORDED / name / trial["samples"])


def prepared(study: Study, dataset: Dataset, preset: str) -> Dataset:
    """The part of a data set that the study uses."""
    return scoring.smoke(study.narrow(dataset)) if preset == "quick" else study.narrow(dataset)


def trained(study: Study, name: str, dataset: Dataset, preset: str, minutes: float | None, seed: int) -> runs.Run:
    """The run of one variant on a `prepared` data set."""
    variant, smoke = study.variants[name], preset == "quick"
    budget: Row = dict(steps=study.quick_steps) if smoke and minutes is None else dict(minutes=minutes or study.minutes)
    changes = study.shared(preset) | variant.settings
    given = dataset.name, dataset.benchmark, *data.prepare(dataset)
    return store.trained(presets.job(*given, preset, model=variant.model, seed=seed, changes=changes, **budget))


def _run(study: Study, dataset: Dataset, preset: str, minutes: float | None, seed: int) -> tuple[Result, list[Path]]:
    dataset = prepared(study, dataset, preset)
    count = len(dataset.test) if preset == "quick" else study.count or scoring.sample_count(dataset)
    scorer, trials, paths = study.scorer(dataset), [], []
    for name, variant in study.variants.items():
        for one in range(seed, seed + (1 if preset == "quick" else variant.seeds)):
            run = trained(study, name, dataset, preset, minutes, one)
            folder = run.folder / f"trial-{store.key(study.name, name, variant.sampler, count)}"
            trial = _trial(variant, run, scorer, count, folder)
            trials.append({"variant": name, **trial, "samples": f"{name}-{one}.{runs.SAMPLES[run.kind]}"})
            paths.append(folder / runs.SAMPLES[run.kind])
    about = {"study": study.name, "data": dataset.name, "benchmark": dataset.benchmark, "preset": preset}
    return about | {"real": scorer.real(count), "trials": trials}, paths


def _trial(variant: Variant, run: runs.Run, scorer: scoring.Scorer, count: int, folder: Path) -> Result:
    path = folder / "trial.json"
    with FileLock(run.folder / ".scoring"):
        if not path.exists():
            settings = asdict(run.settings.but(**variant.sampler))
            model = api.generator(runs.Run(run.folder, run.info | {"settings": settings}))
            drawn, sampling = samples.keep(model, scorer.dataset, count, folder, variant.draw)
            trial = {name: run.info[name] for name in _COPIED} | {"settings": settings, "sampling": sampling}
            with atomic(path) as scratch:
                scratch.write_text(json.dumps(trial | {"scores": scorer.score(drawn)}), encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))
