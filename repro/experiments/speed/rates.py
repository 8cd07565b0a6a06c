"""One benchmark's training and sampling rates, from prepared graphs."""

from typing import Any

import torch

from repro.data.graphset import GraphSet
from repro.experiments.speed import sampling, training
from repro.experiments.speed.effort import EFFORTS, Effort
from repro.training import devices

# A comparison has a `unit`, and `ours` and `baseline`, each with a `name` and a `rate`.
Comparisons = dict[str, dict[str, Any]]

SAMPLED = ("planar", "qm9")


def measure(
    benchmark: str, graphs: GraphSet, device: torch.device, effort: Effort | None = None, seed: int = 0
) -> Comparisons:
    """The keys are train_NAME and, for a benchmark in `SAMPLED`, sample_NAME and one for each other shipped model."""
    effort = effort or EFFORTS[device.type]
    with devices.seeded(seed, device):
        found = {f"train_{benchmark}": training.compare(benchmark, graphs, device, effort)}
        if benchmark in SAMPLED:
            paper = training.settings_of("paper", benchmark, graphs)
            drawn = sampling.compare(benchmark, paper, device, effort)
            found |= {f"sample_{name.replace('-', '_')}": one for name, one in drawn.items()}
    return found
