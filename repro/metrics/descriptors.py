"""Each graph as five vectors, on the protocol of GraphRNN, SPECTRE, DiGress and DeFoG."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from repro.data.simple import edge_array, require_simple
from repro.errors import ReproError, require_known
from repro.metrics.orbits import mean_orbit_counts

METRICS = ("degree", "clustering", "orbit", "spectral", "wavelet")
_PEAK = 1 + 2 / (3 * np.sqrt(3))  # the greatest value of the wavelet kernel g
_SCALES = np.geomspace(20, 0.5, 11)
_CLUSTERING_BINS = np.linspace(0, 1, 101)
_SPECTRAL_BINS = np.linspace(-1e-5, 2, 201)
_WAVELET_BINS = np.linspace(0, _PEAK, 101)


@dataclass(frozen=True, eq=False)
class Descriptors:
    """For each metric, a matrix with one row a graph."""

    vectors: dict[str, NDArray[np.float64]]

    def __len__(self) -> int:
        return len(next(iter(self.vectors.values())))

    def select(self, rows: Iterable[int]) -> Self:
        index = np.fromiter(rows, np.int64)
        return type(self)({metric: matrix[index] for metric, matrix in self.vectors.items()})


def describe(graphs: Iterable[nx.Graph], metrics: Collection[str] = METRICS) -> Descriptors:
    """Describe the graphs, ignoring labels. As in the protocol, a graph without nodes gets no row.

    Leaving "wavelet" out of `metrics` saves the eigenvectors, which take most of the time.
    """
    graphs = list(graphs)
    require_simple(graphs)
    for metric in metrics:
        require_known("metric", metric, METRICS)
    rows = [_describe(graph, metrics) for graph in graphs if len(graph)]
    if not rows:
        raise ReproError("There is no graph with nodes to score.")
    return Descriptors({metric: _stack([row[metric] for row in rows]) for metric in metrics})


def _describe(graph: nx.Graph, metrics: Collection[str]) -> dict[str, NDArray]:
    n, edges = len(graph), edge_array(graph)
    i, j = np.concatenate([edges, edges[:, ::-1]]).T
    degree = np.bincount(i, minlength=n)
    vectors = {"degree": _normalise(np.bincount(degree))}
    adjacency = np.zeros((n, n), np.float32)  # its products are small whole numbers, and so exact
    adjacency[i, j] = 1

    if "clustering" in metrics or "orbit" in metrics:
        walks = adjacency @ adjacency.T
        # Many coefficients lie on a bin's edge, so each must come from one division in double precision.
        clustering = np.bincount(i, walks[i, j], n) / np.maximum(degree * (degree - 1), 1)
        vectors["clustering"] = _normalise(_histograms(clustering[None], _CLUSTERING_BINS))
        vectors["orbit"] = mean_orbit_counts(edges, walks)

    if "spectral" in metrics or "wavelet" in metrics:
        laplacian, twins = _merged_laplacian(adjacency, degree, i, j)
        own = laplacian.diagonal()  # the eigenvalue of any vector that sums to 0 over one class of twins
        if "wavelet" in metrics:
            spectrum, modes = np.linalg.eigh(laplacian)
            energy = (_filters(spectrum) ** 2 @ (modes**2).T + _filters(own) ** 2 * (twins - 1)) / twins
            vectors["wavelet"] = _normalise(_histograms(energy.repeat(twins, axis=1), _WAVELET_BINS))
        else:
            spectrum = np.linalg.eigvalsh(laplacian)
        spectrum = np.concatenate([spectrum, own.repeat(twins - 1)])
        # Unclipped, a bipartite graph's eigenvalue 2 would fall in or out of the last bin by rounding.
        vectors["spectral"] = _normalise(_histograms(spectrum.clip(0, 2)[None], _SPECTRAL_BINS) / n)
    return vectors


def _merged_laplacian(adjacency: NDArray, degree: NDArray, i: NDArray, j: NDArray) -> tuple[NDArray, NDArray]:
    """D^-½ (D - A) D^-½ on the vectors that are equal on twins, and the size of each class of twins.

    Twins have the same neighbours, as the leaves of one hub do. Eigenvalues cost n³, so merging them pays.
    An isolated node has a zero row.
    """
    rows = np.packbits(adjacency > 0, axis=1)
    keys = rows.view(f"V{rows.shape[1]}")[:, 0]
    _, first, member, twins = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    laplacian, a, b = np.diag(np.sign(degree[first]).astype(float)), member[i], member[j]
    laplacian[a, b] = -np.sqrt(twins[a] * twins[b] / (degree[i] * degree[j]))
    return laplacian, twins


def _filters(spectrum: NDArray) -> NDArray:
    """The responses [12, n] of the spline wavelets of Hammond et al. (2011): a low pass, then g(sλ) at 11 scales s.

    g(x) is x² below 1, 4 / x² from 2, and between them the cubic that joins the two smoothly.
    """
    x = _SCALES[:, None] * spectrum
    g = np.where(x < 1, x**2, np.where(x < 2, ((x - 6) * x + 11) * x - 5, 4 / np.maximum(x, 2) ** 2))
    return np.vstack([_PEAK * np.exp(-((spectrum / 0.06) ** 4)), g])


def _histograms(values: NDArray, edges: NDArray) -> NDArray:
    """What `numpy.histogram` gives for each row of `values`, joined end to end."""
    bins = len(edges) - 1
    index = np.searchsorted(edges[1:-1], values, side="right") + bins * np.arange(len(values))[:, None]
    return np.bincount(index[(edges[0] <= values) & (values <= edges[-1])], minlength=bins * len(values))


def _normalise(counts: NDArray) -> NDArray:
    return counts / (counts.sum() + 1e-6)


def _stack(rows: list[NDArray]) -> NDArray[np.float64]:
    matrix = np.zeros((len(rows), max(map(len, rows))))
    for padded, row in zip(matrix, rows, strict=True):
        padded[: len(row)] = row
    return matrix
