"""DAVA (Hou et al. 2024): a recurrent generator with an exponential latent, which attends to users' profiles."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from repro.baselines import base
from repro.baselines.layers import CODE, POSITION, code, draw_from, mlp, one_earlier_parent, position
from repro.baselines.trees import Trees
from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.pddm.layers import take
from repro.training.settings import within

_HEADS, _HEAD_WIDTH = 4, 8
_RELUCTANCE = 2.0  # to begin a new level, before training


@dataclass(frozen=True)
class Settings(base.Settings):
    latent: int = within(6, 1, 4_096)
    kl_weight: float = within(0.001, 0, 100)


class DAVA(base.Baseline):
    """A GRU over the rows gives the rates of z. With the new user's features, z attends to the earlier users'.

    - Users come level by level, and by influence within a level. Influence is the number of followers, which finds
      the source far more often than the paper's chi-squared code. Ties put the larger subtree first.
    - Levels are unknown when generating, so the k-th most influential user takes the k-th place. Training deals out
      the profiles in the same way: in their true places they would give away where each level begins.
    - A weighted mean of the heads is the distribution of the one parent, over the two levels that the order allows.
    - A user's features also hold the number of users, its level, and its place in the cascade and in the level. A row
      is read as the place of its edge, so it has no width to cap.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        width, described = settings.width, len(features) + POSITION + 2 * CODE
        self.start = nn.Sequential(nn.Linear(described, width), nn.Tanh())
        self.rows = nn.GRU(POSITION + 3 * CODE, width, batch_first=True)
        self.log_rates = nn.Linear(width, settings.latent)
        self.query = mlp(settings.latent + described, width, _HEADS * (_HEAD_WIDTH + 2))
        self.key = mlp(described, width, _HEADS * _HEAD_WIDTH)

    def _influence(self, profiles: Tensor) -> Tensor:
        if "followers" in self.features:
            return profiles[..., self.features.index("followers")]
        return torch.zeros(profiles.shape[:-1])

    def _read(self, trees: Trees, users: slice, levels: Tensor, state: Tensor | None) -> tuple[Tensor, ...]:
        """The keys of `users`, the query and log-rates of the user after each, and the GRU's last state.

        `levels` [B, m, 2] has each one's depth, and its place within its level.
        """
        i, parents = trees.places[:, users], trees.parents[:, users]
        where = torch.cat([position(i, trees.sizes), code(*levels.unbind(-1))], -1)
        described, new = (torch.cat([take(trees.profiles, k), where], -1) for k in (i, i + 1))
        state = self.start(described[None, :, 0]) if state is None else state
        states, state = self.rows(torch.cat([where, code(parents)], -1), state)
        log_rates = self.log_rates(states)
        z = torch.empty_like(log_rates).exponential_() * (-log_rates).exp()
        return self.key(described), self.query(torch.cat([z.log1p(), new], -1)), log_rates, state

    def _attention(self, queries: Tensor, keys: Tensor, depth: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The heads' log-weights [B, heads, S, 1] and log-probabilities [B, heads, S, n]."""
        queries, keys = (x.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for x in (queries, keys))
        queries, weights, descent = queries.split([_HEAD_WIDTH, 1, 1], -1)
        above = depth[:, None, steps - 1, None] - depth[:, None, None]  # how far a user is above the last one
        # Keys alone cannot tell two levels apart at a depth that is rare in training, so descending has its own term.
        bias = torch.where(above > 1, -torch.inf, 0).addcmul(descent - _RELUCTANCE, (above == 0).float())
        return weights.log_softmax(1), one_earlier_parent(queries @ keys.mT + bias, steps)

    def log_likelihood(self, trees: Trees) -> tuple[Tensor, Tensor]:
        """[B], of trees in level order for one draw of the latents, and their KL divergence [B] from Exp(1)."""
        depth, (steps, weights) = trees.depth[:, :-1], trees.steps()
        places = trees.places[:, :-1]
        first_of_level = (places * (depth != depth.roll(1, 1))).cummax(1).values
        levels = torch.stack([depth, places - first_of_level], -1)
        keys, queries, log_rates, _ = self._read(trees, slice(-1), levels, None)
        parents = trees.parents[:, steps].where(trees.present[:, steps], steps - 1)  # one that padding may have
        mixture, heads = self._attention(queries[:, steps - 1], keys, depth, steps)
        chosen = mixture + heads.gather(3, parents[:, None, :, None].expand_as(mixture))
        divergence = (log_rates + (-log_rates).exp() - 1).sum(-1) * trees.is_child[:, 1:]
        return (chosen[..., 0].logsumexp(1) * weights).sum(1), divergence.sum(1)

    def loss(self, trees: Trees) -> Tensor:
        influence = self._influence(trees.profiles).where(trees.present, -torch.inf)
        shuffle = torch.rand(influence.shape).argsort()  # or tied users would stay in time order
        ranked = take(trees.profiles, take(shuffle, take(-influence, shuffle).argsort(stable=True)))
        parents = trees.reordered(trees.order(trees.depth, -influence, -trees.subtree)).parents
        log_likelihood, divergence = self.log_likelihood(Trees(parents, trees.sizes, ranked))
        return (self.settings.kl_weight * divergence - log_likelihood).sum() / trees.is_child.sum()

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        self._require_cpu()
        order = users.order_by(-self._influence(self.scaled(users)))
        ranked = users.reordered(order)
        return Cascades(ranked, super().attach(ranked, advance)).reordered(order.argsort()).parents

    def draw(self, trees: Trees) -> None:
        depth, within_level, state = torch.zeros_like(trees.parents), torch.zeros_like(trees.sizes), None
        keys = torch.zeros(*depth.shape, _HEADS * _HEAD_WIDTH)
        for i in range(1, depth.shape[1]):
            last, new = slice(i - 1, i), slice(i, i + 1)
            levels = torch.stack([depth[:, last], within_level], -1)
            keys[:, last], query, _, state = self._read(trees, last, levels, state)
            mixture, heads = self._attention(query, keys[:, :i], depth[:, :i], torch.tensor([i]))
            trees.parents[:, new] = draw_from((mixture + heads).exp().sum(1))
            depth[:, new] = take(depth, trees.parents[:, new]) + 1
            within_level = (within_level + 1) * (depth[:, new] == depth[:, last])
