"""The simplest cascade: everyone hears from the source."""

from collections.abc import Callable, Iterator

import numpy as np

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.pddm.base import CascadeModel
from repro.training.stage import Stage


class Star(CascadeModel):
    """A random user is the source. Nothing is learned."""

    def learn(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        return iter(())

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        parents = np.zeros(len(users.profiles), np.int64)
        parents[users.starts] = -1
        advance(len(users))
        return parents
