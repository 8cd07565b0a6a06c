"""Cascades packed into flat arrays. `Users` is all that a generator may see, and `Cascades` adds the answers."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from repro.data.forests import depths, path_maxima
from repro.data.graphset import Integers

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

PROFILE = ("verified", "tweets", "account_age_days", "followers", "followees", "description_len", "has_location")
FLAGS = ("verified", "has_location")  # the features that are 0 or 1
MAX_USERS = 20_000  # in a cascade that is read from a user's table


@dataclass(frozen=True, eq=False)
class Users:
    """The users of K cascades, one cascade after another, N in all."""

    features: tuple[str, ...]  # those of PROFILE that the data have, in its order; maybe none
    sizes: Integers  # [K]
    profiles: NDArray[np.floating]  # [N, features], as in the file: counts, and 0 or 1
    # What a user's file calls them. These are only carried to the file that is written; no model may read them.
    cascade_ids: NDArray | None = None  # [K]
    node_ids: NDArray | None = None  # [N]
    cascade_labels: NDArray[np.str_] | None = None  # [K]

    @classmethod
    def anonymous(cls, sizes: Integers) -> Self:
        return cls((), sizes, np.empty((sizes.sum(), 0)))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Integers:
        """[K], the row of each cascade's first user."""
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def member(self) -> Integers:
        """[N], the cascade of each user."""
        return np.arange(len(self)).repeat(self.sizes)

    @property
    def places(self) -> Integers:
        """[N], each user's place within its cascade."""
        return np.arange(len(self.member)) - self.starts[self.member]

    def rows(self, chosen: ArrayLike) -> Integers:
        """The rows of the users of the chosen cascades."""
        chosen = np.asarray(chosen, np.int64)
        sizes = self.sizes[chosen]
        return np.arange(sizes.sum()) + (self.starts[chosen] - sizes.cumsum() + sizes).repeat(sizes)

    def select(self, chosen: ArrayLike) -> Self:
        chosen, rows = np.asarray(chosen, np.int64), self.rows(chosen)
        names = _at(self.cascade_ids, chosen), _at(self.node_ids, rows), _at(self.cascade_labels, chosen)
        return type(self)(self.features, self.sizes[chosen], self.profiles[rows], *names)

    def order_by(self, key: ArrayLike) -> Integers:
        """The rows in the order of `key` [N] within each cascade."""
        return np.lexsort((np.asarray(key), self.member))

    def reordered(self, order: Integers) -> Self:
        return replace(self, profiles=self.profiles[order], node_ids=_at(self.node_ids, order))


@dataclass(frozen=True, eq=False)
class Cascades:
    """A rooted tree on the users of each cascade. Real ones list their users in time order, the source first."""

    users: Users
    parents: Integers  # [N], a place within the cascade, or -1 for the source
    delays: NDArray[np.floating] | None = None  # [N], seconds since the source's post
    labels: NDArray[np.str_] | None = None  # [K], such as "rumor"

    def __len__(self) -> int:
        return len(self.users)

    @property
    def sizes(self) -> Integers:
        return self.users.sizes

    @cached_property
    def parent_rows(self) -> Integers:
        """[N], each parent's row in the whole set, or -1 for a source."""
        return np.where(self.parents < 0, -1, self.parents + self.users.starts[self.users.member])

    def trees(self) -> Iterator[Integers]:
        """The parents of each cascade."""
        return (self.parents[start : start + n] for start, n in zip(self.users.starts, self.sizes, strict=True))

    def select(self, chosen: ArrayLike) -> Self:
        rows, labels = self.users.rows(chosen), _at(self.labels, np.asarray(chosen, np.int64))
        return type(self)(self.users.select(chosen), self.parents[rows], _at(self.delays, rows), labels)

    def up_to(self, size: int) -> Self:
        """The cascades of at most `size` users."""
        return self.select(np.flatnonzero(self.sizes <= size))

    def reordered(self, order: Integers) -> Self:
        """The same cascades with their users in another order, such as `Users.order_by` gives."""
        place = np.empty_like(order)
        place[order] = self.users.places
        parents = np.where(self.parents < 0, -1, place[self.parent_rows])[order]
        return type(self)(self.users.reordered(order), parents, _at(self.delays, order), self.labels)

    def parents_first(self) -> Self:
        """The same cascades, where a user who was before an ancestor has moved to just after it."""
        parents, rows = self.parent_rows, np.arange(len(self.parents))
        if (parents < rows).all():
            return self
        return self.reordered(np.lexsort((depths(parents), path_maxima(parents, rows))))

    def to_frame(self) -> "pd.DataFrame":
        """One row for each user, with the columns of a cascade file."""
        from repro.data.cascades.export import to_frame

        return to_frame(self)

    def to_networkx(self) -> "list[nx.DiGraph]":
        """A tree for each cascade, with edges from parent to child, and the other columns as attributes."""
        from repro.data.cascades.export import to_networkx

        return to_networkx(self)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what a model learns from, which tells whether a run was trained on these cascades."""
        labels = None if self.labels is None else self.labels.tolist()
        digest = hashlib.sha256(json.dumps([self.users.features, labels]).encode())
        for array in (self.sizes, self.parents, self.users.profiles):
            digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()[:16]


def join(first: Cascades, second: Cascades) -> Cascades:
    """The trees of one set and then of another, without profiles or labels, and with delays if both have them."""
    users = Users.anonymous(np.concatenate([first.sizes, second.sizes]))
    delays = None if first.delays is None or second.delays is None else np.concatenate([first.delays, second.delays])
    return Cascades(users, np.concatenate([first.parents, second.parents]), delays)


def _at(values: NDArray | None, places: Integers) -> NDArray | None:
    return None if values is None else values[places]
