"""Fréchet ChemNet Distance: how far apart two sets of molecules lie, each seen as a Gaussian of activations."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from repro.errors import ReproError
from repro.metrics.chemnet import activations


class Gaussian(NamedTuple):
    mean: NDArray[np.float64]
    covariance: NDArray[np.float64]


def fit(smiles: Sequence[str]) -> Gaussian:
    """The mean and the n - 1 covariance of ChemNet's activations. The strings should be canonical."""
    if len(smiles) < 2:
        raise ReproError(f"FCD needs at least 2 valid molecules on each side, but one side has {len(smiles)}.")
    counts = Counter(smiles)  # Each distinct molecule passes through the network once.
    x, weights = activations(list(counts)).astype(np.float64), list(counts.values())
    return Gaussian(np.average(x, axis=0, weights=weights), np.cov(x, rowvar=False, fweights=weights))


def distance(a: Gaussian, b: Gaussian) -> float:
    """|m_a - m_b|² + tr C_a + tr C_b - 2 tr (C_a^½ C_b C_a^½)^½.

    Both roots are of symmetric matrices, so `eigh` gives a real answer even when a covariance is singular.
    """
    values, vectors = np.linalg.eigh(a.covariance)
    root = vectors * np.sqrt(values.clip(0))
    overlap = np.sqrt(np.linalg.eigvalsh(root.T @ b.covariance @ root).clip(0)).sum()
    return max(float(np.square(a.mean - b.mean).sum() + a.covariance.trace() + b.covariance.trace() - 2 * overlap), 0.0)
