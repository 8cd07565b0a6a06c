from itertools import product

import numpy as np
import pytest
import torch

from repro.baselines.trees import Trees
from repro.data.cascadeset import Cascades, Users


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.fixture
def cascades():
    """Cascades from lists of parents, with random profiles."""

    def build(trees, features=()):
        sizes = np.array([len(tree) for tree in trees])
        profiles = np.random.default_rng(0).integers(1_000, size=(sizes.sum(), len(features))).astype(np.float32)
        return Cascades(Users(features, sizes, profiles), np.concatenate(trees))

    return build


@pytest.fixture
def batch():
    """A batch from lists of parents, padded past the longest. A user's one feature is its first place."""

    def build(trees, padding=2):
        n = max(map(len, trees)) + padding
        parents = torch.tensor([[0, *tree[1:]] + [0] * (n - len(tree)) for tree in trees])
        names = torch.arange(float(n)).expand(len(trees), n)[..., None]
        return Trees(parents, torch.tensor([[len(tree)] for tree in trees]), names)

    return build


@pytest.fixture
def every_tree():
    """All trees of a size in which parents come before their children."""
    return lambda n: list(product([0], *map(range, range(1, n))))
