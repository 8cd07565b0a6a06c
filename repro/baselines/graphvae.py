"""GraphVAE (Simonovsky and Komodakis 2018): one Gaussian latent, decoded to all edge probabilities at once."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from repro.baselines import base
from repro.baselines.gnn import TreeNetwork
from repro.baselines.layers import POSITION, GaussianLatent, draw_from, mlp, one_earlier_parent, position
from repro.baselines.trees import Trees
from repro.training.settings import within

_RANK = 16


@dataclass(frozen=True)
class Settings(base.Settings):
    latent: int = within(8, 1, 4_096)
    kl_weight: float = within(1.0, 0, 100)
    most_users: int = within(500, 2, 5_000)  # the decoder's number of slots


class GraphVAE(base.Baseline):
    """A GNN with gated pooling encodes a tree. An MLP decodes its edges, which are independent given the latent.

    - Users are matched to slots in breadth-first order, larger subtrees first, not by the O(k^4) graph matching.
    - The MLP gives two vectors a slot, whose products are the logits, and not k^2 outputs with weights of their own.
    - Each user draws one earlier parent, and training scores that draw, in place of thresholding each edge.
    - The number of users is an input, in place of the probabilities that nodes exist.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        width = settings.width
        self.encoder, self.gather = TreeNetwork(width), nn.Linear(width, 2 * width)
        self.posterior = GaussianLatent(width, settings.latent)
        self.slots = nn.Parameter(torch.zeros(settings.most_users, width))
        self.place, self.spread = nn.Linear(POSITION, width), mlp(settings.latent, width, 2 * width)
        self.decoder = nn.Sequential(nn.LayerNorm(width), mlp(width, width, 2 * _RANK))

    @property
    def most_users(self) -> float:
        return self.settings.most_users

    def log_chances(self, trees: Trees, z: Tensor) -> Tensor:
        """[B, n - 1, n], of each place as the parent of each user but the source. Only the trees' sizes are read."""
        n, (scale, shift) = trees.parents.shape[1], self.spread(z)[:, None].chunk(2, -1)
        slots = self.slots[:n] + self.place(position(trees.places, trees.sizes))
        children, parents = self.decoder(slots * (1 + scale) + shift).chunk(2, -1)
        return one_earlier_parent(children[:, 1:] / _RANK**0.5 @ parents.mT, torch.arange(1, n))

    def reconstruction(self, trees: Trees, log_chances: Tensor) -> Tensor:
        """The negative log-likelihood per user."""
        return -log_chances.gather(2, trees.parents[:, 1:, None])[trees.is_child[:, 1:]].mean()

    def loss(self, trees: Trees) -> Tensor:
        trees = trees.breadth_first(-trees.subtree)
        nodes = self.encoder(trees, trees.sizes)
        z, divergence = self.posterior(nodes.pooled(self.gather(nodes.states)))
        penalty = self.settings.kl_weight * divergence.sum() / trees.is_child.sum()
        return self.reconstruction(trees, self.log_chances(trees, z)) + penalty

    def draw(self, trees: Trees) -> None:
        z = torch.randn(len(trees.sizes), self.settings.latent)
        trees.parents[:, 1:] = draw_from(self.log_chances(trees, z).exp())
