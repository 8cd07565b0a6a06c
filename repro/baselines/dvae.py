"""D-VAE (Zhang et al. 2019): a variational autoencoder whose messages pass in topological order."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, logsigmoid

from repro.baselines import base
from repro.baselines.layers import CODE, POSITION, GaussianLatent, code, mlp, position
from repro.baselines.trees import Trees
from repro.pddm.layers import take
from repro.training.settings import within


@dataclass(frozen=True)
class Settings(base.Settings):
    width: int = within(32, 4, 4_096)
    latent: int = within(8, 1, 4_096)
    kl_weight: float = within(1.0, 0, 100)


class Messages(nn.Module):
    """Asynchronous message passing: a node's state is a GRU of its input and of its predecessors' gated sum."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell, self.gate = nn.GRUCell(POSITION, width), nn.Linear(width, 2 * width)

    def send(self, states: Tensor) -> Tensor:
        return glu(self.gate(states))

    def downward(self, trees: Trees, start: Tensor) -> Tensor:
        """Every user's state [B, n, width], a level at a time. The source receives `start` [B, width]."""
        states = torch.zeros(*trees.parents.shape, start.shape[1])
        for level, (b, i, inputs) in enumerate(_levels(trees)):
            states[b, i] = self.cell(inputs, self.send(states[b, trees.parents[b, i]]) if level else start)
        return states

    def upward(self, trees: Trees) -> Tensor:
        """The source's state [B, width] with every edge reversed. A hub's sum is squashed, to keep it in range."""
        received = torch.zeros(*trees.parents.shape, self.cell.hidden_size)
        for b, i, inputs in reversed(_levels(trees)):
            states = self.cell(inputs, received[b, i].asinh())
            received.index_put_((b, trees.parents[b, i]), self.send(states), accumulate=True)
        return states


def _levels(trees: Trees) -> list[tuple[Tensor, Tensor, Tensor]]:
    """The tree, place and input of the users at each depth."""
    b, i = trees.present.nonzero(as_tuple=True)
    depth, order = trees.depth[b, i].sort(stable=True)
    b, i, counts = b[order], i[order], depth.bincount().tolist()
    return list(zip(b.split(counts), i.split(counts), position(i, trees.sizes[b, 0]).split(counts), strict=True))


class DVAE(base.Baseline):
    """The encoder runs both ways along the edges. The decoder tries edges from earlier users, newest first.

    - The topological order is a random depth-first one, so only the last user and its ancestors can be the parent.
      The first edge ends the search, and the source is forced. A tree of n users takes under 2n decisions.
    - Users have no type. A node's input is its place and the number of users, which also replaces the stop symbol.
    - The KL term has its full weight, not the paper's 0.005, since samples come from the prior.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        width = settings.width
        self.down, self.up, self.decoder = Messages(width), Messages(width), Messages(width)
        self.posterior = GaussianLatent(2 * width, settings.latent)
        self.start = nn.Sequential(nn.Linear(settings.latent, width), nn.Tanh())
        self.edge = mlp(3 * width + POSITION + CODE, 2 * width, 1)

    def _encode(self, trees: Trees) -> tuple[Tensor, Tensor]:
        states = self.down.downward(trees, torch.zeros(len(trees.sizes), self.settings.width))
        sink = (self.down.send(states) * (trees.subtree == 1)[..., None]).sum(1).asinh()
        return self.posterior(torch.cat([sink, self.up.upward(trees)], -1))

    def _logit(self, trees: Trees, start: Tensor, states: Tensor, i: Tensor, j: Tensor) -> Tensor:
        """[B, m], for the edge from j to i, given that none came from a newer user."""
        known = [take(states, j), take(states, (i - 1).clamp(min=0)), start[:, None].expand(-1, i.shape[1], -1)]
        return self.edge(torch.cat([*known, position(i, trees.sizes), code(i - 1 - j)], -1))[..., 0]

    def log_likelihood(self, trees: Trees, z: Tensor) -> Tensor:
        """[B], of trees in depth-first order."""
        places, parents, start = trees.places, trees.parents, self.start(z)
        states = self.decoder.downward(trees, start)
        yes = logsigmoid(self._logit(trees, start, states, places, parents)) * (parents > 0)
        passer = places + trees.subtree  # each user is passed over once: by the first after its subtree
        no = logsigmoid(-self._logit(trees, start, states, passer, places)) * (passer < trees.sizes)
        return (yes + no).sum(1)

    def loss(self, trees: Trees) -> Tensor:
        trees = trees.depth_first()
        z, divergence = self._encode(trees)
        return (self.settings.kl_weight * divergence - self.log_likelihood(trees, z)).sum() / trees.is_child.sum()

    def draw(self, trees: Trees) -> None:
        start, b = self.start(torch.randn(len(trees.sizes), self.settings.latent)), torch.arange(len(trees.sizes))
        inputs, states = position(trees.places, trees.sizes), torch.zeros(*trees.parents.shape, self.settings.width)
        states[:, 0] = self.decoder.cell(inputs[:, 0], start)
        for step in range(1, trees.parents.shape[1]):
            i = trees.places[:, step, None]
            j, searching = i - 1, i > 1
            while searching.any():
                searching &= torch.rand(i.shape) >= self._logit(trees, start, states, i, j).sigmoid()
                j = take(trees.parents, j).where(searching, j)
                searching &= j > 0
            trees.parents[:, step] = j[:, 0]
            states[:, step] = self.decoder.cell(inputs[:, step], self.decoder.send(states[b, j[:, 0]]))
