"""Cascades of like size, padded into batches."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.pddm.growth import replay


class Batch(NamedTuple):
    """B true cascades with their users in order. See `growth.Replay` for the last four."""

    sizes: Tensor  # [B]
    profiles: Tensor  # [B, n, features], scaled
    parents: Tensor
    situations: Tensor
    states: Tensor
    ends: Tensor

    @classmethod
    def of(cls, cascades: Cascades, profiles: Tensor) -> Self:
        """`profiles` [N, features] are the cascades' own, scaled."""
        rows = padded_rows(cascades.users)
        parents = np.where(cascades.parents[rows] < 0, np.arange(rows.shape[1]), cascades.parents[rows])
        sizes, *history = (torch.as_tensor(a, device=profiles.device) for a in (cascades.sizes, *replay(parents)))
        return cls(sizes, profiles[torch.from_numpy(rows)], *history)

    def draw(self, count: int) -> Self:
        """At most so many cascades at random, each once."""
        chosen = torch.rand(len(self.sizes), device=self.sizes.device).argsort()[:count]
        return type(self)(*(field[chosen] for field in self))

    def steps(self, count: int) -> Tensor:
        """At most so many of the places 1 to n - 1 at random, taking those that are all padding last."""
        places = torch.arange(1, self.parents.shape[1], device=self.sizes.device)
        return places[(torch.rand(len(places), device=places.device) + (places >= self.sizes.max())).argsort()[:count]]


def padded_rows(users: Users) -> Integers:
    """[K, n], the rows of each cascade's users, the last repeated as padding. n >= 2, so there is always a step."""
    return users.starts[:, None] + np.minimum(np.arange(max(2, users.sizes.max())), users.sizes[:, None] - 1)


def buckets(sizes: Integers, ratio: float) -> Iterator[Integers]:
    """Groups of the cascades whose sizes are within about `ratio` of each other."""
    level = (np.log(sizes + 8) / np.log(ratio)).astype(int)
    return (np.flatnonzero(level == one) for one in np.unique(level))
