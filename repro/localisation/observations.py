"""From cascades to what a locator sees of them: an undirected graph on shuffled users, and snapshots of infection."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch_geometric.utils import to_undirected

from repro.data.cascadeset import Cascades, Users
from repro.data.forests import depths, subtree_sizes
from repro.errors import ReproError
from repro.localisation.times import in_time_order

SNAPSHOTS = 5
LEAST_USERS = 15  # the size from which PDDM's Theorem 2 holds; a lone user would be a certain hit
LEAST_INFECTED = 3  # or the first snapshot of a small cascade would be its source alone


@dataclass(frozen=True)
class Crawl:
    """A tree is followed from its source, but only along the largest few branches below each user.

    How many is drawn for each user, from 1 to `branches`. A fixed number would mark the source, as the one busy user
    without the extra link to a parent.
    """

    branches: int
    users: int  # of those reached, this many of the earliest are seen

    def __call__(self, cascades: Cascades, rng: Generator) -> Cascades:
        """What is seen of cascades that are in time order."""
        parents, n = cascades.parent_rows, len(cascades.parents)
        order = np.lexsort((rng.random(n) - subtree_sizes(parents), parents))
        rank = np.empty(n, np.int64)
        rank[order] = np.arange(n) - parents[order].searchsorted(parents[order])
        followed = rank < rng.integers(1, self.branches + 1, n)[parents]
        reached = _part(cascades, depths(np.where(followed, parents, -1)) == depths(parents))
        return _part(reached, reached.users.places < self.users)


@dataclass(frozen=True)
class Setting:
    """How much of each tree is seen, and the share of those users who are infected in the first snapshot."""

    infected: float
    crawl: Crawl | None = None


SETTINGS = {"paper": Setting(0.1), "hard": Setting(0.5, Crawl(branches=6, users=30))}


class View(NamedTuple):
    """All that a locator is given of a batch of cascades."""

    edges: Tensor  # [2, E], both ways and sorted, so that their order does not tell parent from child
    infected: Tensor  # [N, SNAPSHOTS], 0 or 1

    @property
    def candidates(self) -> Tensor:
        """[N], the users of the first snapshot. The source is always one of them."""
        return self.infected[:, 0] > 0


def usable(cascades: Cascades) -> Cascades:
    """The cascades that are large enough to be observed."""
    if not (cascades.sizes >= LEAST_USERS).any():
        raise ReproError(f"Source localisation needs cascades of at least {LEAST_USERS} users, and there are none.")
    return cascades.select(np.flatnonzero(cascades.sizes >= LEAST_USERS))


def observe(cascades: Cascades, setting: Setting, rng: Generator) -> Cascades:
    """The seen part of each cascade, its users shuffled. A user's delay becomes the first snapshot that holds them.

    The snapshots grow in equal steps, from the setting's share of the users to all of them.
    """
    seen = in_time_order(Cascades(Users.anonymous(cascades.sizes), cascades.parents, cascades.delays), rng)
    if setting.crawl:
        seen = setting.crawl(seen, rng)
    first = np.ceil(setting.infected * seen.sizes).clip(min=LEAST_INFECTED)[seen.users.member]
    later = (seen.sizes[seen.users.member] - first).clip(min=1)
    snapshot = np.ceil((SNAPSHOTS - 1) * (seen.users.places + 1 - first).clip(min=0) / later)
    return replace(seen, delays=snapshot).reordered(seen.users.order_by(rng.random(len(snapshot))))


def view(observed: Cascades) -> View:
    """The cascades that `observe` gave as one graph, without the answers."""
    children = np.flatnonzero(observed.parents >= 0)
    edges = torch.from_numpy(np.stack([observed.parent_rows[children], children]))
    infected = torch.as_tensor(observed.delays)[:, None] <= torch.arange(SNAPSHOTS)
    return View(to_undirected(edges, num_nodes=len(infected)), infected.float())


def _part(cascades: Cascades, kept: NDArray[np.bool_]) -> Cascades:
    """The kept users, who must include each other's parents, in their order and without delays."""
    users = Users.anonymous(np.bincount(cascades.users.member[kept]))
    parents = (kept.cumsum() - 1)[cascades.parent_rows[kept]] - users.starts[users.member]
    return Cascades(users, np.where(cascades.parents[kept] < 0, -1, parents))
