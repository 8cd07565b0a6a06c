"""Muon for hidden matrices, AdamW for the rest, and a moving average of both."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from repro.training.stage import Stage

ADAM_SHARE = 0.15


def orthogonalise(G: Tensor) -> Tensor:
    """Push the singular values of each matrix in a stack toward 1 by Newton-Schulz iteration (Jordan et al. 2024)."""
    tall = G.shape[-2] > G.shape[-1]
    X = G.mT if tall else G
    X = X / (X.norm(dim=(-2, -1), keepdim=True) + 1e-7)
    X = X.bfloat16() if X.is_cuda else X
    for _ in range(5):
        A = X @ X.mT
        X = torch.baddbmm(X, torch.baddbmm(A, A, A, beta=-4.775, alpha=2.0315), X, beta=3.4445)
    return (X.mT * (G.shape[-2] / G.shape[-1]) ** 0.5 if tall else X).float().contiguous()


class Optimiser:
    """All that changes between steps is in tensors, so a step can be replayed as a CUDA graph."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.parameters: list[Tensor] = list(stage.module.parameters())
        # Matrices of one shape are stacked: a few large products are much faster than many small ones.
        self.stacks: dict[torch.Size, list[int]] = defaultdict(list)
        self.rest: list[int] = []
        matrices = {id(p) for p in stage.matrices}
        for k, p in enumerate(self.parameters):
            (self.stacks[p.shape] if id(p) in matrices else self.rest).append(k)

        zero = self.parameters[0].new_zeros(())
        self.rate, self.blend = zero.clone(), zero.clone()
        self.average = [p.detach().clone() for p in self.parameters]
        self.momenta = [zero.new_zeros(len(stack), *shape) for shape, stack in self.stacks.items()]
        self.first = [torch.zeros_like(self.parameters[k]) for k in self.rest]
        self.second = [torch.zeros_like(moment) for moment in self.first]
        self.counts = [zero.clone() for _ in self.rest]

    def state(self) -> dict[str, Tensor]:
        """The live tensors, to save or to copy a checkpoint into."""
        groups = ("average", "momenta", "first", "second", "counts")
        return {f"{group}.{k}": tensor for group in groups for k, tensor in enumerate(getattr(self, group))}

    def schedule(self, step: int, progress: float) -> None:
        """A short warm-up, a plateau, then a linear decay over the last 70% of the stage."""
        self.rate.fill_(self.stage.learning_rate * min(1, (step + 1) / 30) * min(1, (1 - progress) / 0.7 + 0.01))
        self.blend.fill_(min(1, 20 / (step + 20)))  # averages about the last twentieth of the steps

    def step(self, loss: Tensor) -> None:
        self.apply(self.gradients(loss))

    def gradients(self, loss: Tensor) -> list[Tensor]:
        return list(torch.autograd.grad(loss, self.parameters, materialize_grads=True))

    def apply(self, grads: list[Tensor]) -> None:
        """Clip the gradients to a norm of 1, in place, and update the weights and their average."""
        with torch.no_grad():
            grads = [grad.contiguous() for grad in grads]
            torch._foreach_mul_(grads, 1 / torch.nn.utils.get_total_norm(grads).clamp(min=1))
            for stack, momentum in zip(self.stacks.values(), self.momenta, strict=True):
                matrices = [self.parameters[k] for k in stack]
                G = torch.stack([grads[k] for k in stack])
                update = orthogonalise(G.lerp_(momentum.lerp_(G, 0.05), 0.95))
                update.add_(torch.stack(matrices), alpha=self.stage.weight_decay).mul_(self.rate)
                torch._foreach_sub_(matrices, update.unbind())
            adamw(
                [self.parameters[k] for k in self.rest],
                [grads[k] for k in self.rest],
                self.first,
                self.second,
                [],
                self.counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.98,
                lr=self.rate * ADAM_SHARE,
                weight_decay=0.0,
                eps=1e-8,
                maximize=False,
            )
            change = torch._foreach_sub(self.parameters, self.average)
            torch._foreach_mul_(change, self.blend)
            torch._foreach_add_(self.average, change)

    @torch.no_grad()
    def use_average(self) -> None:
        torch._foreach_copy_(self.parameters, self.average)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Put the moving average in the network for a while."""
        with torch.no_grad():
            live = [p.clone() for p in self.parameters]
            self.use_average()
            try:
                yield
            finally:
                torch._foreach_copy_(self.parameters, live)
