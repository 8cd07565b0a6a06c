"""Scored runs: those that a notebook makes now, and the full ones recorded in the package.

Beyond what training stores, a scored run has a file of samples and these entries in `info`:
`sampling` (count, seed, seconds, hardware), `scores`, and `real`, the scores of real data. A recorded run of
molecules also has `properties`: histograms of real and generated molecules, so that pages render without the data.
"""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from repro import api, data, presets, runs
from repro.data.dataset import Dataset, Items
from repro.experiments import samples, scoring, store
from repro.runs import Run
from repro.storage import new_folder

_PROFILED = 2_000  # molecules on each side whose properties are worked out


def recorded(benchmark: str) -> list[Run]:
    """The package's full runs on a benchmark, `cpu` before `gpu`."""
    return [Run.open(path.parent) for path in sorted(runs.RECORDED.glob(f"{benchmark}-*/{runs.INFO}"))]


def samples_of(run: Run) -> Any:
    """The samples that a run was scored on, in the order drawn."""
    return samples.read(run.folder / runs.SAMPLES[run.kind])


def build(dataset: Dataset, preset: str, minutes: float | None = None, seed: int = 0) -> Run:
    """Train, sample and score, or fetch the result from the store.

    Under `quick` this is a smoke run, on few samples and against as few of the test split.
    """
    dataset = scoring.smoke(dataset) if preset == "quick" else dataset
    job = presets.job(dataset.name, dataset.benchmark, *data.prepare(dataset), preset, minutes=minutes, seed=seed)
    folder = store.trained(job).folder
    with FileLock(folder / ".scoring"):
        run = Run.open(folder)
        if "scores" not in run.info:
            keep_scores(run, dataset, len(dataset.test) if preset == "quick" else scoring.sample_count(dataset))
    return run


def keep_scores(run: Run, dataset: Dataset, count: int) -> None:
    """Draw samples and store them in the run, with their scores and those of real data."""
    drawn, run.info["sampling"] = samples.keep(api.generator(run), dataset, count, run.folder)
    scorer = scoring.Scorer(dataset)
    run.info |= {"scores": scorer.score(drawn), "real": scorer.real(count)}
    if dataset.kind == "molecule":
        import rdkit

        run.info |= {"rdkit": rdkit.__version__, "properties": _property_histograms(dataset.test, drawn)}
    run.save()


def record(benchmark: str, out: Path, preset: str, minutes: float | None = None, seed: int = 0) -> Run:
    """Make a recorded run on the real benchmark, and copy it to the new folder `out` without its checkpoint."""
    with new_folder(out) as scratch:
        run = build(data.load(benchmark), preset, minutes, seed)
        for name in (runs.INFO, runs.WEIGHTS, runs.SAMPLES[run.kind]):
            shutil.copy(run.folder / name, scratch)
    return Run.open(out)


def _property_histograms(real: Items, drawn: Items) -> dict[str, Any]:
    """For each property, the bins' edges and the share of real and of valid generated molecules in each."""
    from repro.metrics.molecules import properties

    tables = {"real": properties(real[:: max(1, len(real) // _PROFILED)]), "generated": properties(drawn[:_PROFILED])}
    found = {}
    for name in tables["real"]:
        both = np.concatenate([table[name].to_numpy(float) for table in tables.values()])
        edges = np.arange(both.max() + 2) - 0.5 if name == "rings" else np.histogram_bin_edges(both, 30)
        found[name] = {"edges": edges.round(4).tolist()} | {
            side: (np.histogram(table[name].to_numpy(float), edges)[0] / max(len(table), 1)).round(4).tolist()
            for side, table in tables.items()
        }
    return found
