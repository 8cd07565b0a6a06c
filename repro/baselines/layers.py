"""The small parts that several baselines share."""

import torch
from torch import Tensor, nn

from repro.pddm import layers

CODE = 8  # the width of one count's code
POSITION = 3 * CODE
_FREQUENCIES = torch.tensor([1.0, 2, 2, 4, 4, 8, 8])
_PHASES = torch.tensor([0.0, 0, 1, 0, 1, 0, 1]) * torch.pi / 2


def code(*counts: Tensor) -> Tensor:
    """[..., CODE * counts]: the logarithm of each count and its sinusoids, which resolve small counts best."""
    logs = torch.stack(torch.broadcast_tensors(*counts), -1).clamp(min=0).log1p()[..., None]
    return torch.cat([logs / 2, (logs * _FREQUENCIES + _PHASES).sin()], -1).flatten(-2)


def position(places: Tensor, sizes: Tensor) -> Tensor:
    """[..., POSITION]: how many users come before a place, how many after it, and how many there are."""
    return code(places, sizes - 1 - places, sizes)


def mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return layers.mlp(inputs, width, width, outputs)


def one_earlier_parent(logits: Tensor, steps: Tensor) -> Tensor:
    """[..., S, n]: the log-probability that each place is the parent of the user at each of `steps` [S].

    Independent edges with these logits, given that just one comes from an earlier user, follow their softmax.
    """
    return (logits + torch.where(torch.arange(logits.shape[-1]) < steps[:, None], 0, -torch.inf)).log_softmax(-1)


def draw_from(chances: Tensor) -> Tensor:
    """An index along the last axis, with these probabilities."""
    return torch.multinomial(chances.flatten(0, -2), 1).view(chances.shape[:-1])


class GaussianLatent(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.moments = nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, 2 * size))

    def forward(self, summary: Tensor) -> tuple[Tensor, Tensor]:
        """A draw [B, size] from the posterior, and the posterior's KL divergence [B] from N(0, I)."""
        mean, log_variance = self.moments(summary).chunk(2, -1)
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(-1) / 2
        return mean + (log_variance / 2).exp() * torch.randn_like(mean), divergence
