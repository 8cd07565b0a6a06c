"""The eigenvalues of a graph's normalised Laplacian, and the energy that its wavelets have at each node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PEAK = 1 + 2 / (3 * np.sqrt(3))  # the greatest value of the wavelet kernel g
_SCALES = np.geomspace(20, 0.5, 11)
_LIKE_SIZE = 0.6  # the least share of its stack's size that a matrix has


class Laplacian(NamedTuple):
    """D^-½ (D - A) D^-½ on the vectors that are equal on twins. An isolated node has a zero row.

    Twins have the same neighbours, as the leaves of one hub do. Eigenvalues cost n³, so merging them pays.
    A vector that sums to 0 over one class of twins is an eigenvector too, with that class's diagonal entry.
    """

    matrix: NDArray
    twins: NDArray  # the size of each class

    @classmethod
    def of(cls, adjacency: NDArray, degree: NDArray, i: NDArray, j: NDArray) -> "Laplacian":
        rows = np.packbits(adjacency > 0, axis=1)
        keys = rows.view(f"V{rows.shape[1]}")[:, 0]
        _, first, member, twins = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        matrix, a, b = np.diag(np.sign(degree[first]).astype(float)), member[i], member[j]
        matrix[a, b] = -np.sqrt(twins[a] * twins[b] / (degree[i] * degree[j]))
        return cls(matrix, twins)

    def whole(self, spectrum: NDArray) -> NDArray:
        """The graph's eigenvalues, from those of `matrix`."""
        return np.concatenate([spectrum, self.matrix.diagonal().repeat(self.twins - 1)])

    def wavelets(self) -> tuple[NDArray, NDArray]:
        """The graph's eigenvalues, and the energy [12, n] of each wavelet at each node."""
        spectrum, modes = np.linalg.eigh(self.matrix)
        energy = _filters(spectrum) ** 2 @ (modes**2).T + _filters(self.matrix.diagonal()) ** 2 * (self.twins - 1)
        return self.whole(spectrum), (energy / self.twins).repeat(self.twins, axis=1)


def eigenvalues(laplacians: Sequence[Laplacian]) -> list[NDArray]:
    """Each graph's eigenvalues.

    NumPy lets other threads run only in a call with over 500 results, so matrices of like size go in one stack.
    """
    left = {k: len(one.matrix) for k, one in enumerate(laplacians)}
    found: dict[int, NDArray] = {}
    while left:
        most = max(left.values())
        sizes = {k: left.pop(k) for k, n in list(left.items()) if n >= _LIKE_SIZE * most}
        stack = np.tile(3 * np.eye(most), (len(sizes), 1, 1))  # no eigenvalue is over 2, so the padding's come last
        for padded, (k, n) in zip(stack, sizes.items(), strict=True):
            padded[:n, :n] = laplacians[k].matrix
        found |= {k: row[:n] for row, (k, n) in zip(np.linalg.eigvalsh(stack), sizes.items(), strict=True)}
    return [one.whole(found[k]) for k, one in enumerate(laplacians)]


def _filters(spectrum: NDArray) -> NDArray:
    """The responses [12, n] of the spline wavelets of Hammond et al. (2011): a low pass, then g(sλ) at 11 scales s.

    g(x) is x² below 1, 4 / x² from 2, and between them the cubic that joins the two smoothly.
    """
    x = _SCALES[:, None] * spectrum
    g = np.where(x < 1, x**2, np.where(x < 2, ((x - 6) * x + 11) * x - 5, 4 / np.maximum(x, 2) ** 2))
    return np.vstack([PEAK * np.exp(-((spectrum / 0.06) ** 4)), g])
