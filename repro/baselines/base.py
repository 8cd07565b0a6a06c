"""What the learned baselines share: batches of similar sizes, one training stage, and the size cap."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from repro.baselines.trees import Trees
from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.errors import ReproError
from repro.pddm.base import CascadeModel
from repro.training.settings import BaseSettings, within
from repro.training.stage import Objective, Stage

_DRAWN_AT_ONCE = 2**15  # users
_NARROWEST_HIDDEN = 16
# Muon's full steps would follow the noise of an order network's gradient, and throw a posterior's variance about.
_NOT_FOR_MUON = ("order.", "posterior.", "slots")

log = logging.getLogger("repro")


@dataclass(frozen=True)
class Settings(BaseSettings):
    width: int = within(64, 4, 4_096)
    batch_users: int = 2_048
    learning_rate: float = 0.02


def _by_size(sizes: Integers, most: float) -> list[Integers]:
    """The cascades of 2 to `most` users, in groups whose sizes differ by less than a factor of sqrt(2)."""
    groups, kept = np.ceil(2 * np.log2(sizes)), (sizes > 1) & (sizes <= most)
    return [np.flatnonzero(kept & (groups == group)) for group in np.unique(groups[kept])]


def _padded(values: Tensor, users: Users, chosen: Integers) -> Tensor:
    """[B, n, ...]: the `values` [N, ...] of the chosen cascades' users, and then zeros."""
    return nn.utils.rnn.pad_sequence(list(values[users.rows(chosen)].split(users.sizes[chosen].tolist())), True)


class Baseline(CascadeModel):
    """A subclass gives `loss` and `draw`. It adds users one after another, each below one earlier user."""

    @property
    def most_users(self) -> float:
        return np.inf

    @abstractmethod
    def loss(self, trees: Trees) -> Tensor:
        """The loss per user. Only the source is sure to be in its place: the method chooses its own order."""

    @abstractmethod
    def draw(self, trees: Trees) -> None:
        """Fill in `trees.parents`, which are all 0. What is drawn for the padding is ignored."""

    def learn(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        name = type(self).__name__
        self._require_cpu()
        if left_out := (train.sizes > self.most_users).sum():
            log.info(f"{name} leaves out {left_out:,} of {len(train):,} cascades, of over {self.most_users:,} users.")
        if not (objective := self._objective(train)):
            within_cap = " and at most most_users" if left_out else ""
            raise ReproError(f"{name} has nothing to learn from: no training cascade has 2 users or more{within_cap}.")
        if left_out:  # or most synthetic samples would be too large to draw
            self.population.fit(train.select(np.flatnonzero(train.sizes <= self.most_users)))
        hidden = [p for key, p in self.named_parameters() if p.ndim == 2 and not key.startswith(_NOT_FOR_MUON)]
        yield Stage(
            name,
            self,
            objective,
            self.settings.learning_rate,
            matrices=[p for p in hidden if min(p.shape) >= _NARROWEST_HIDDEN],
            validation=None if val is None else self._objective(val),
        )

    def _objective(self, cascades: Cascades) -> Objective | None:
        cascades = cascades.reordered(cascades.users.order_by(cascades.parents >= 0))
        users, groups = cascades.users, _by_size(cascades.sizes, self.most_users)
        parents, profiles = torch.from_numpy(cascades.parents.clip(min=0)).long(), self.scaled(users)

        def loss(group: Integers) -> Tensor:
            count = max(1, self.settings.batch_users // users.sizes[group].max())
            chosen = group[torch.randint(len(group), (count,)).numpy()]
            sizes = torch.from_numpy(users.sizes[chosen, None]).long()
            return self.loss(Trees(_padded(parents, users, chosen), sizes, _padded(profiles, users, chosen)))

        return Objective([partial(loss, g) for g in groups], [float(len(g)) for g in groups]) if groups else None

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        self._require_cpu()
        if (largest := users.sizes.max(initial=0)) > self.most_users:
            raise ReproError(
                f"This {type(self).__name__} draws cascades of at most {self.most_users:,} users, not {largest:,}. "
                "Leave out the larger ones, or train it with a larger most_users."
            )
        parents, profiles = np.zeros(len(users.profiles), np.int64), self.scaled(users)
        advance(int((users.sizes == 1).sum()))
        for group in _by_size(users.sizes, self.most_users):
            count = max(1, _DRAWN_AT_ONCE // users.sizes[group].max())
            for chosen in np.split(group, range(count, len(group), count)):
                padded, sizes = _padded(profiles, users, chosen), torch.from_numpy(users.sizes[chosen, None]).long()
                self.draw(trees := Trees(torch.zeros(padded.shape[:2], dtype=torch.long), sizes, padded))
                parents[users.rows(chosen)] = trees.parents[trees.present].numpy()
                advance(len(chosen))
        parents[users.starts] = -1
        return parents

    def _require_cpu(self) -> None:
        # The loop replays a GPU's steps as CUDA graphs, which cannot hold work whose shape depends on the trees.
        if self.device.type != "cpu":
            raise ReproError(f"{type(self).__name__} runs on the CPU only. Use the device 'cpu'.")
