"""The reverse process (Alg. 2, lines 5 to 11), which mixes the denoiser's tree with the prior and with noise.

No entry of G_t depends on another, so `tree` and `P` may be any block of the n x n matrices. See `forward` for symbols.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from repro.pddm.forward import Schedule, absorbed_at, absorbed_edges
from repro.pddm.prior import Factors
from repro.pddm.settings import Settings

_BLOCK = 256  # children at a time


def posterior_mean(G_t: Tensor, P: Tensor, Psi: Tensor, t: int, schedule: Schedule) -> Tensor:
    """Eq. 12, reconstructed: mu_t = B_t + sqrt(abar_{t-1} (1 - abar_t)) / (s_t + 1) Psi_{t-1}."""
    root, abar = schedule.alpha[t].sqrt(), schedule.abar
    B = (G_t - (1 - root) * P) / root
    return B + (abar[t - 1] * (1 - abar[t])).sqrt() / (schedule.s[t] + 1) * Psi


def loop(G_T: Tensor, P: Tensor, tree: Tensor, when: Tensor, schedule: Schedule, noise: float) -> Tensor:
    """G_0 from T steps of G_{t-1} = mu_t + lambda sigma_t z. The last adds no noise, since sigma_1 = 0."""
    G = G_T
    for t in range(schedule.T, 0, -1):
        mu = posterior_mean(G, P, absorbed_edges(tree, when, t), t, schedule)
        G = mu + noise * schedule.variance[t].sqrt() * torch.randn_like(G)
    return G


def closed_form(G_T: Tensor, P: Tensor, tree: Tensor, when: Tensor, schedule: Schedule, noise: float) -> Tensor:
    """The same law in one draw, since the chain is linear.

    G_0 = P + (G_T - P) / sqrt(abar_T) + sum_t c_t Psi_{t-1} + lambda S Z,
    with c_t = sqrt(1 - abar_t) / (s_t + 1) and S^2 = sum_t sigma_t^2 / abar_{t-1}.
    """
    abar = schedule.abar
    c = (1 - abar).sqrt() / (schedule.s + 1)
    weight = c.flip(0).cumsum(0).flip(0).to(P)[when]  # an edge absorbed at step k is in every Psi from there on
    S = (schedule.variance[1:] / abar[:-1]).sum().sqrt()
    return P + (G_T - P) / abar[-1].sqrt() + weight[:, None] * tree + noise * S * torch.randn_like(P)


def redraw(parents: Tensor, prior: Factors, settings: Settings) -> Tensor:
    """[n]: each user's largest entry of G_0 among the users before it, given the denoiser's `parents` [n]."""
    n, chain = len(parents), loop if settings.reverse == "loop" else closed_form
    schedule, places, redrawn = Schedule.linear(n), torch.arange(n, device=parents.device), parents.clone()
    for first in range(2, n, _BLOCK):  # the first two users have no choice
        end = min(n, first + _BLOCK)
        children = places[first:end]
        P = settings.prior_weight * (prior.child[first:end] @ prior.parent[:end].T).sigmoid()
        G_T = P if settings.start == "prior" else settings.prior_weight * torch.randn_like(P)  # in its place
        tree = F.one_hot(parents[first:end], end).to(P)
        G_0 = chain(G_T, P, tree, absorbed_at(children, n), schedule, settings.noise)
        redrawn[first:end] = G_0.masked_fill(places[:end] >= children[:, None], -torch.inf).argmax(1)
    return redrawn
