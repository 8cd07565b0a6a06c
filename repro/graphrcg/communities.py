"""Soft communities and their sizes, so that the network need not learn to count them.

Two nodes start as members of one community if their long walks are correlated. Then each node votes: it joins the
communities in which its neighbours are densest.
"""

import torch
from torch import Tensor

from repro.graphrcg.pairs import Layout

NODE_FEATURES, PAIR_FEATURES = 6, 2
_VOTES = 2


def features(A: Tensor, correlation: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    """Features of nodes [B, n, NODE_FEATURES] and of pairs [PAIR_FEATURES, B, P], given the correlation [B, P]."""
    first, member, pull = _vote(A, correlation, layout)
    scale = torch.stack([first.sum(1), member.sum(1)], -1).clamp(min=1).log()
    nodes = torch.cat([scale - 3, (4 * scale).sin(), (4 * scale).cos()], -1)  # the waves tell close sizes apart
    return nodes, layout.fold(torch.stack([member, pull])) / 2


def census(A: Tensor, correlation: Tensor, layout: Layout, count: int) -> Tensor:
    """[B, count]: how many communities there are, then their sizes at even quantiles of the nodes.

    The outer quantiles are 5% and 95%, so that a stray node does not pass for a community.
    """
    sizes = _vote(A, correlation, layout)[1].sum(1).clamp(min=1)
    ranks = torch.linspace(0.05, 0.95, count - 1, device=A.device) * (layout.mask.sum(-1, keepdim=True) - 1)
    ordered = sizes.masked_fill(layout.mask == 0, torch.inf).sort().values
    return torch.cat([(layout.mask / sizes).sum(-1, keepdim=True), ordered.gather(1, ranks.round().long())], -1)


def _vote(A: Tensor, correlation: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
    """Membership before and after the votes, and the last vote. Each is [B, n, n]; column j is node j's community."""
    both = layout.unfold(layout.pair_mask)
    first = member = layout.unfold(torch.sigmoid(10 * (correlation - 0.5))) * both
    for _ in range(_VOTES):
        density = A @ (member / member.sum(1, keepdim=True).clamp(min=1e-6))
        pull = density / density.amax(2, keepdim=True).clamp(min=1e-6)
        member = torch.sigmoid(12 * (pull - 0.65)) * both
    return first, member, pull
