"""The graph6 format: a node count, then the adjacency matrix's lower triangle by rows, six bits to a character.

Its sibling sparse6, whose lines start with a colon, lists the edges instead.
"""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from repro.data.limits import require_readable
from repro.data.simple import edge_array, from_edges

HEADER, SPARSE_HEADER = b">>graph6<<", b">>sparse6<<"
_OFFSET = 63  # added to six bits to make a printable character
_LONG = 63  # announces a node count of three characters; twice over, one of six


def parse(line: bytes) -> nx.Graph:
    """One line's graph. A malformed line raises `ValueError`, before anything is allocated for it."""
    line = line.removeprefix(HEADER).removeprefix(SPARSE_HEADER)
    if line.startswith(b"&"):
        raise ValueError("this is digraph6, and graphs must be undirected")
    digits = np.frombuffer(line.removeprefix(b":"), np.uint8) - np.uint8(_OFFSET)
    if not len(digits) or digits.max() > 63:
        raise ValueError("graph6 uses only the characters from ? to ~")
    start, end = (0, 1) if digits[0] < _LONG else (2, 8) if digits[1:2].tolist() == [_LONG] else (1, 4)
    n = sum(digit << 6 * place for place, digit in enumerate(digits[start:end][::-1].tolist()))
    require_readable(n)
    if line.startswith(b":"):
        if len(digits) < end:
            raise ValueError("the line ends within its node count")
        require_readable(n, 6 * (len(digits) - end) // (n.bit_length() + 1) - n)  # an edge is a bit and a node
        return nx.from_sparse6_bytes(line)
    pairs = n * (n - 1) // 2
    if len(digits) != (length := end + (pairs + 5) // 6):
        raise ValueError(f"a graph6 line for {n} nodes has {length} characters, not {len(digits)}")
    require_readable(n, int(np.bitwise_count(digits[end:]).sum()))
    ones = np.flatnonzero(np.unpackbits(digits[end:, None], axis=1)[:, 2:].ravel()[:pairs])
    j = np.searchsorted(_row_start(np.arange(n)), ones, side="right") - 1
    return from_edges(n, np.stack([ones - _row_start(j), j], axis=1))


def dump(graph: nx.Graph) -> bytes:
    """A simple undirected graph's line, with nodes in the graph's own order and no line ending."""
    n = len(graph)
    marks, places = (0, 1) if n < _LONG else (1, 3) if n < _LONG << 12 else (2, 6)
    count = [_LONG] * marks + [n >> 6 * place & 63 for place in reversed(range(places))]
    i, j = edge_array(graph).T
    character, bit = np.divmod(_row_start(j) + i, 6)
    digits = np.full((n * (n - 1) // 2 + 5) // 6, _OFFSET, np.uint8)
    np.add.at(digits, character, (32 >> bit).astype(np.uint8))
    return bytes(digit + _OFFSET for digit in count) + digits.tobytes()


def dump_sparse(graph: nx.Graph) -> bytes:
    """The same in sparse6."""
    return nx.to_sparse6_bytes(from_edges(len(graph), edge_array(graph)), header=False).strip()


def _row_start(j: NDArray[np.integer]) -> NDArray[np.integer]:
    return j * (j - 1) // 2
