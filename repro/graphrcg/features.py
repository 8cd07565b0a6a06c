"""Structure that a network would need many layers to work out: walks, communities and components."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from repro.graphrcg import communities, digress, resistance
from repro.graphrcg.pairs import Layout, pair_slot

_WALKS = 6
_DIFFUSIONS = (4, 8, 16, 64)
_PAIR_FEATURES = (_WALKS - 1) + 3 + len(_DIFFUSIONS) + 2
_SEEDING = _DIFFUSIONS.index(16)  # the diffusion that communities start from
_CORRELATION = (_WALKS - 1) + 3 + _SEEDING  # its place among the pair features
_EXTRAS = {  # beside the walks
    "resistance": lambda A, walks, layout: resistance.features(A, layout),
    "communities": lambda A, walks, layout: communities.features(A, walks[_CORRELATION], layout),
}


class Features(NamedTuple):
    nodes: Tensor  # [B, n, F]
    pairs: Tensor  # [F, B, P]
    graph: Tensor  # [B, F]
    spread: Tensor  # [B, n, n], D^-1/2 A


def widths(kind: str, edge_classes: int) -> tuple[int, int, int]:
    """How many features of nodes, of pairs and of the graph `describe` gives."""
    nodes = _PAIR_FEATURES + 1 + edge_classes
    return {
        "walks": (nodes, _PAIR_FEATURES, 0),
        "resistance": (nodes + resistance.NODE_FEATURES, _PAIR_FEATURES + resistance.PAIR_FEATURES, 0),
        "communities": (nodes + communities.NODE_FEATURES, _PAIR_FEATURES + communities.PAIR_FEATURES, 0),
        "digress": (digress.NODE_FEATURES, 0, digress.GRAPH_FEATURES),
        "none": (0, 0, 0),
    }[kind]


@torch.no_grad()
def describe(kind: str, X: Tensor, E: Tensor, layout: Layout) -> Features:
    """Walks, alone or with resistances or communities; or DiGress's features; or none.

    The graphs are one-hot, with no edge on the diagonal or in the padding.
    """
    bonds = layout.unfold(E[1:])  # the adjacency matrix of each edge class
    A = bonds.sum(0)
    nodes, pairs, graph = A[..., :0], E[:0], A[:, 0, :0]
    if kind == "digress":
        nodes, graph = digress.features(X, bonds, layout)
    elif kind != "none":
        nodes, pairs = _walks(A, bonds, layout)
    if kind in _EXTRAS:
        more = _EXTRAS[kind](A, pairs, layout)
        nodes, pairs = torch.cat([nodes, more[0]], -1), torch.cat([pairs, more[1]])
    return Features(nodes, pairs, graph, A * A.sum(-1, keepdim=True).clamp(min=1).rsqrt())


def partition(A: Tensor, layout: Layout, most: int) -> Tensor:
    """`communities.partition` of these adjacency matrices."""
    return communities.partition(A, _diffusion(A, layout)[_SEEDING], layout, most)


def _walks(A: Tensor, bonds: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    degree, size = A.sum(-1), layout.mask.sum(-1, keepdim=True)
    S = walk = A * _outer(degree.clamp(min=1).rsqrt())
    pair = []
    for _ in range(_WALKS - 1):
        walk = walk @ S
        pair.append(torch.log1p(layout.triangle(walk) * size) / 2)
    two_steps = A @ A
    common = layout.triangle(two_steps)
    pair += [common.log1p(), (common == 1).float(), (common == 2).float()]
    pair += [*_diffusion(A, layout), (1 - layout.distinct).expand_as(common)]
    pairs = torch.stack(pair)

    node = torch.arange(A.shape[-1], device=A.device)
    counts = torch.stack([degree, (two_steps * A).sum(-1)]).log1p()
    valence = bonds.sum(-1).clamp(max=8) / 2
    return torch.cat([pairs[..., pair_slot(node, node)], counts, valence]).permute(1, 2, 0), pairs


def _diffusion(A: Tensor, layout: Layout) -> list[Tensor]:
    """Long lazy walks, by repeated squaring, less their stationary part.

    The correlation of two nodes' walks tells whether they share a community. After 256 steps, the chance
    of arriving over the stationary one, less 1, is -1 across two components and about 0 or more within one.
    """
    lazy = A + torch.diag_embed(layout.mask)
    degree = lazy.sum(-1)
    root = _outer(degree.clamp(min=1).sqrt())
    stationary = root / degree.sum(-1)[:, None, None]
    M = lazy / root - stationary * _outer(layout.mask)
    found = []
    for doubling in range(1, 9):
        M = F.hardshrink(M @ M, 1e-15)  # subnormal numbers would slow a CPU a hundredfold
        if 2**doubling in _DIFFUSIONS:
            variance = M.diagonal(dim1=1, dim2=2)
            floor = 1e-3 * variance.amax(-1, keepdim=True) + 1e-12
            found.append(layout.triangle(M * _outer((variance + floor).rsqrt())))
    return [*found, layout.triangle(M / stationary).clamp(max=1)]


def _outer(v: Tensor) -> Tensor:
    return v[:, :, None] * v[:, None]
