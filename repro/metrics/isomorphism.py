"""Isomorphism of labelled graphs, by colour refinement and search.

Colours are 64-bit hashes, and the answers are exact unless two of those collide. Plain backtracking, such as VF2,
can take factorial time on the interchangeable branches of trees and ego nets; here they are matched one by one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from repro.data.simple import LABEL, edge_array, edge_labels, node_labels

Hashes = NDArray[np.uint64]


class _Coloured(NamedTuple):
    """A graph whose colours are stable under refinement, with its nodes sorted by colour."""

    colours: Hashes  # [n]
    pairs: Hashes  # [n, n], the hash of an edge's label, or 0 for no edge


def first_isomorphic(graphs: Sequence[nx.Graph], nodes: Sequence[str] = (), edges: Sequence[str] = ()) -> list[int]:
    """For each graph, the index of the first one that is isomorphic to it, in its labels and these attributes too."""
    colour = partial(_colour, nodes=sorted({LABEL, *nodes}), edges=sorted({LABEL, *edges}))
    firsts: dict[bytes, list[int]] = defaultdict(list)
    classes = []
    for k, graph in enumerate(graphs):
        coloured = colour(graph)
        rivals = firsts[coloured.colours.tobytes()]
        # Rivals are rare, so colouring one again is cheaper than holding every graph's matrix.
        classes.append(next((first for first in rivals if _isomorphic(coloured, colour(graphs[first]))), k))
        if classes[-1] == k:
            rivals.append(k)
    return classes


def _isomorphic(g: _Coloured, h: _Coloured) -> bool:
    if not np.array_equal(g.colours, h.colours):
        return False
    if np.array_equal(g.pairs, h.pairs):
        return True
    pieces = _pieces(g)
    if [len(piece) for piece in pieces] == [len(g.colours)]:
        # Nothing comes apart: mark a node of the rarest colour, and try each node that it could map to.
        colours, counts = np.unique(g.colours, return_counts=True)
        nodes = np.flatnonzero(g.colours == colours[counts.argmin()]).tolist()
        marked = _mark(g, nodes[0])
        return any(_isomorphic(marked, _mark(h, node)) for node in nodes)
    # Isomorphism is transitive, so any match for a piece will do, and none has to be taken back.
    unmatched = list(_subgraphs(h, _pieces(h)))
    for piece in _subgraphs(g, pieces):
        match = next((k for k, other in enumerate(unmatched) if _isomorphic(piece, other)), None)
        if match is None:
            return False
        del unmatched[match]
    return not unmatched


def _pieces(graph: _Coloured) -> list[NDArray[np.intp]]:
    """The sets of two or more nodes that can be matched apart from the rest.

    Between any two colours, take the commonest kind of pair for granted. The other pairs hold all that the colours
    do not tell, and the pieces are the components that they form.
    """
    _, starts, cell = np.unique(graph.colours, return_index=True, return_inverse=True)
    usual, most = np.zeros((len(starts),) * 2, np.uint64), np.zeros((len(starts),) * 2, np.int64)
    for kind in np.unique(graph.pairs):
        count = np.add.reduceat(np.add.reduceat(graph.pairs == kind, starts, axis=0), starts, axis=1)
        usual[count > most] = kind
        most = np.maximum(most, count)
    _, component = connected_components(graph.pairs != usual[np.ix_(cell, cell)], directed=False)
    return [np.flatnonzero(component == c) for c in np.flatnonzero(np.bincount(component) > 1)]


def _subgraphs(graph: _Coloured, pieces: list[NDArray[np.intp]]) -> Iterator[_Coloured]:
    return (_refine(graph.colours[nodes], graph.pairs[np.ix_(nodes, nodes)]) for nodes in pieces)


def _mark(graph: _Coloured, node: int) -> _Coloured:
    return _refine(graph.colours + (np.arange(len(graph.colours)) == node), graph.pairs)


def _colour(graph: nx.Graph, nodes: Sequence[str], edges: Sequence[str]) -> _Coloured:
    pairs = np.zeros((len(graph), len(graph)), np.uint64)
    i, j = edge_array(graph).T
    pairs[i, j] = pairs[j, i] = _hashes(edge_labels(graph, edges))
    return _refine(_hashes(node_labels(graph, nodes)), pairs)


def _refine(colours: Hashes, pairs: Hashes) -> _Coloured:
    """Hash each node's colour with the multiset of its edges' labels and far colours, until no colour splits."""
    before, after = -1, len(np.unique(colours))
    while after > before:
        colours = _mix(colours + pairs @ _mix(colours))
        before, after = after, len(np.unique(colours))
    order = np.argsort(colours, kind="stable")
    return _Coloured(colours[order], pairs[order][:, order])


def _hashes(labels: list[str]) -> Hashes:
    """Odd, so that none is 0 and multiplying by one loses no bits."""
    table = {label: int.from_bytes(blake2b(label.encode(), digest_size=8).digest()) | 1 for label in set(labels)}
    return np.array([table[label] for label in labels], np.uint64)


def _mix(x: Hashes) -> Hashes:
    """The SplitMix64 finaliser: a bijection in which every bit of the input moves every bit of the output."""
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)
