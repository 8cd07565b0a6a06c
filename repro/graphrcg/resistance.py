"""Effective resistance, which tells at a glance whether an edge is a bridge or how long its cycle is.

With every edge a unit resistor, it is 1 across a bridge, 1 - 1/k across an edge of a lone k-cycle, and the distance
between two nodes of a tree. Sparse graphs are made of these facts, and walks of a few steps do not show them.
"""

import torch
from torch import Tensor

from repro.graphrcg.pairs import Layout

NODE_FEATURES, PAIR_FEATURES = 3, 6
_LEAK = 1e-5  # the conductance from each node to the ground, which makes the Laplacian invertible
_ITERATIONS = 32  # enough for the condition number that 1,000 nodes and the leak allow


def resistance(A: Tensor) -> Tensor:
    """[B, n, n]. Between components it is in the hundreds or more."""
    K = torch.diag_embed(A.sum(-1).double() + _LEAK) - A
    G = iterated_inverse(K) if K.is_cuda else torch.linalg.inv(K)
    own = G.diagonal(dim1=1, dim2=2)
    return (own[:, :, None] + own[:, None] - 2 * G).float()


def iterated_inverse(K: Tensor) -> Tensor:
    """By Newton's iteration, for a diagonally dominant K. Products alone are sure to replay in a CUDA graph."""
    G = torch.diag_embed(0.5 / K.diagonal(dim1=1, dim2=2))
    for _ in range(_ITERATIONS):
        G = torch.baddbmm(G, G @ K, G, beta=2, alpha=-1)
    return G


def features(A: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    """Features of nodes [B, n, NODE_FEATURES] and of pairs [PAIR_FEATURES, B, P]."""
    R = resistance(A).clamp(min=0)
    joined, bridges = (R < 150).float() * layout.mask[:, None], A * (R > 0.995)
    near, r, edge = (layout.triangle(one) for one in (joined, R, A))
    length = -(1 - r).clamp(min=0.005).log()  # of the edge's cycle, as a logarithm
    pairs = [r.clamp(max=1), edge * length / 2, layout.triangle(bridges) * 2, near * r.log1p(), near, r.clamp(1, 5) / 2]
    nodes = [bridges.sum(-1), (A - bridges).sum(-1), joined.sum(-1)]
    return torch.stack(nodes, -1).log1p(), torch.stack(pairs)
