"""GVAE-MM (Zahirnia et al. 2022): GraphVAE, trained to match a graph's statistics as well as its edges."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from repro.baselines import graphvae
from repro.baselines.trees import Trees
from repro.training.settings import within

_WALK_STEPS, _WALKS = 5, 8
_BINS = torch.arange(26.0)  # half an octave each
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class Settings(graphvae.Settings):
    macro_weight: float = within(0.1, 0, 100)


def statistics(edges: Tensor, present: Tensor, starts: Tensor) -> list[Tensor]:
    """The soft degree histogram [B, bins], then the rows `starts` [B, m] of each transition matrix [B, m, n].

    `edges` [B, n, n] is the chance that a row's parent is a column. Degrees and walks ignore directions.
    """
    adjacency = edges + edges.mT
    degrees = adjacency.sum(-1).clamp(min=1)
    membership = (1 - (2 * degrees.log2()[..., None] - _BINS).abs()).relu() * present[..., None]
    found = [membership.sum(1) / present.sum(1, keepdim=True)]
    walks = torch.zeros(*starts.shape, edges.shape[1]).scatter(2, starts[..., None], 1)
    for _ in range(_WALK_STEPS):
        found.append(walks := walks / degrees[:, None] @ adjacency)
    return found


class GVAEMM(graphvae.GraphVAE):
    """Adds a Gaussian likelihood for each statistic, over its dimension, with its mean squared error as the variance.

    - GraphVAE's adaptations all apply.
    - The histogram's bins widen with the degree. The triangle count, which is 0 on a tree, is left out.
    - A few random rows stand for each transition matrix, since its powers would cost n^3.
    """

    Settings = Settings

    def reconstruction(self, trees: Trees, log_chances: Tensor) -> Tensor:
        is_child = trees.is_child[..., None].float()
        soft = pad(log_chances.exp(), (0, 0, 1, 0)) * is_child
        real = torch.zeros_like(soft).scatter_(2, trees.parents[..., None], is_child)
        starts = torch.multinomial(trees.present.float(), _WALKS, replacement=True)
        pairs = zip(statistics(soft, trees.present, starts), statistics(real, trees.present, starts), strict=True)
        variances = torch.stack([(ours - theirs).square().mean() for ours, theirs in pairs])
        macro = (variances / _LEAST_VARIANCE).log1p().sum() / 2  # the negative log-likelihood, up to a constant
        return super().reconstruction(trees, log_chances) + self.settings.macro_weight * macro
