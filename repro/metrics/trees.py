"""Rooted trees without names on their nodes: which are isomorphic, and two distances between every pair of them.

A distance comes in blocks, so that memory stays small: `start`, and the distances from the next few trees to all
the trees from `start` on.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

from repro.data.forests import depths, subtree_sizes
from repro.data.graphset import Integers

Blocks = Iterator[tuple[int, NDArray[np.floating]]]
_CHUNK = 128
_COMMON = 2048  # the most names that are multiplied densely


def classes(parents: Integers) -> Integers:
    """[N], equal for two nodes exactly if their subtrees are isomorphic (Aho, Hopcroft and Ullman).

    Classes are numbered by size, then by the children's classes from the highest down, so the order of two of them
    does not depend on the other trees. A leaf is 0, and need not be listed as a child, since the size implies it.
    """
    size = subtree_sizes(parents)
    inner = np.flatnonzero(size > 1)
    inner = inner[size[inner].argsort()]
    children: defaultdict[int, list[int]] = defaultdict(list)
    found, count = [], 1
    nodes = zip(size[inner].tolist(), inner.tolist(), parents[inner].tolist(), strict=True)
    for _, group in groupby(nodes, key=lambda node: node[0]):
        forms = [(tuple(sorted(children.pop(node, ()), reverse=True)), parent) for _, node, parent in group]
        number = {form: count + k for k, form in enumerate(sorted({form for form, _ in forms}))}
        count += len(number)
        for form, parent in forms:
            found.append(number[form])
            children[parent].append(number[form])
    result = np.zeros(len(parents), np.int64)
    result[inner] = found
    return result


def addresses(parents: Integers) -> Integers:
    """[N], a number for each path of sibling ranks from a root, where siblings rank by class, the highest first."""
    order = np.lexsort((-classes(parents), parents))
    rank = np.empty(len(parents), np.int64)
    rank[order] = np.arange(len(parents)) - parents[order].searchsorted(parents[order])
    depth = depths(parents)
    address, count = np.zeros(len(parents), np.int64), 1
    for level in np.split(depth.argsort(), np.bincount(depth).cumsum()[:-1])[1:]:
        distinct, which = np.unique(address[parents[level]] * len(parents) + rank[level], return_inverse=True)
        address[level] = count + which
        count += len(distinct)
    return address


def edit_distances(parents: Integers, sizes: Integers) -> Blocks:
    """D / (2 n + 2 m - 2), where D is twice the number of addresses that only one of two trees has.

    Deleting and inserting those nodes and their edges turns one tree into the other, so D is an upper bound on
    the edit distance. It is 0 exactly for isomorphic trees.
    """
    has = sparse.csr_array((np.ones(len(parents), np.float32), addresses(parents), np.r_[0, sizes.cumsum()]))
    # A sparse product pays for every pair of trees that share an address, and nearly all share the first few.
    by_use = np.argsort(-has.sum(0))
    common, rare = has[:, by_use[:_COMMON]].toarray(), has[:, by_use[_COMMON:]]
    holders = rare.T.tocsr()
    for start in range(0, len(sizes), _CHUNK):
        rows = slice(start, start + _CHUNK)
        shared = common[rows] @ common[start:].T + (rare[rows] @ holders).toarray()[:, start:]
        total = sizes[rows, None] + sizes[start:]
        yield start, (total - 2 * shared) / (total - 1)


def degree_distances(degrees: Integers, sizes: Integers) -> Blocks:
    """The earth mover's distance between two trees' distributions of out-degree, which is the area between their CDFs.

    It is fastest with the trees in the order of their highest degree.
    """
    steps = np.unique(degrees)
    tree = np.arange(len(sizes)).repeat(sizes)
    counts = sparse.coo_array((np.ones(len(tree)), (tree, steps.searchsorted(degrees)))).toarray()
    above = (1 - counts.cumsum(1)[:, :-1] / sizes[:, None]) * np.diff(steps)
    area = above.sum(1)
    for start in range(0, len(sizes), _CHUNK):
        rows = slice(start, start + _CHUNK)
        width = np.count_nonzero(above[rows].any(0))  # past it, only the other tree has any area
        head = np.ascontiguousarray(above[start:, :width])
        yield start, cdist(head[:_CHUNK], head, "cityblock") + area[start:] - head.sum(1)
