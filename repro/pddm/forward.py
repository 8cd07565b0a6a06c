"""The forward process, which absorbs a cascade's users from the last in the order to the first, in T = n steps.

A matrix has a row for each child and a column for each parent, so it is the transpose of the paper's. Users are
numbered by their place in the order, from 0. The available text of the paper lacks its displayed equations: those marked
"reconstructed" are derived from the rest of it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
import torch.nn.functional as F
from torch import Tensor

_LONGEST = 500


@dataclass(frozen=True)
class Schedule:
    """Each tensor is indexed by t, from 0 to T."""

    beta: Tensor

    @classmethod
    def linear(cls, n: int) -> Self:
        """The first n of 500 betas from 1e-4 to 0.02, as in the authors' code.

        That leaves larger cascades undefined. For them it is stretched, so that abar_T stays near 0.006.
        """
        length = max(n, _LONGEST)
        beta = torch.linspace(1e-4, 0.02, length, dtype=torch.float64)[:n] * _LONGEST / length
        return cls(F.pad(beta, (1, 0)))

    @property
    def T(self) -> int:
        return len(self.beta) - 1

    @cached_property
    def alpha(self) -> Tensor:
        return 1 - self.beta

    @cached_property
    def abar(self) -> Tensor:
        return self.alpha.cumprod(0)

    @cached_property
    def s(self) -> Tensor:
        """s_t = (t - 1) abar_{t-1}."""
        return F.pad(torch.arange(self.T) * self.abar[:-1], (1, 0))

    @cached_property
    def variance(self) -> Tensor:
        """Eq. 9: sigma_t^2 = (t / n^2) s_t / (s_t + 1)."""
        return edge_density(torch.arange(self.T + 1).double(), self.T) * self.s / (self.s + 1)


def edge_density(edges: Tensor, n: int) -> Tensor:
    """The mean of an n x n matrix with so many ones (Theorem 2), and nearly its variance (Theorem 3)."""
    return edges / n**2


def absorbed_at(places: Tensor, n: int) -> Tensor:
    """The step t that absorbs the user at each place."""
    return n - places


def absorbed_edges(G: Tensor, when: Tensor, t: int) -> Tensor:
    """Psi_{t-1}: the edges into the users absorbed in steps 1 to t. `when` is `absorbed_at` for each row of G."""
    return G * (when <= t)[:, None]


def marginal(G: Tensor, P: Tensor, when: Tensor, t: int, schedule: Schedule) -> Tensor:
    """G_t = sqrt(abar_t) (G - sqrt(1 - abar_t) Psi_{t-1}) + (1 - sqrt(abar_t)) P, from the proof of Theorem 1."""
    abar = schedule.abar[t]
    return abar.sqrt() * (G - (1 - abar).sqrt() * absorbed_edges(G, when, t)) + (1 - abar.sqrt()) * P
