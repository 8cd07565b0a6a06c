"""DAGG (Han et al. 2023): an autoregressive generator, fitted with the order of the nodes as a latent variable."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from repro.baselines import base
from repro.baselines.layers import CODE, POSITION, code, draw_from, mlp, one_earlier_parent, position
from repro.baselines.orders import OrderNetwork, reinforce
from repro.baselines.trees import Trees
from repro.training.settings import within

_HEADS, _HEAD_WIDTH = 2, 16


@dataclass(frozen=True)
class Settings(base.Settings):
    width: int = within(48, 4, 4_096)
    batch_users: int = 1_024
    orders: int = within(2, 2, 1_000)  # drawn for each training tree


class DAGG(base.Baseline):
    """Maximises E_q[log p(tree, order) - log q(order | tree)], with score-function gradients for q.

    - q places a user only after its parent, and scores the users once a tree (see `OrderNetwork`).
    - The decoder is a layer of causal attention over the users so far, whose keys and values are kept while sampling.
      The newest state points at one earlier user, by its state and its out-degree at that step.
    - p(tree, order) is the decoder's probability over the tree's number of automorphisms. That number moves no
      gradient, so the loss leaves it out, and may be negative.
    - The number of users is an input, in place of a stop symbol.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        width, inner = settings.width, _HEADS * _HEAD_WIDTH
        self.order = OrderNetwork(absorbing=False)
        self.embed = nn.Sequential(nn.Linear(POSITION + 3 * CODE, width), nn.SiLU(), nn.LayerNorm(width))
        self.project, self.merge = nn.Linear(width, 3 * inner), nn.Linear(inner, width)
        self.pointer = mlp(width, width, 2 * _HEAD_WIDTH + 2)

    def _tokens(self, i: Tensor, parents: Tensor, depth: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """The users' embeddings [B, m, width], and their queries, keys and values [3, B, heads, m, head width]."""
        tokens = self.embed(torch.cat([position(i, sizes), code(parents, i - parents, depth)], -1))
        return tokens, self.project(tokens).unflatten(-1, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)

    def _point(self, tokens: Tensor, attended: Tensor) -> tuple[Tensor, ...]:
        """Each user's key as a parent, its query for the next user's parent, and that query's weights on degrees."""
        states = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return self.pointer(states).split([_HEAD_WIDTH, _HEAD_WIDTH + 2], -1)

    def _log_chances(self, keys: Tensor, queries: Tensor, degrees: Tensor, steps: Tensor) -> Tensor:
        """[B, S, n], given the out-degrees [B, S, n] before each of `steps`."""
        queries, slope, jump = queries.split([_HEAD_WIDTH, 1, 1], -1)
        return one_earlier_parent(queries @ keys.mT + (1 + slope) * degrees.log1p() + jump * degrees.sign(), steps)

    def log_likelihood(self, trees: Trees) -> Tensor:
        """[B], of trees whose parents come before their children."""
        tokens, (q, k, v) = self._tokens(trees.places, trees.parents, trees.depth, trees.sizes)
        keys, queries = self._point(tokens, scaled_dot_product_attention(q, k, v, is_causal=True))
        (steps, weights), (count, n) = trees.steps(), trees.parents.shape
        seen_from = torch.searchsorted(steps, torch.arange(n), right=True)
        edges = torch.zeros(count, (len(steps) + 1) * n)
        edges.scatter_add_(1, seen_from * n + trees.parents, trees.is_child.float())
        degrees = edges.view(count, -1, n)[:, :-1].cumsum(1)
        log_chances = self._log_chances(keys, queries[:, steps - 1], degrees, steps)
        return (log_chances.gather(2, trees.parents[:, steps, None])[..., 0] * weights).sum(1)

    def loss(self, trees: Trees) -> Tensor:
        ordered, log_q = self.order(trees, self.settings.orders)
        bound = self.log_likelihood(ordered).view_as(log_q) - log_q.detach()
        return -(bound + reinforce(bound, log_q)).sum() / ordered.is_child.sum()

    def draw(self, trees: Trees) -> None:
        count, n = trees.parents.shape
        memory, keys = torch.zeros(2, count, _HEADS, n, _HEAD_WIDTH), torch.zeros(count, n, _HEAD_WIDTH)
        depth, degrees, b = torch.zeros_like(trees.parents), torch.zeros(count, 1, n), torch.arange(count)
        for i in range(1, n):
            last = slice(i - 1, i)
            tokens, projected = self._tokens(trees.places[:, last], trees.parents[:, last], depth[:, last], trees.sizes)
            memory[:, :, :, last] = projected[1:]
            keys[:, last], query = self._point(tokens, scaled_dot_product_attention(projected[0], *memory[:, :, :, :i]))
            j = draw_from(self._log_chances(keys[:, :i], query, degrees[..., :i], torch.tensor([i])).exp())[:, 0]
            trees.parents[:, i], depth[:, i] = j, depth[b, j] + 1
            degrees[b, 0, j] += 1
