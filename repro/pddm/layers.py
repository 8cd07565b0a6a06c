"""What PDDM's networks share. They work on B cascades, padded to n users each."""

from itertools import pairwise

import torch
from torch import Tensor, nn

NEVER = -1e4  # a masked logit; unlike -inf, it leaves gradients finite


def mlp(*widths: int) -> nn.Sequential:
    """Linear layers with SiLU between them."""
    return nn.Sequential(*[layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.SiLU())][:-1])


def present(sizes: Tensor, n: int) -> Tensor:
    """[B, n]: which places hold a user."""
    return torch.arange(n, device=sizes.device) < sizes[:, None]


def take(x: Tensor, places: Tensor) -> Tensor:
    """[B, ..., width]: the vectors of x [B, n, width] at `places` [B, ...]."""
    rows = places.flatten(1) + x.shape[1] * torch.arange(len(x), device=x.device)[:, None]
    return x.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, places.shape)
