"""What the denoiser is told of a tree as it grows. Training replays true trees through the code that generation uses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from repro.data.graphset import Integers

# A user's record. LAG is how long its parent had been idle when it came, RANK how many siblings came before it, and
# SPAN the steps from its arrival to its latest child. GAP is the last wait for a child, and HEAT counts recent children.
PLACE, DEPTH, LAG, RANK, CHILDREN, SPAN, GAP = range(7)
HEAT = slice(7, 9)
_COOLING = np.array([1 - 1 / 8, 1 - 1 / 64])
_RATES = np.array([1, 1 / 4, 1 / 16, 1 / 64, 0])[:, None]  # of the moving averages; 0 is the mean of all steps
_TRENDS = 6

STATE = 3 * HEAT.stop
SITUATION = len(_RATES) * _TRENDS + 2


class Growth:
    """B trees that each gain one user a step. A user with no parent before it, like the source, is its own parent."""

    def __init__(self, count: int, n: int) -> None:
        self.t, self.each = 0, np.arange(count)
        self.parents = np.zeros((count, n), np.int64)
        self.records = np.zeros((count, n, HEAT.stop), np.float32)
        self.records[..., PLACE] = np.arange(n)
        self.trends = np.zeros((count, len(_RATES), _TRENDS), np.float32)
        self.peaks = np.zeros((count, 2), np.float32)  # the depth, and the most children of anyone but the source

    def situation(self) -> NDArray[np.float32]:
        """[B, SITUATION]: how each cascade has grown so far. Feeding this back is what makes cascades differ."""
        return np.concatenate([np.log(self.trends.reshape(len(self.each), -1) + 0.01) / 2 + 1, np.log1p(self.peaks)], 1)

    def idle(self) -> NDArray[np.float32]:
        """[B, t]: the steps since each placed user arrived or last gained a child."""
        return self.t - self.records[:, : self.t, PLACE] - self.records[:, : self.t, SPAN]

    def line(self, length: int) -> Integers:
        """[B, 1 + length]: the newest user, its parent, and so on."""
        line = [np.full(len(self.each), self.t - 1)]
        for _ in range(length):
            line.append(self.parents[self.each, line[-1]])
        return np.array(line).T

    def add(self, parent: Integers) -> NDArray[np.float32]:
        """Attach the next user to `parent` [B]. Only their two states [B, 2, STATE] change, the new user's first."""
        t, new, old = self.t, self.records[:, self.t], self.records[self.each, parent]
        linked, idle = parent < t, t - old[:, PLACE] - old[:, SPAN]
        first, inner = linked & (old[:, CHILDREN] == 0), linked & (parent > 0)
        again = parent == self.parents[:, t - 1]
        trends = np.array([parent == 0, inner, inner & first, inner & again, first & (idle <= 4), old[:, DEPTH] > 1]).T
        self.trends += np.maximum(_RATES, 1 / max(t, 1)) * (trends[:, None] - self.trends)

        new[:, DEPTH], new[:, LAG], new[:, RANK] = old[:, DEPTH] + linked, idle, old[:, CHILDREN]
        old[:, CHILDREN] += linked
        old[:, SPAN] += idle
        old[:, GAP] = idle
        old[:, HEAT] = old[:, HEAT] * _COOLING ** idle[:, None] + linked[:, None]
        self.records[self.each, parent], self.parents[:, t], self.t = old, parent, t + 1
        self.peaks = np.maximum(self.peaks, np.array([new[:, DEPTH], old[:, CHILDREN] * inner]).T)
        both = np.stack([new, old], 1)
        return np.concatenate([np.log1p(both) / 2, both == 0, both == 1], -1)


class Replay(NamedTuple):
    """Step s makes the states 2 s and 2 s + 1, so 2 n states describe every user at every step."""

    parents: Integers  # [B, n]
    situations: NDArray[np.float32]  # [B, n, SITUATION], before each step
    states: NDArray[np.float32]  # [B, n, 2, STATE], after it
    ends: Integers  # [B, n, 2], the step at which a state's user is chosen, which replaces the state; else n


def replay(parents: Integers) -> Replay:
    """The history of the trees `parents` [B, n]. An edge from a later user, which the order forbids, is left out."""
    B, n = parents.shape
    parents, growth = np.minimum(parents, np.arange(n)), Growth(B, n)
    situations, states = np.empty((B, n, SITUATION), np.float32), np.empty((B, n, 2, STATE), np.float32)
    ends, current = np.full((B, 2 * n), n), np.tile(2 * np.arange(n), (B, 1))
    for t, parent in enumerate(parents.T):
        situations[:, t] = growth.situation()
        states[:, t] = growth.add(parent)
        ends[growth.each, current[growth.each, parent]] = t
        current[growth.each, parent] = 2 * t + 1
    return Replay(parents, situations, states, ends.reshape(B, n, 2))
