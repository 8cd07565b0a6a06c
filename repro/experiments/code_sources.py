"""What GraphRCG's Table 4 puts in the representation generator's place.

A source takes the training graphs' representations [N, code_size] and sizes [N], a count and a random generator.
It gives that many representations, each with a size that suits it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from repro import data
from repro.data.dataset import Dataset
from repro.experiments.samples import Draw
from repro.graphrcg import sampler
from repro.graphrcg.objective import MOST_CODES, encode_all
from repro.model import Model
from repro.training import devices

Source = Callable[[NDArray, NDArray, int, Generator], tuple[NDArray, NDArray]]

_COMPONENTS = 10


def true(codes: NDArray, sizes: NDArray, count: int, rng: Generator) -> tuple[NDArray, NDArray]:
    rows = rng.integers(len(codes), size=count)
    return codes[rows], sizes[rows]


def mixed(codes: NDArray, sizes: NDArray, count: int, rng: Generator) -> tuple[NDArray, NDArray]:
    """A uniform point on the line between the representations of two graphs of one size."""
    first, drawn = true(codes, sizes, count, rng)
    second = codes[[rng.choice(np.flatnonzero(sizes == n)) for n in drawn]]
    return first + rng.random((count, 1)) * (second - first), drawn


def gaussian(codes: NDArray, sizes: NDArray, count: int, rng: Generator) -> tuple[NDArray, NDArray]:
    """Draws from a Gaussian mixture that is fitted to representation and size together."""
    from sklearn.mixture import GaussianMixture

    mixture = GaussianMixture(_COMPONENTS, reg_covar=1e-4, max_iter=500, random_state=int(rng.integers(2**32)))
    points = rng.permutation(mixture.fit(np.column_stack([codes, sizes])).sample(count)[0])  # they come by component
    return points[:, :-1], points[:, -1].round().clip(sizes.min(), sizes.max()).astype(int)


def drawing(source: Source) -> Draw:
    """A `Variant.draw` in which one representation from `source` guides every step of a sample."""

    def draw(model: Model, dataset: Dataset, count: int, seed: int) -> Any:
        network, train, rng = model.network, data.prepare(dataset)[0], np.random.default_rng(seed)
        known = train.select(rng.permutation(len(train))[:MOST_CODES])
        codes, sizes = source(encode_all(network, known).cpu().numpy(), known.sizes, count, rng)
        steering = sampler.Steering(codes=torch.as_tensor(codes, dtype=torch.float, device=network.device)[None])
        with devices.seeded(seed, network.device):
            made = sampler.sample(network, torch.as_tensor(sizes, device=network.device), network.settings, steering)
        return data.decode(made)

    return draw
