"""Whether two samples come from one distribution, with 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import pdist, squareform

from repro.experiments.contrasts import Estimate, Z

_PERMUTATIONS = 1_999


def energy(x: NDArray, y: NDArray) -> Estimate:
    """The energy distance 2 E|x - y| - E|x - x'| - E|y - y'| between rows, as a share of its first term.

    It is 0 for equal distributions and nears 1 for distant ones. The estimate is unbiased, so it can fall below 0.
    The interval is from each point's first-order influence, and errs wide near 0.
    """
    n, m, d = len(x), len(y), squareform(pdist(np.vstack([x, y])))
    across = d[:n, n:]
    own = d[:n, :n].sum(1) / (n - 1), d[n:, n:].sum(1) / (m - 1)
    value = 1 - (own[0].mean() + own[1].mean()) / (2 * across.mean())
    influences = (((1 - value) * across.mean(axis) - within) / across.mean() for axis, within in zip((1, 0), own))
    return _normal(value, *influences)


def energy_test(x: NDArray, y: NDArray, rng: np.random.Generator) -> float:
    """The p-value of the energy distance, from permutations of the two samples' labels."""
    weights = np.repeat([1 / len(x), -1 / len(y)], [len(x), len(y)])
    weights = np.vstack([weights, rng.permuted(np.tile(weights, (_PERMUTATIONS, 1)), axis=1)])
    distances = -(weights @ squareform(pdist(np.vstack([x, y]))) * weights).sum(1)
    return float((distances >= distances[0]).mean())


def chance_below(x: ArrayLike, y: ArrayLike) -> Estimate:
    """P(x < y), with a tie as a half, and DeLong's interval."""
    wins = (1 - np.sign(np.subtract.outer(x, y))) / 2
    return _normal(wins.mean(), wins.mean(1), wins.mean(0))


def _normal(value: float, *influences: NDArray) -> Estimate:
    reach = Z * np.sqrt(sum(one.var(ddof=1) / len(one) for one in influences))
    return Estimate(float(value), float(value - reach), float(value + reach), "samples")
