"""GraphARM (Kong et al. 2023): a diffusion that absorbs one node a step, in a learned order."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from repro.baselines import base
from repro.baselines.gnn import TreeNetwork
from repro.baselines.layers import draw_from
from repro.baselines.orders import OrderNetwork, reinforce
from repro.baselines.trees import Trees
from repro.training.settings import within

_LEAST_LOGIT = -60.0  # so that no chance rounds to 0


@dataclass(frozen=True)
class Settings(base.Settings):
    width: int = within(32, 4, 4_096)
    mixtures: int = within(20, 1, 4_096)
    orders: int = within(2, 2, 1_000)  # drawn for each training tree
    timesteps: int = within(8, 1, 1_000)  # scored in each order


class GraphARM(base.Baseline):
    """The denoiser maximises the likelihood of sampled steps, and the order network takes it as its REINFORCE reward.

    - Only leaves are absorbed, so every state is a tree and the masked node has one edge to predict: its parent.
    - The order network scores the users once a tree, not once a step (see `OrderNetwork`).
    - The denoiser runs afresh at every step, on the tree with its sibling leaves merged (see `TreeNetwork`). The
      masked node, which is linked to all users, gathers their states after the last layer.
    - Both networks learn from the same batch, and the number of users is an input.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        width = settings.width
        self.order, self.denoiser = OrderNetwork(absorbing=True), TreeNetwork(width)
        self.gather, self.masked = nn.Linear(width, 2 * width), nn.Linear(width, width)
        self.edges = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, settings.mixtures))
        self.mixture = nn.Linear(width, settings.mixtures)

    def chances(self, parents: Tensor, placed: Tensor, sizes: Tensor) -> Tensor:
        """[B, n], that each of the first `placed` [B, 1] users is the parent of the next: a mixture of multinomials."""
        trees = Trees(parents, placed, torch.empty(*parents.shape, 0))
        nodes = self.denoiser(trees, sizes)
        masked = nodes.pooled(self.gather(nodes.states))
        logits = self.edges(nodes.states + self.masked(masked).index_select(0, nodes.tree))
        top = torch.segment_reduce(logits.detach(), "max", lengths=nodes.tree.bincount())
        odds = (logits - top[nodes.tree]).clamp(min=_LEAST_LOGIT).exp()
        weights = self.mixture(masked).softmax(-1) / nodes.total(odds)
        return (odds * weights.index_select(0, nodes.tree)).sum(-1)[nodes.of_user] * trees.present

    def loss(self, trees: Trees) -> Tensor:
        orders, count = self.settings.orders, min(self.settings.timesteps, trees.parents.shape[1] - 1)
        # Evenly spread steps, the same in each order of a tree, so that rewards differ by the order alone.
        spread = (torch.arange(count) + torch.rand(trees.sizes.shape, dtype=torch.float64)) / count
        steps = (1 + spread * (trees.sizes - 1)).long().repeat(orders, 1).view(-1, 1)
        ordered, log_q = self.order(trees, orders)
        parents, sizes = ordered.parents.repeat_interleave(count, 0), ordered.sizes.repeat_interleave(count, 0)
        reward = self.chances(parents, steps, sizes).gather(1, parents.gather(1, steps)).log()
        reward = reward.view(orders, -1, count).mean(-1)
        return -(reward + reinforce(reward, log_q) / trees.parents.shape[1]).mean()

    def draw(self, trees: Trees) -> None:
        for i in range(2, int(trees.sizes.max())):
            going = trees.present[:, i]
            sizes = trees.sizes[going]
            chances = self.chances(trees.parents[going, :i], torch.full_like(sizes, i), sizes)
            trees.parents[going, i] = draw_from(chances)
