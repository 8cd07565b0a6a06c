"""SI, SIR, IC and LT: the classical models of spreading, in rounds, on a contact network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import networkx as nx
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.errors import ReproError, require_known, require_whole
from repro.training.devices import MAX_SEED

MOST_USERS = 100_000

Exposure = Callable[[Integers], NDArray[np.bool_]]  # which of a round's contacts infect, given their receivers


@dataclass(frozen=True)
class Contagion:
    """In each round a spreader infects each neighbour with chance `rate`, then stops with chance `recovery`."""

    rate: float
    recovery: float

    def exposure(self, degrees: Integers, rng: Generator) -> Exposure:
        return lambda receivers: rng.random(len(receivers)) < self.rate


@dataclass(frozen=True)
class Threshold:
    """A user follows once the infected share of their neighbours reaches a threshold, uniform from 0 to `highest`."""

    highest: float
    recovery: ClassVar[float] = 1.0  # a neighbour is counted once

    def exposure(self, degrees: Integers, rng: Generator) -> Exposure:
        missing = rng.uniform(0, self.highest, len(degrees)) * degrees

        def infects(receivers: Integers) -> NDArray[np.bool_]:
            np.subtract.at(missing, receivers, 1.0)
            return missing[receivers] <= 0

        return infects


# Each is well above its critical point on `contact_network`, so that an outbreak can reach any size asked for.
SIMULATORS: dict[str, Contagion | Threshold] = {
    "SI": Contagion(rate=0.1, recovery=0.0),
    "SIR": Contagion(rate=0.1, recovery=0.3),
    "IC": Contagion(rate=0.2, recovery=1.0),
    "LT": Threshold(highest=0.5),
}


@lru_cache(maxsize=1)
def contact_network(users: int) -> csr_array:
    """The adjacency of a fixed Barabási-Albert graph of mean degree 10. The data hold no network of their own."""
    return nx.to_scipy_sparse_array(nx.barabasi_albert_graph(users, 5, seed=0))


def outbreak(
    network: csr_array, rule: Contagion | Threshold, source: int, most: int, rng: Generator
) -> tuple[Integers, Integers, Integers]:
    """Spread until it dies out or has `most` users. Returns their nodes, parents' places and rounds, in time order.

    Of several neighbours who infect a user in one round, a random one is the parent.
    """
    degrees = np.diff(network.indptr)
    infects = rule.exposure(degrees, rng)
    nodes, parents, rounds = np.full(most, source), np.full(most, -1), np.zeros(most, np.int64)
    healthy = np.arange(len(degrees)) != source
    senders = receivers = np.empty(0, np.int64)  # the open contacts, each from a place to a node
    first, count, now = 0, 1, 0  # the places from `first` to `count` were filled in round `now`
    while count < most and (first < count or len(senders)):
        new = nodes[first:count]
        links = degrees[new]
        entries = np.arange(links.sum()) + (network.indptr[new] - links.cumsum() + links).repeat(links)
        senders = np.concatenate([senders, np.arange(first, count).repeat(links)])
        receivers = np.concatenate([receivers, network.indices[entries]])
        senders, receivers = senders[healthy[receivers]], receivers[healthy[receivers]]

        passed = rng.permutation(np.flatnonzero(infects(receivers)))
        passed = rng.permutation(passed[np.unique(receivers[passed], return_index=True)[1]])[: most - count]
        spreading = (rng.random(count) >= rule.recovery)[senders]
        first, count, now = count, count + len(passed), now + 1
        nodes[first:count], parents[first:count], rounds[first:count] = receivers[passed], senders[passed], now
        healthy[receivers[passed]] = False
        senders, receivers = senders[spreading], receivers[spreading]
    return nodes[:count], parents[:count], rounds[:count]


def simulate(name: str, sizes: ArrayLike, seed: int) -> Cascades:
    """One cascade of each size, without profiles, whose delays count rounds.

    The network has three times the users of the largest cascade, and at least 1,000. An outbreak starts at a random
    user and is stopped at its size. One that dies out sooner is drawn again.
    """
    require_known("simulator", name, SIMULATORS)
    rng = np.random.default_rng(require_whole("seed", seed, 0, MAX_SEED))
    wanted = [require_whole("size of a cascade", size, 1, MOST_USERS) for size in np.ravel(sizes).tolist()]
    if not wanted:
        raise ReproError("Give the size of at least one cascade to simulate.")
    network = contact_network(max(1000, 3 * max(wanted)))
    parents: list[Integers] = []
    rounds: list[Integers] = []
    while len(parents) < len(wanted):
        size = wanted[len(parents)]
        _, tree, times = outbreak(network, SIMULATORS[name], rng.integers(network.shape[0]), size, rng)
        if len(tree) == size:
            parents.append(tree)
            rounds.append(times)
    users = Users.anonymous(np.array(wanted))
    return Cascades(users, np.concatenate(parents), np.concatenate(rounds, dtype=float))
