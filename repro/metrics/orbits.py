"""Mean orbit counts of the graphlets of two to four nodes, in closed form.

The benchmark needs only each orbit's mean over nodes. That is the number of induced copies of its graphlet, times
the number of the graphlet's nodes that lie in the orbit, over n. So nothing is enumerated but 4-cliques.
"""

import numpy as np
from numpy.typing import NDArray

# In ORCA's order: each orbit's graphlet, and how many of that graphlet's nodes lie in it.
ORBITS = (
    ("edge", 2),
    ("wedge", 2),  # ends
    ("wedge", 1),  # middle
    ("triangle", 3),
    ("path", 2),  # ends
    ("path", 2),  # middles
    ("star", 3),  # leaves
    ("star", 1),  # centre
    ("cycle", 4),
    ("paw", 1),  # degree 1
    ("paw", 2),  # degree 2
    ("paw", 1),  # degree 3
    ("diamond", 2),  # degree 2
    ("diamond", 2),  # degree 3
    ("clique", 4),
)
_CHUNK = 4096  # edges at a time, which bounds the memory that a dense graph takes


def mean_orbit_counts(edges: NDArray[np.int64], walks: NDArray[np.float32]) -> NDArray:
    """The 15 means, from the edges (i, j) with i < j, and `walks` = A², the square of the adjacency matrix.

    With degrees d and t = A²[i, j] triangles on an edge, the copies that need not be induced number

        wedges  Σ C(d, 2)     paths  Σ_edges (d_i - 1)(d_j - 1) - t     cycles    ½ Σ_{i<j} C(A²[i, j], 2)
        stars   Σ C(d, 3)     paws   ½ Σ_edges t (d_i + d_j - 4)        diamonds  Σ_edges C(t, 2)

    From the densest graphlet down, each count then loses the copies that lie inside denser graphlets.
    """
    i, j = edges.T
    d, t = walks.diagonal().astype(np.int64), walks[i, j].astype(np.int64)
    wedges = (d * (d - 1)).sum() // 2
    # Off the diagonal, the entries of A² sum to twice the number of wedges.
    cycles = (int(np.einsum("ij,ij->", walks, walks, dtype=np.float64)) - d @ d - 2 * wedges) // 8

    triangle = t.sum() // 3
    clique = _cliques(edges[t >= 2])
    diamond = t @ (t - 1) // 2 - 6 * clique
    cycle = cycles - diamond - 3 * clique
    paw = t @ (d[i] + d[j] - 4) // 2 - 4 * diamond - 12 * clique
    star = (d * (d - 1) * (d - 2)).sum() // 6 - paw - 2 * diamond - 4 * clique
    path = (d[i] - 1) @ (d[j] - 1) - 3 * triangle - 2 * paw - 4 * cycle - 6 * diamond - 12 * clique
    induced = {"edge": len(edges), "wedge": wedges - 3 * triangle, "triangle": triangle, "path": path, "star": star}
    induced |= {"cycle": cycle, "paw": paw, "diamond": diamond, "clique": clique}
    return np.array([induced[graphlet] * nodes for graphlet, nodes in ORBITS]) / len(walks)


def _cliques(edges: NDArray[np.int64]) -> int:
    """Count 4-cliques i < j < k < l, as the edges (k, l) among the later common neighbours of each edge (i, j).

    `edges` must hold every edge that lies in two triangles, as those of a 4-clique do.
    """
    used = np.bincount(edges.ravel()) > 0
    ends = (used.cumsum() - 1)[edges]  # numbered anew, in the same order
    later = np.zeros((used.sum(),) * 2, np.float32)
    later[ends[:, 0], ends[:, 1]] = 1
    count = 0
    for start in range(0, len(edges), _CHUNK):
        i, j = ends[start : start + _CHUNK].T
        common = later[i] * later[j]
        common = common[common.sum(axis=1) >= 2]
        count += int((common @ later * common).sum(dtype=np.float64))
    return count
