"""Fitting a preset to a user's own graphs, to the minutes that they give and to the machine's memory."""

from typing import Any

import numpy as np
import psutil
import torch

from repro.data.graphset import GraphSet
from repro.graphrcg.settings import Settings

_STEPS = 6_000  # that a run should have: below this, more steps are worth more than larger ones
_LEAST_BATCH, _LEAST_LAYERS = 128, 6
# Fitted to the recorded runs. Timing this machine instead would give one command other settings on each run.
_PAIR_SECONDS, _NODE_SECONDS, _LAYER_SECONDS = 5.5e-8, 2e-9, 1.2e-3
_PAIR_BYTES = 100  # that training keeps for each channel of each pair in each layer that updates pairs


def step_seconds(settings: Settings, sizes: np.ndarray) -> float:
    """About how long a training step of the fast network takes on one core."""
    n = np.average(sizes, weights=sizes)  # of the graph that a typical node is in
    pair_layers = min(settings.pair_layers, settings.layers)
    pairs = n / 2 * settings.pair_width * (pair_layers + settings.layers / 8) * _PAIR_SECONDS
    nodes = settings.node_width**2 * settings.layers * _NODE_SECONDS
    return max(settings.batch_nodes, n) * (pairs + nodes) + settings.layers * _LAYER_SECONDS


def fitted(settings: Settings, graphs: GraphSet, minutes: float | None, gpu: bool) -> dict[str, Any]:
    """The settings to change: the batch and then the depth shrink until `minutes` on a CPU allow enough steps."""
    batch, layers = settings.batch_nodes, settings.layers
    while minutes and not gpu:
        if step_seconds(settings.but(batch_nodes=batch, layers=layers), graphs.sizes) * _STEPS <= minutes * 60:
            break
        if batch > _LEAST_BATCH:
            batch = max(_LEAST_BATCH, batch * 3 // 4)
        elif layers > _LEAST_LAYERS:
            layers -= 1
        else:
            break

    # A batch holds at least one graph, so the largest decides how many layers can afford to update pairs.
    cuda = gpu and torch.cuda.is_available()
    memory = torch.cuda.get_device_properties().total_memory if cuda else psutil.virtual_memory().total
    largest = int(graphs.sizes.max())
    layer_bytes = max(batch, largest) * largest / 2 * settings.pair_width * _PAIR_BYTES
    pair_layers = int(np.clip(memory / 2 // layer_bytes, 1, min(settings.pair_layers, layers)))
    return dict(batch_nodes=batch, layers=layers, pair_layers=pair_layers)
