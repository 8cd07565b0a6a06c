"""Training graphs a second: whole steps of the denoiser's stage, from drawing the batch to averaging the weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from repro import presets
from repro.data.graphset import GraphSet
from repro.experiments.speed import clock
from repro.experiments.speed.effort import Effort, best
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.objective import stages
from repro.graphrcg.settings import Settings
from repro.training import steps
from repro.training.optimiser import Optimiser
from repro.training.team import ALONE


def settings_of(preset: str, benchmark: str, graphs: GraphSet) -> Settings:
    settings = presets.job(benchmark, benchmark, graphs, None, preset).settings
    assert isinstance(settings, Settings)
    return settings


def typical(graphs: GraphSet) -> GraphSet:
    """The sixteenth of the graphs nearest the root-mean-square size. Cost goes with n², so they cost the mean."""
    gap = abs(graphs.sizes - np.sqrt(np.mean(graphs.sizes**2)))
    return graphs.select(np.argsort(gap, kind="stable")[: np.clip(len(graphs) // 16, 1, 1_000)])


def stepper(graphs: GraphSet, settings: Settings, device: torch.device) -> tuple[Callable[[], None], int]:
    """A training step of a new model as the training loop takes it, and how many graphs it draws, all padded alike."""
    model = GraphRCG(graphs.vocabulary, int(graphs.sizes.max()), settings.but(buckets=1))
    *_, stage = stages(model.requires_grad_(False).to(device), graphs, None)
    stage.module.requires_grad_(True)
    optimiser, total, (steps_an_epoch,) = Optimiser(stage), torch.zeros((), device=device), stage.objective.weights
    (update,) = steps.prepared(optimiser, total, ALONE, replayed=device.type == "cuda" and stage.replayable)

    def step() -> None:
        total.zero_()  # which also keeps it alive, as a CUDA graph does not
        optimiser.schedule(0, 0.0)
        update()

    return step, round(len(graphs) / steps_an_epoch)


def compare(benchmark: str, graphs: GraphSet, device: torch.device, effort: Effort) -> dict[str, Any]:
    """The device's preset beside `paper`, on the same graphs."""
    preset = presets.default(device)
    ours, paper = (settings_of(name, benchmark, graphs) for name in (preset, "paper"))
    graphs = typical(graphs)

    def timed(settings: Settings) -> dict[str, Any]:
        step, batch = stepper(graphs, settings, device)
        return {"batch": batch, "rate": batch / clock.repeated(step, effort.seconds, device)}

    tried = [timed(paper.but(batch_nodes=round(ours.batch_nodes * multiple))) for multiple in effort.multiples]
    return {
        "unit": "graphs/s",
        "nodes": int(graphs.sizes.max()),
        "ours": {"name": preset} | timed(ours),
        "baseline": {"name": "paper"} | best(tried),
    }
