"""Communities, so that the network need not learn to count: soft ones as features, and hard ones for a census.

Two nodes start as members of one community if their long walks are correlated. Then each node votes: it joins the
communities in which its neighbours are densest.
"""

import torch
from torch import Tensor

from repro.graphrcg.pairs import Layout

NODE_FEATURES, PAIR_FEATURES = 6, 2
_VOTES = 2
_FEWEST = 8  # a new community needs more than half this many nodes of its own, or it is a stray node


def features(A: Tensor, correlation: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    """Features of nodes [B, n, NODE_FEATURES] and of pairs [PAIR_FEATURES, B, P], given the correlation [B, P]."""
    first, member, pull = _vote(A, correlation, layout)
    scale = torch.stack([first.sum(1), member.sum(1)], -1).clamp(min=1).log()
    nodes = torch.cat([scale - 3, (4 * scale).sin(), (4 * scale).cos()], -1)  # the waves tell close sizes apart
    return nodes, layout.fold(torch.stack([member, pull])) / 2


def partition(A: Tensor, correlation: Tensor, layout: Layout, most: int) -> Tensor:
    """[B, n, most], one-hot: each node's community. Columns that are not needed stay empty.

    The best-connected node that has no community yet founds one. Then each node joins that of most of its neighbours.
    Walks are compared with the whole graph's, so a graph that is one even block is usually cut in parts too.
    """
    member, degree = (_vote(A, correlation, layout)[1] > 0.5).float(), A.sum(-1)
    free, founded = layout.mask, []
    for _ in range(most):
        founder = (free * degree).argmax(-1)
        community = member.take_along_dim(founder[:, None, None], 2)[..., 0]
        new = (community * free).sum(-1, keepdim=True) > community.sum(-1, keepdim=True).clamp(min=_FEWEST) / 2
        founded.append(community * free * new)
        free = free * (1 - community)
    columns = torch.stack(founded, -1)
    chosen = (A @ columns + columns / 2).argmax(-1, keepdim=True)
    return (chosen == torch.arange(most, device=A.device)) * layout.mask[..., None]


def census(seats: Tensor) -> Tensor:
    """[B, 1 + most] from a partition: the number of communities, then `most` even quantiles of their sizes."""
    sizes = seats.sum(1).sort(descending=True).values
    count = (sizes > 0).sum(-1, keepdim=True)
    return torch.cat([count, (_quantiles(count, sizes.shape[1]) @ sizes[..., None])[..., 0]], -1)


def seat(counted: Tensor, layout: Layout) -> Tensor:
    """A partition of the nodes, in their order, that has this census. Its sizes are scaled to fill the graph."""
    most = counted.shape[1] - 1
    count, rank = counted[:, :1].round().clamp(1, most), torch.arange(most, device=counted.device)
    sizes = (torch.linalg.pinv(_quantiles(count, most)) @ counted[:, 1:, None])[..., 0].clamp(min=1) * (rank < count)
    ends = sizes.cumsum(-1) * (layout.mask.sum(-1) / sizes.sum(-1))[:, None]
    chosen = (layout.mask.cumsum(-1)[..., None] - 0.5 > ends[:, None]).sum(-1, keepdim=True)
    return (chosen == rank) * layout.mask[..., None]


def _quantiles(count: Tensor, most: int) -> Tensor:
    """[B, most, most]: the linear map from `count` sorted sizes, and zeros after them, to `most` even quantiles."""
    places = torch.linspace(0, 1, most, device=count.device) * (count - 1)
    return (1 - (places[..., None] - torch.arange(most, device=count.device)).abs()).relu()


def _vote(A: Tensor, correlation: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
    """Membership before and after the votes, and the last vote. Each is [B, n, n]; column j is node j's community."""
    both = layout.unfold(layout.pair_mask)
    first = member = layout.unfold(torch.sigmoid(10 * (correlation - 0.5))) * both
    for _ in range(_VOTES):
        density = A @ (member / member.sum(1, keepdim=True).clamp(min=1e-6))
        pull = density / density.amax(2, keepdim=True).clamp(min=1e-6)
        member = torch.sigmoid(12 * (pull - 0.65)) * both
    return first, member, pull
