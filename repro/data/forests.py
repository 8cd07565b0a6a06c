"""Arithmetic on many trees at once. A forest is each node's parent row, or -1, with its rows in any order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from repro.data.graphset import Integers


def depths(parents: Integers) -> Integers:
    """[N], each node's distance from its root, or -1 for a node that a cycle keeps from any root."""
    depth = (parents >= 0).astype(np.int64)
    for nodes, ancestors in _leaps(parents):
        depth[nodes] += depth[ancestors]
    return np.where(depth < len(parents), depth, -1)


def on_cycles(parents: Integers) -> NDArray[np.bool_]:
    """[N], whether a node is its own ancestor. A leap of N steps or more can end only on a cycle."""
    found = np.zeros(len(parents), bool)
    for _, ancestors in islice(_leaps(parents), len(parents).bit_length(), None):
        found[ancestors] = True
    return found


def subtree_sizes(parents: Integers) -> Integers:
    """[N], the number of nodes at or below each node."""
    size = np.ones(len(parents))
    for nodes, ancestors in _leaps(parents):
        size += np.bincount(ancestors, size[nodes], len(parents))
    return size.astype(np.int64)


def path_maxima(parents: Integers, values: NDArray) -> NDArray:
    """[N], the highest of the values on the way from each node to its root."""
    highest = values.copy()
    for nodes, ancestors in _leaps(parents):
        highest[nodes] = np.maximum(highest[nodes], highest[ancestors])
    return highest


def _leaps(parents: Integers) -> Iterator[tuple[Integers, Integers]]:
    """The nodes that have an ancestor 1, 2, 4... steps up, and those ancestors. Doubling makes a deep tree cheap."""
    above, nodes = parents.copy(), np.flatnonzero(parents >= 0)
    for _ in range(len(parents).bit_length() + 1):
        if not len(nodes):
            return
        yield nodes, above[nodes]
        above[nodes] = above[above[nodes]]
        nodes = nodes[above[nodes] >= 0]
