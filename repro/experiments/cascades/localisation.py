"""PDDM's Table 4: do extra cascades, generated or simulated, help a locator to find the sources of real ones?

The result's `hits[setting][locator][group]` has a string for each seed, with a 1 for each test cascade whose source
was found. The generators are trained once, on the training split, and the seeds vary the locators.
"""

import json
import time
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from repro import api, data
from repro.data.cascadeset import Cascades
from repro.data.dataset import Dataset
from repro.experiments import store, studies
from repro.experiments.cascades.studies import QUICK_STEPS, SEEDS, VARIANTS, narrow
from repro.experiments.studies import Result, Study
from repro.localisation import experiment
from repro.localisation.observations import SETTINGS, usable
from repro.localisation.simulators import SIMULATORS, simulate
from repro.storage import atomic, cache_folder
from repro.training import devices

NAME = "pddm-localisation"
REAL = "real"  # the group with no extra cascades
_GENERATORS = {name: VARIANTS[name] for name in ("pddm", "dava", "grapharm")}
STUDY = Study(NAME, "twitter15", _GENERATORS, 0.6, QUICK_STEPS, count=1_000)
GROUPS = {name: variant.title for name, variant in _GENERATORS.items()} | {name: name for name in SIMULATORS}
_QUICK_COUNT, _QUICK_USERS = 50, 150


def build(preset: str, minutes: float | None = None, seed: int = 0) -> Result:
    """Run the experiment, or fetch it from the store. `minutes` is each generator's."""
    return _stored(data.load(STUDY.benchmark, stand_in=True), preset, minutes, seed)


def measure(preset: str, minutes: float | None = None, seed: int = 0) -> Result:
    """As `build`, but never on the stand-in."""
    return _stored(data.load(STUDY.benchmark), preset, minutes, seed)


def hits_of(result: Result, setting: str, locator: str, group: str) -> NDArray[np.bool_]:
    """[seeds, test cascades]."""
    return np.array([list(row) for row in result["hits"][setting][locator][group]]) == "1"


def _stored(dataset: Dataset, preset: str, minutes: float | None, seed: int) -> Result:
    dataset = narrow(dataset)
    if preset == "quick":  # the usual smoke run keeps only cascades so small that Twitter15 has none to train on
        train, test = (part.up_to(_QUICK_USERS) for part in (dataset.train, dataset.test))
        dataset = replace(dataset, train=train, test=test)
    key = store.key(dataset.train.fingerprint, dataset.test.fingerprint, preset, minutes, seed)
    path = cache_folder() / "runs" / f"{NAME}-{key}.json"
    if not path.exists():
        result = _run(dataset, preset, minutes, seed)
        with atomic(path) as scratch:
            scratch.write_text(json.dumps(result), encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))


def _run(dataset: Dataset, preset: str, minutes: float | None, seed: int) -> Result:
    count, steps, seeds = (
        (_QUICK_COUNT, QUICK_STEPS, 1) if preset == "quick" else (STUDY.count, experiment.STEPS, SEEDS)
    )
    runs = {name: studies.trained(STUDY, name, dataset, preset, minutes, seed) for name in _GENERATORS}
    # Every group gets the same sizes, those of training cascades, so that only their shapes differ.
    known = usable(dataset.train)
    users = known.users.select(np.random.default_rng(seed).integers(len(known), size=count))
    extras: dict[str, Cascades | None] = {REAL: None}
    extras |= {name: api.generator(run).sample(users=users, seed=seed) for name, run in runs.items()}
    extras |= {name: simulate(name, users.sizes, seed) for name in SIMULATORS}

    hits: dict[str, Any] = {setting: {locator: {} for locator in experiment.LOCATORS} for setting in SETTINGS}
    began = time.monotonic()
    for setting in SETTINGS:
        for group, extra in extras.items():
            for locator in experiment.LOCATORS if extra is None else experiment.NETWORKS:
                given = locator, setting, dataset.train, extra, dataset.test, steps
                found = (experiment.hits(*given, one) for one in range(seed, seed + seeds))
                hits[setting][locator][group] = ["".join(map(str, row.astype(int))) for row in found]
    costs = {name: {key: run.info[key] for key in ("steps", "minutes", "hardware")} for name, run in runs.items()}
    return (
        {"study": NAME, "data": dataset.name, "benchmark": dataset.benchmark, "preset": preset, "seed": seed}
        | {"commit": runs["pddm"].info["commit"], "train": len(known), "extra": count, "generators": costs}
        | {"steps": steps, "minutes": (time.monotonic() - began) / 60}
        | {"hardware": devices.describe(torch.device("cpu")), "hits": hits}
    )
