"""`repro bench`: every comparison, and their summary.

A summary has `speedup`, a ratio for each comparison or None if it has no baseline, and `comparisons`, with the rates.
`notes` says in words what was scaled, stood in for or left out.
"""

import logging
from collections.abc import Iterator
from math import isclose

import numpy as np
import torch

from repro import data
from repro.data.dataset import Dataset
from repro.data.graphset import GraphSet
from repro.experiments.speed import clock, rates, scoring
from repro.experiments.speed.effort import EFFORTS
from repro.experiments.speed.rates import Comparisons
from repro.experiments.studies import Result
from repro.training import devices

TRAINED, SCORED = ("planar", "sbm", "qm9"), ("sbm", "ego")
_WORK = ("train", "sample", "evaluate")
_MOLECULES = 4_000  # enough for their sizes and classes; encoding them all would take longer than the timing

log = logging.getLogger("repro")


def run(device: torch.device, *, quick: bool = False, seed: int = 0) -> Result:
    """Time everything or, if `quick`, a few steps of training and sampling on Planar. Scoring is always on the CPU."""
    effort = EFFORTS[device.type].quick() if quick else EFFORTS[device.type]
    found: Comparisons = {}
    for name in TRAINED[:1] if quick else TRAINED:
        dataset = data.load(name, stand_in=True)
        log.info(f"Timing the networks on {dataset.name}.")
        found |= rates.measure(name, _prepared(dataset), device, effort, seed)
        found[f"train_{name}"]["data"] = dataset.name
    for name in () if quick else SCORED:
        dataset = data.load(name, stand_in=True)
        log.info(f"Timing the scores on {dataset.name}.")
        about = {"data": dataset.name, "hardware": devices.describe(clock.CPU)}
        found[f"evaluate_{name}"] = scoring.compare(dataset, effort.seconds) | about
    return summary(found, devices.describe(device))


def summary(comparisons: Comparisons, hardware: str) -> Result:
    """A comparison is on its benchmark's `data` and on this `hardware`, unless it names others."""
    keys = sorted(comparisons, key=lambda key: _WORK.index(key.split("_")[0]))
    found: Comparisons = {key: {"data": key.split("_")[1], "hardware": hardware} | comparisons[key] for key in keys}
    speedup = {key: one["baseline"] and one["ours"]["rate"] / one["baseline"]["rate"] for key, one in found.items()}
    notes = list(dict.fromkeys(_notes(found)))
    return {"speedup": speedup, "hardware": hardware, "torch": torch.__version__, "notes": notes, "comparisons": found}


def _prepared(dataset: Dataset) -> GraphSet:
    if dataset.kind == "graph":
        return data.prepare(dataset)[0]
    return data.encode(
        [dataset.train[k] for k in np.random.default_rng(0).permutation(len(dataset.train))[:_MOLECULES]]
    )


def _notes(comparisons: Comparisons) -> Iterator[str]:
    for key, one in comparisons.items():
        benchmark, ours, baseline = key.split("_")[1], one["ours"], one["baseline"]
        if one["data"] != benchmark:
            yield f"{one['data']} stands in for {benchmark}, which is not on this machine."
        if baseline is None:
            yield f"{scoring.PEER} is not installed, so scoring has no ratio. To get it: pip install -e '.[bench]'"
            continue
        for side in (ours, baseline):
            if "scaled_from_steps" in side:
                yield f"The sampling rate of {side['name']} is scaled from a few steps to its {side['steps']:,}."
        for name, figure in ours.get("figures", {}).items():
            if not isclose(figure, theirs := baseline["figures"][name], rel_tol=1e-3):
                yield f"On {one['data']}, our {name} MMD is {figure:.4g} and that of {scoring.PEER} {theirs:.4g}."
