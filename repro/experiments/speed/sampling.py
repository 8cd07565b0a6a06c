"""Finished samples a second: from noise to packed graphs, before they become networkx graphs or SMILES."""

from functools import partial
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from repro import runs
from repro.experiments.speed import clock
from repro.experiments.speed.effort import Effort, best
from repro.graphrcg import sampler
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.settings import Settings
from repro.training import devices

_ENDLESS = 100_000  # steps: no timing reaches the end of such a chain


def shipped(benchmark: str) -> dict[str, runs.Run]:
    """A benchmark's runs with weights. The default has the benchmark's name, and any other its own."""
    folders = runs.shipped()
    others = {name for name in folders if name.startswith(f"{benchmark}-") and folders[name] != folders[benchmark]}
    return {name: runs.Run.open(folders[name]) for name in (benchmark, *sorted(others))}


def scaled(model: GraphRCG, sizes: Tensor, seconds: float) -> dict[str, Any]:
    """The rate of the model's whole sampler, from a few steps in mid-chain. What comes before the first is left out."""
    endless = model.settings.but(steps=_ENDLESS, release=0.0)
    chains, taken = [sampler.denoise(model, sizes[rows], endless) for rows in sampler.split(sizes)], 0
    for chain in chains:
        next(chain)

    def step() -> None:
        nonlocal taken
        list(devices.finish([islice(chain, 1) for chain in chains], model.device))
        taken += 1

    rate = len(sizes) / (clock.repeated(step, seconds, model.device) * model.settings.steps)
    return {"batch": len(sizes), "rate": rate, "steps": model.settings.steps, "scaled_from_steps": taken - 1}


def whole(model: GraphRCG, sizes: Tensor) -> dict[str, Any]:
    sampler.sample(model, sizes, model.settings.but(steps=2))  # to warm up
    seconds = clock.once(partial(sampler.sample, model, sizes, model.settings), model.device)
    return {"batch": len(sizes), "rate": len(sizes) / seconds, "steps": model.settings.steps}


def compare(benchmark: str, paper: Settings, device: torch.device, effort: Effort) -> dict[str, dict[str, Any]]:
    """Each shipped model with its own sampler, beside an untrained `paper`, on the same sizes."""
    found = shipped(benchmark)
    models = {name: run.network(device) for name, run in found.items()}
    default = models[benchmark]
    baseline = GraphRCG(default.vocabulary, found[benchmark].info["largest"], paper).requires_grad_(False).to(device)
    baseline.prior = default.prior

    count = round(effort.pairs / float(default.prior.draw_sizes(1_000).float().square().mean()))
    counts = [max(1, round(count * multiple)) for multiple in effort.multiples]
    sizes = default.prior.draw_sizes(max(count, *counts))
    theirs = {"name": "paper"} | best([scaled(baseline, sizes[:some], effort.seconds) for some in counts])
    ours = whole if effort.whole_draws else partial(scaled, seconds=effort.seconds)
    return {
        name: {
            "unit": "samples/s",
            "ours": {"name": found[name].folder.name} | ours(model, sizes[:count]),
            "baseline": theirs,
        }
        for name, model in models.items()
    }
