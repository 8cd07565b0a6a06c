"""Finished samples a second: from noise to packed graphs, before they become networkx graphs or SMILES."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from repro import runs
from repro.experiments.speed import clock
from repro.experiments.speed.effort import Effort, best
from repro.graphrcg import sampler
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.settings import Settings

FEW_STEPS = 2


def shipped(benchmark: str) -> dict[str, runs.Run]:
    """A benchmark's runs with weights. The default has the benchmark's name, and any other its own."""
    folders = runs.shipped()
    others = {name for name in folders if name.startswith(f"{benchmark}-") and folders[name] != folders[benchmark]}
    return {name: runs.Run.open(folders[name]) for name in (benchmark, *sorted(others))}


def few_steps(model: GraphRCG, sizes: Tensor) -> None:
    """Sample in `FEW_STEPS`. The representation's path is left out, since its cost does not shrink with the steps."""
    sampler.sample(model, sizes, model.settings.but(steps=FEW_STEPS, release=0.0))


def scaled(model: GraphRCG, sizes: Tensor, seconds: float) -> dict[str, Any]:
    """The rate of the model's whole sampler, from that of a few steps."""
    steps, step = (
        model.settings.steps,
        clock.repeated(partial(few_steps, model, sizes), seconds, model.device) / FEW_STEPS,
    )
    return {"batch": len(sizes), "rate": len(sizes) / (step * steps), "steps": steps, "scaled_from_steps": FEW_STEPS}


def whole(model: GraphRCG, sizes: Tensor) -> dict[str, Any]:
    few_steps(model, sizes)  # to warm up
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
