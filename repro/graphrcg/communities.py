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
    both = layout.unfold(layout.pair_mask)
    member = layout.unfold(torch.sigmoid(10 * (correlation - 0.5))) * both  # column j is node j's community
    first = member.sum(1)
    for _ in range(_VOTES):
        density = A @ (member / member.sum(1, keepdim=True).clamp(min=1e-6))
        pull = density / density.amax(2, keepdim=True).clamp(min=1e-6)
        member = torch.sigmoid(12 * (pull - 0.65)) * both
    scale = torch.stack([first, member.sum(1)], -1).clamp(min=1).log()
    nodes = torch.cat([scale - 3, (4 * scale).sin(), (4 * scale).cos()], -1)  # the waves tell close sizes apart
    return nodes, layout.fold(torch.stack([member, pull])) / 2
