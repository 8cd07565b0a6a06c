"""What a model hands to the training loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Objective:
    """Losses that each draw their own batch, of one fixed shape, and how often each is to be used."""

    losses: Sequence[Callable[[], Tensor]]
    weights: Sequence[float]

    def choose(self) -> int:
        return int(torch.multinomial(torch.tensor(self.weights), 1))


@dataclass(frozen=True)
class Stage:
    """One network and its objective. It trains until it has used `share` of the budget or `most_steps`."""

    name: str
    module: nn.Module
    objective: Objective
    learning_rate: float  # Muon's; AdamW's is a fixed share of it
    weight_decay: float = 0.0
    matrices: Sequence[nn.Parameter] = ()  # the parameters for Muon
    validation: Objective | None = None
    share: float | None = None  # None is all that is left
    most_steps: float = float("inf")
    replayable: bool = True  # whether a step can be a CUDA graph
