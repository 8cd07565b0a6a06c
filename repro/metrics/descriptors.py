"""Each graph as five vectors, on the protocol of GraphRNN, SPECTRE, DiGress and DeFoG."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import chain
from threading import Lock
from typing import Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from repro.data.simple import edge_array, require_simple
from repro.errors import ReproError, require_known
from repro.metrics import spectra
from repro.metrics.orbits import mean_orbit_counts

METRICS = ("degree", "clustering", "orbit", "spectral", "wavelet")
_CLUSTERING_BINS = np.linspace(0, 1, 101)
_SPECTRAL_BINS = np.linspace(-1e-5, 2, 201)
_WAVELET_BINS = np.linspace(0, spectra.PEAK, 101)
_GROUP_NODES = 1_000
_MOST_LANES, _THREADED_SIZE = 4, 64  # more threads than this, or smaller graphs, only wait for the interpreter
_BLAS_LOCK = Lock()

Row = dict[str, NDArray]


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
    if not (graphs := [graph for graph in graphs if len(graph)]):
        raise ReproError("There is no graph with nodes to score.")
    sizes = np.array([len(graph) for graph in graphs])
    order = np.argsort(-sizes, kind="stable")
    groups = np.split(order, np.diff(sizes[order].cumsum() // _GROUP_NODES).nonzero()[0] + 1)
    lanes = min(len(groups), _MOST_LANES if sizes.mean() >= _THREADED_SIZE else 1)
    parts = _side_by_side(lambda group: _describe([graphs[k] for k in group], metrics), groups, lanes)
    rows = list(chain.from_iterable(parts))
    return Descriptors({metric: _stack([row[metric] for row in rows])[order.argsort()] for metric in metrics})


def _side_by_side(work: Callable[[NDArray], list[Row]], groups: list[NDArray], lanes: int) -> list[list[Row]]:
    """Share out the matrix library's threads among at most this many `lanes`. One small matrix cannot use them."""
    with _BLAS_LOCK:  # the limit is the whole process's, so a second caller would restore the lowered one
        threads = min((library["num_threads"] for library in _blas().info()), default=1)
        if (lanes := min(lanes, threads)) > 1:
            with _blas().limit(limits=threads // lanes), ThreadPoolExecutor(lanes) as pool:
                return list(pool.map(work, groups))
    return list(map(work, groups))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _describe(graphs: list[nx.Graph], metrics: Collection[str]) -> list[Row]:
    """The rows of some graphs of like size."""
    rows, laplacians = [], []
    for graph in graphs:
        n, edges = len(graph), edge_array(graph)
        i, j = np.concatenate([edges, edges[:, ::-1]]).T
        degree = np.bincount(i, minlength=n)
        rows.append(row := {"degree": _normalise(np.bincount(degree))})
        adjacency = np.zeros((n, n), np.float32)  # its products are small whole numbers, and so exact
        adjacency[i, j] = 1
        if "clustering" in metrics or "orbit" in metrics:
            walks = adjacency @ adjacency.T
            # Many coefficients lie on a bin's edge, so each must come from one division in double precision.
            clustering = np.bincount(i, walks[i, j], n) / np.maximum(degree * (degree - 1), 1)
            row["clustering"] = _normalise(_histograms(clustering[None], _CLUSTERING_BINS))
            row["orbit"] = mean_orbit_counts(edges, walks)
        if "spectral" in metrics or "wavelet" in metrics:
            laplacians.append(spectra.Laplacian.of(adjacency, degree, i, j))

    if "wavelet" in metrics:
        for row, (spectrum, energy) in zip(rows, map(spectra.Laplacian.wavelets, laplacians), strict=True):
            row |= {"spectral": _spectral(spectrum), "wavelet": _normalise(_histograms(energy, _WAVELET_BINS))}
    elif "spectral" in metrics:
        for row, spectrum in zip(rows, spectra.eigenvalues(laplacians), strict=True):
            row["spectral"] = _spectral(spectrum)
    return rows


def _spectral(spectrum: NDArray) -> NDArray:
    # Unclipped, a bipartite graph's eigenvalue 2 would fall in or out of the last bin by rounding.
    return _normalise(_histograms(spectrum.clip(0, 2)[None], _SPECTRAL_BINS) / len(spectrum))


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
