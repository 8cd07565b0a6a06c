"""Scored runs: those that a notebook makes now, and the full ones recorded in the package.

Beyond what training stores, a scored run has a file of samples and these entries in `info`:
`sampling` (count, seed, seconds, hardware), `scores`, and `real`, the scores of real data. A recorded run of
molecules also has `properties`: histograms of real and generated molecules, so that pages render without the data.
"""

import hashlib
import json
import shutil
import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock

from repro import api, data, jobs, presets, runs
from repro.data import files
from repro.data.dataset import Dataset, Items
from repro.errors import ReproError
from repro.experiments import scoring
from repro.runs import Run
from repro.storage import cache_folder
from repro.training import devices

_SMOKE_GRAPHS, _SMOKE_MOLECULES, _SMOKE_TRAIN = 40, 600, 4_000


def recorded(benchmark: str) -> list[Run]:
    """The package's full runs on a benchmark, `cpu` before `gpu`."""
    return [Run.open(path.parent) for path in sorted(runs.RECORDED.glob(f"{benchmark}-*/{runs.INFO}"))]


def samples_of(run: Run) -> Items:
    """The samples that a run was scored on, in the order drawn."""
    return files.read(_samples_path(run))


def build(dataset: Dataset, preset: str, minutes: float | None = None, seed: int = 0) -> Run:
    """Train, sample and score, or fetch the result from the store, which is keyed by settings, data and code.

    Under `quick` this is a smoke run, on few samples and against as few of the test split.
    """
    count = scoring.sample_count(dataset)
    if preset == "quick":
        dataset = _smoke(dataset)
        count = len(dataset.test)
    job = presets.job(dataset.name, dataset.benchmark, *data.prepare(dataset), preset, minutes=minutes, seed=seed)
    device = devices.choose()
    key = json.dumps([job.identity(), asdict(job.budget), device.type, _code_hash()])
    folder = cache_folder() / "runs" / f"{dataset.name}-{preset}-{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    jobs.fit(job, folder, device, wait=True)
    with FileLock(folder / ".scoring"):
        run = Run.open(folder)
        if "scores" not in run.info:
            model, began = api.generator(run, device.type), time.monotonic()
            samples = model.sample(count, seed=seed)
            seconds = time.monotonic() - began
            keep_scores(run, dataset, samples, {"seed": seed, "seconds": seconds, "hardware": devices.describe(device)})
    return run


def keep_scores(run: Run, dataset: Dataset, samples: Items, sampling: dict[str, Any]) -> None:
    """Store samples in a run, with their scores and those of real data."""
    files.write(samples, _samples_path(run))
    run.info["sampling"] = {"count": len(samples), **sampling}
    run.info["scores"] = scoring.score(samples, dataset)
    run.info["real"] = scoring.real_scores(dataset, len(samples))
    if dataset.kind == "molecule":
        import rdkit

        run.info["rdkit"] = rdkit.__version__
        run.info["properties"] = _property_histograms(dataset.test, samples)
    run.save()


def record(benchmark: str, out: Path, preset: str | None = None, minutes: float | None = None, seed: int = 0) -> Run:
    """Make a recorded run on the real benchmark, and copy it to `out` without its checkpoint."""
    if out.exists():
        raise ReproError(f"{out} exists. Choose a new folder.")
    run = build(data.load(benchmark), preset or presets.default(devices.choose()), minutes, seed)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:  # so that `out` appears whole or not at all
        ignore = shutil.ignore_patterns(runs.CHECKPOINT, ".*")
        shutil.copytree(run.folder, Path(scratch, "run"), ignore=ignore).rename(out)
    return Run.open(out)


def _samples_path(run: Run) -> Path:
    return run.folder / runs.SAMPLES[run.kind]


def _smoke(dataset: Dataset) -> Dataset:
    def some(items: Items, count: int) -> Items:
        return [items[k] for k in np.sort(np.random.default_rng(0).permutation(len(items))[:count])]

    if dataset.kind == "graph":
        return replace(dataset, test=some(dataset.test, _SMOKE_GRAPHS))
    train = some(dataset.train, _SMOKE_TRAIN)
    held_out = tuple(range(0, len(train), 20))
    val, test = [train[k] for k in held_out], some(dataset.test, _SMOKE_MOLECULES)
    return replace(dataset, train=train, val=val, test=test, held_out=held_out)


def _property_histograms(real: Items, samples: Items, most: int = 2_000) -> dict[str, Any]:
    """For each property, the bins' edges and the share of real and of valid generated molecules in each."""
    from repro.metrics.molecules import properties

    tables = {"real": properties(real[:: max(1, len(real) // most)]), "generated": properties(samples[:most])}
    found = {}
    for name in tables["real"]:
        both = np.concatenate([table[name].to_numpy(float) for table in tables.values()])
        edges = np.arange(both.max() + 2) - 0.5 if name == "rings" else np.histogram_bin_edges(both, 30)
        found[name] = {"edges": edges.round(4).tolist()} | {
            side: (np.histogram(table[name].to_numpy(float), edges)[0] / max(len(table), 1)).round(4).tolist()
            for side, table in tables.items()
        }
    return found


def _code_hash() -> str:
    """A hash of the code that a run's results depend on, which is all but the drawing."""
    package = Path(runs.__file__).parent
    sources = sorted(set(package.rglob("*.py")) - set(package.glob("report/*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + torch.__version__.encode()).hexdigest()
