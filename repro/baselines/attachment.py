"""Preferential attachment: a user's parent is an earlier user, in proportion to its out-degree plus a constant."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import gammaln
from torch import Tensor

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.pddm.base import CascadeModel
from repro.training.stage import Stage


def log_likelihood(cascades: Cascades, constant: float) -> float:
    """The sum over users i >= 1 of log (d + a) / (i - 1 + a i), with d the parent's out-degree when i joins.

    A parent of k children gives a (a + 1) ... (a + k - 1) in all, so the order of joining does not matter.
    """
    degrees, i = np.bincount(cascades.parent_rows[cascades.parents >= 0]), cascades.users.places
    i = i[i > 0]
    return float(
        (gammaln(degrees[degrees > 0] + constant) - gammaln(constant)).sum() - np.log(i - 1 + constant * i).sum()
    )


class Attachment(CascadeModel):
    """The constant is the most likely one, found exactly, so there is no stage to train. Users join at random."""

    constant: Tensor

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        self.register_buffer("constant", torch.ones(()))

    def learn(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        best = minimize_scalar(lambda log_constant: -log_likelihood(train, np.exp(log_constant)), bounds=(-12, 12))
        self.constant.fill_(np.exp(best.x))
        return iter(())

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        # To choose by out-degree is to copy the parent of a random earlier child. The constant's share is uniform.
        i = users.places
        which, where = torch.rand(2, len(i), dtype=torch.float64).numpy()
        copies = (i > 1) & (which * (i - 1 + float(self.constant) * i) < i - 1)
        parents = np.where(i == 0, -1, copies + where * (i - copies)).astype(np.int64)
        while copies.any():
            rows = (users.starts[users.member] + parents)[copies]
            parents[copies], copies[copies.copy()] = parents[rows], copies[rows]
        advance(len(users))
        return parents
