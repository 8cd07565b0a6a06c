"""A graph's representation h: learned by GraphRCG's encoder, handmade, or a census."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from repro.errors import ReproError
from repro.graphrcg import communities, digress, features
from repro.graphrcg.denoiser import norm
from repro.graphrcg.pairs import Layout

_WIDTH = 32


class Code(nn.Module):
    """A map from graphs to representations, standardised on the training data."""

    mean: Tensor
    std: Tensor

    def __init__(self, code_size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(code_size))
        self.register_buffer("std", torch.ones(code_size))

    def forward(self, X: Tensor, E: Tensor, layout: Layout) -> Tensor:
        """h [B, code_size] from X [K, B, n] and E [K, B, P]."""
        return (self.raw(X, layout.unfold(E[1:] * layout.edge_mask), layout) - self.mean) / self.std

    def raw(self, X: Tensor, bonds: Tensor, layout: Layout) -> Tensor:
        raise NotImplementedError

    def standardise(self, encode: Callable[[], Tensor]) -> Tensor:
        """Shift and scale the output so that what `encode` returns has mean 0 and variance 1, and return it so."""
        self.mean.zero_()
        self.std.fill_(1)
        h = encode()
        self.mean.copy_(h.mean(0))
        self.std.copy_(h.std(0, correction=0).clamp(min=1e-3))
        return (h - self.mean) / self.std


class Handmade(Code):
    """DiGress's features of the whole graph, which the paper's Table 4 puts in the encoder's place."""

    def __init__(self, code_size: int) -> None:
        if code_size > digress.GRAPH_FEATURES:
            raise ReproError(f"A handmade code has a code_size of at most {digress.GRAPH_FEATURES}.")
        super().__init__(code_size)

    def raw(self, X: Tensor, bonds: Tensor, layout: Layout) -> Tensor:
        return digress.features(X, bonds, layout)[1][:, : len(self.mean)]


class Census(Code):
    """The number and the sizes of a graph's communities, of which it tells at most code_size - 1 apart.

    The limits on their sizes are a tiny part of the denoiser's loss, and it cannot count well enough to follow
    a census. So a census also seats the nodes: it says which of them share a community.
    """

    def raw(self, X: Tensor, bonds: Tensor, layout: Layout) -> Tensor:
        return communities.census(self.found(bonds.sum(0), layout))

    def found(self, A: Tensor, layout: Layout) -> Tensor:
        """The seats [B, n, code_size - 1] that the nodes of these graphs have."""
        return features.partition(A, layout, len(self.mean) - 1)

    def offered(self, h: Tensor, layout: Layout) -> Tensor:
        """Seats for the nodes of new graphs with these representations."""
        return communities.seat(h * self.std + self.mean, layout)


class Encoder(Code):
    """A small message-passing network. It takes class probabilities, so L_AG can pass gradients through it."""

    def __init__(self, node_classes: int, edge_classes: int, code_size: int) -> None:
        super().__init__(code_size)
        self.embed = nn.Linear(node_classes + edge_classes + 1, _WIDTH)
        self.rounds = nn.ModuleList(_mlp(edge_classes * _WIDTH, _WIDTH) for _ in range(2))
        self.head = _mlp(2 * _WIDTH, code_size)

    def raw(self, X: Tensor, bonds: Tensor, layout: Layout) -> Tensor:
        A = bonds.sum(0)
        two_steps = A @ A
        counts = torch.cat([bonds.sum(-1), torch.stack([two_steps.sum(-1), (two_steps * A).sum(-1)])])
        x = self.embed(torch.cat([X, counts.log1p()]).permute(1, 2, 0))
        scale = (1 + A.sum(-1, keepdim=True)).rsqrt()
        for update in self.rounds:
            own = norm(x)
            x = x + update(torch.cat([own, *(bonds @ own * scale)], -1))
        mask = layout.mask[..., None]
        return self.head(torch.cat([(x * mask).sum(1) / mask.sum(1), (x + (mask - 1) * 1e4).amax(1)], -1))


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, outputs))


def whitening(h: Tensor) -> Tensor:
    """The distance of the batch's covariance from the identity.

    L_AR (Eq. 3) alone is least for a constant encoder. This term rules that out.
    """
    centred = h - h.mean(0)
    covariance = centred.T @ centred / (len(h) - 1)
    return (covariance - torch.eye(h.shape[1], device=h.device)).square().sum() / h.shape[1]
