"""Scores for generated graphs: five MMDs and their ratio, and the shares that are valid, unique and novel."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from repro.data.simple import require_simple
from repro.data.survey import categories
from repro.errors import ReproError
from repro.metrics.descriptors import METRICS, Descriptors, describe
from repro.metrics.isomorphism import first_isomorphic
from repro.metrics.validity import VALIDITY

__all__ = ["METRICS", "VALIDITY", "Descriptors", "describe", "evaluate", "mmd", "mmds", "ratio", "vun"]

SIGMA = {"degree": 1.0, "clustering": 0.1, "orbit": 30.0, "spectral": 1.0, "wavelet": 1.0}
_CHUNK = 128  # rows of a kernel matrix at a time


def evaluate(
    samples: Sequence[nx.Graph],
    reference: Sequence[nx.Graph],
    train: Sequence[nx.Graph] | None = None,
    benchmark: str | None = None,
) -> dict[str, float]:
    """Every score that applies: "ratio", "novel" and "vun" need `train`, and "valid" and "vun" a validity test."""
    test = describe(reference)
    floor = {} if train is None else mmds(describe(train), test)
    return distances(describe(samples), test, floor) | vun(samples, train, benchmark)


def distances(samples: Descriptors, reference: Descriptors, floor: Mapping[str, float]) -> dict[str, float]:
    """The MMDs and, where it is defined, their ratio to the `floor`, which is the training data's MMDs."""
    scores = mmds(samples, reference)
    return scores if np.isnan(mean := ratio(scores, floor)) else scores | {"ratio": mean}


def mmds(a: Descriptors, b: Descriptors) -> dict[str, float]:
    """The MMD of each metric that both sets were described with."""
    return {name: mmd(x, b.vectors[name], SIGMA[name]) for name, x in a.vectors.items() if name in b.vectors}


def mmd(x: NDArray, y: NDArray, sigma: float) -> float:
    """|E k(x, x') + E k(y, y') - 2 E k(x, y)| over rows, with k = exp(-d² / 2σ²) and d = ½ Σ|x - y|.

    This is the squared MMD with the diagonal left in. Its bias falls as the sets grow, so compare scores only at
    equal sample counts. The kernel is not positive definite, hence the absolute value.
    """
    width = max(x.shape[1], y.shape[1])
    points = np.vstack([np.pad(rows, [(0, 0), (0, width - rows.shape[1])]) for rows in (x, y)])
    points = np.ascontiguousarray(points[:, points.any(axis=0)])  # many bins are empty in every graph
    w = np.repeat([1 / len(x), -1 / len(y)], [len(x), len(y)])
    total = 0.0
    # The score is |wᵀ K w|. As w sums to 0, K - 1 may stand for K, which keeps the digits of a small score.
    for start in range(0, len(points), _CHUNK):
        end = start + _CHUNK
        k = np.expm1(-((cdist(points[start:end], points[start:], "cityblock") / 2) ** 2) / (2 * sigma**2))
        k[:, _CHUNK:] *= 2  # for the mirror image, below the diagonal
        total += w[start:end] @ k @ w[start:]
    return abs(float(total))


def ratio(mmds: Mapping[str, float], train_vs_test: Mapping[str, float]) -> float:
    """The mean over metrics of the samples' MMD over the training set's.

    As published, each denominator is rounded to four decimals, and skipped if that gives 0. If all are, this is NaN.
    """
    ratios = [mmds[name] / floor for name in METRICS if (floor := round(train_vs_test.get(name, 0), 4))]
    return float(np.mean(ratios)) if ratios else np.nan


def vun(
    samples: Sequence[nx.Graph], train: Sequence[nx.Graph] | None, benchmark: str | None = None
) -> dict[str, float]:
    """The shares of all samples that are "valid", "unique", "novel", and all three at once ("vun").

    A sample is unique if no earlier sample is isomorphic to it, and novel if no training graph is; labels must
    match too. Without `train`, or without a test in `VALIDITY` for the benchmark, the shares that need it are left out.
    """
    if not len(samples):
        raise ReproError("There are no samples to score.")
    known = [] if train is None else list(train)
    require_simple(samples)
    require_simple(known)
    classes = np.array(first_isomorphic([*known, *samples], *categories(samples))[len(known) :])
    flags = {}
    if benchmark is not None and benchmark in VALIDITY:
        flags["valid"] = np.array([VALIDITY[benchmark](graph) for graph in samples])
    flags["unique"] = np.isin(np.arange(len(samples)), np.unique(classes, return_index=True)[1])
    if train is not None:
        flags["novel"] = classes >= len(known)
        if "valid" in flags:
            flags["vun"] = flags["valid"] & flags["unique"] & flags["novel"]
    return {name: float(flag.mean()) for name, flag in flags.items()}
