"""DAVA (Hou et al. 2024): a recurrent generator with an exponential latent, which attends to users' profiles."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from repro.baselines import base
from repro.baselines.layers import CODE, POSITION, code, draw_from, mlp, one_earlier_parent, position
from repro.baselines.trees import Trees, pick
from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.training.settings import within

_HEADS, _HEAD_WIDTH = 4, 8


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
    - A user's features also hold its place, its level and the number of users. A row is read as its edge's place, so
      it has no width to cap.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Settings) -> None:
        super().__init__(features, settings)
        width, described = settings.width, len(features) + POSITION + CODE
        self.start = nn.Sequential(nn.Linear(described, width), nn.Tanh())
        self.rows = nn.GRU(POSITION + 3 * CODE, width, batch_first=True)
        self.log_rates = nn.Linear(width, settings.latent)
        self.query = mlp(settings.latent + described, width, _HEADS * (_HEAD_WIDTH + 1))
        self.key = mlp(described, width, _HEADS * _HEAD_WIDTH)

    def _influence(self, profiles: Tensor) -> Tensor:
        if "followers" in self.features:
            return profiles[..., self.features.index("followers")]
        return torch.zeros(profiles.shape[:-1])

    def _describe(self, trees: Trees, users: slice, levels: Tensor) -> Tensor:
        return torch.cat([trees.profiles[:, users], position(trees.places[:, users], trees.sizes), code(levels)], -1)

    def _read(self, trees: Trees, users: slice, depth: Tensor, state: Tensor | None) -> tuple[Tensor, ...]:
        """Read the rows of `users`: their keys, and for the user after each the log-rates, and the GRU's last state."""
        i, parents, described = trees.places[:, users], trees.parents[:, users], self._describe(trees, users, depth)
        rows = torch.cat([position(i, trees.sizes), code(parents, i - parents, depth)], -1)
        states, last = self.rows(rows, self.start(described[None, :, 0]) if state is None else state)
        return self.key(described), self.log_rates(states), last

    def _queries(self, trees: Trees, users: slice, levels: Tensor, log_rates: Tensor) -> Tensor:
        z = torch.empty_like(log_rates).exponential_() * (-log_rates).exp()
        return self.query(torch.cat([z.log1p(), self._describe(trees, users, levels)], -1))

    def _attention(self, queries: Tensor, keys: Tensor, depth: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The heads' log-weights [B, heads, S, 1] and log-probabilities [B, heads, S, n]."""
        queries, keys = (x.unflatten(-1, (_HEADS, -1)).transpose(1, 2) for x in (queries, keys))
        closed = depth[:, None, None] < depth[:, None, steps - 1, None] - 1
        logits = (queries[..., 1:] @ keys.mT).masked_fill(closed, -torch.inf)
        return queries[..., :1].log_softmax(1), one_earlier_parent(logits, steps)

    def log_likelihood(self, trees: Trees) -> tuple[Tensor, Tensor]:
        """[B], of trees in level order for one draw of the latents, and their KL divergence [B] from Exp(1)."""
        depth, (steps, weights) = trees.depth[:, :-1], trees.steps()
        keys, log_rates, _ = self._read(trees, slice(-1), depth, None)
        queries = self._queries(trees, slice(1, None), depth, log_rates)
        parents = trees.parents[:, steps].where(trees.present[:, steps], steps - 1)  # one that padding may have
        mixture, heads = self._attention(queries[:, steps - 1], keys, depth, steps)
        chosen = mixture + heads.gather(3, parents[:, None, :, None].expand_as(mixture))
        divergence = (log_rates + (-log_rates).exp() - 1).sum(-1) * trees.is_child[:, 1:]
        return (chosen[..., 0].logsumexp(1) * weights).sum(1), divergence.sum(1)

    def loss(self, trees: Trees) -> Tensor:
        influence = self._influence(trees.profiles).where(trees.present, -torch.inf)
        shuffle = torch.rand(influence.shape).argsort()  # or tied users would stay in time order
        ranked = pick(trees.profiles, pick(shuffle, pick(-influence, shuffle).argsort(stable=True)))
        parents = trees.reordered(trees.order(trees.depth, -influence, -trees.subtree)).parents
        log_likelihood, divergence = self.log_likelihood(Trees(parents, trees.sizes, ranked))
        return (self.settings.kl_weight * divergence - log_likelihood).sum() / trees.is_child.sum()

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        self._require_cpu()
        order = users.order_by(-self._influence(self.scaled(users)))
        ranked = users.reordered(order)
        return Cascades(ranked, super().attach(ranked, advance)).reordered(order.argsort()).parents

    def draw(self, trees: Trees) -> None:
        depth, state = torch.zeros_like(trees.parents), None
        keys = torch.zeros(*depth.shape, _HEADS * _HEAD_WIDTH)
        for i in range(1, depth.shape[1]):
            last, new = slice(i - 1, i), slice(i, i + 1)
            keys[:, last], log_rates, state = self._read(trees, last, depth[:, last], state)
            query = self._queries(trees, new, depth[:, last], log_rates)
            mixture, heads = self._attention(query, keys[:, :i], depth[:, :i], torch.tensor([i]))
            trees.parents[:, new] = draw_from((mixture + heads).exp().sum(1))
            depth[:, new] = pick(depth, trees.parents[:, new]) + 1
