"""A stage's training steps, one for each of its losses, for one process or for a team."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from repro.training import devices
from repro.training.optimiser import Optimiser
from repro.training.team import Team

Step = Callable[[], None]


def prepared(optimiser: Optimiser, total: Tensor, team: Team, *, replayed: bool) -> list[Step]:
    """Each step adds its loss to `total`. If `replayed`, they are CUDA graphs, and have had trial runs."""
    prepare: Callable[[list[Step]], list[Step]] = devices.captured if replayed else list
    if team.size > 1:
        return _shared(optimiser, total, team, prepare)

    def step(loss: Callable[[], Tensor]) -> None:
        value = loss()
        optimiser.step(value)
        total.add_(value.detach())

    return prepare([partial(step, loss) for loss in optimiser.stage.objective.losses])


def _shared(optimiser: Optimiser, total: Tensor, team: Team, prepare: Callable[[list[Step]], list[Step]]) -> list[Step]:
    """Steps on the mean of the processes' gradients, which is the gradient on their batches joined.

    DistributedDataParallel does not work with `autograd.grad`, and a network this small fits one of its buckets, so
    this is the one all-reduce that it would make. It runs between two CUDA graphs, so that NCCL is never recorded.
    """
    parameters = optimiser.parameters
    lengths = [parameter.numel() for parameter in parameters]
    flat = total.new_zeros(sum(lengths) + 1)  # the gradients, and then the loss
    grads = [part.view_as(parameter) for part, parameter in zip(flat[:-1].split(lengths), parameters, strict=True)]

    def backward(loss: Callable[[], Tensor]) -> None:
        value = loss()
        torch.cat([part.flatten() for part in (*optimiser.gradients(value), value.detach())], out=flat)

    def update() -> None:
        optimiser.apply(grads)
        total.add_(flat[-1])

    losses = optimiser.stage.objective.losses
    *backwards, ready_update = prepare([*(partial(backward, loss) for loss in losses), update])
    team.average(flat)  # NCCL connects on first use, which is not training

    def step(ready_backward: Step) -> None:
        # The processes share one random state, so they choose the same shapes, and one checkpoint resumes them all.
        seeds = torch.randint(devices.MAX_SEED, (team.size,))
        with devices.seeded(int(seeds[team.rank]), total.device):
            ready_backward()
        team.average(flat)
        ready_update()

    return [partial(step, one) for one in backwards]
