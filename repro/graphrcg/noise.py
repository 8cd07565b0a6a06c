"""Marginal discrete diffusion (GraphRCG Eq. 4 to 6 and 13).

At signal level alpha an entry keeps its class with probability alpha, and is otherwise drawn afresh
from the marginal p. Classes z are [B, N], distributions [K, B, N], p [K, B, 1], alpha [B, 1].
"""

import torch
from torch import Generator, Tensor

CLEANEST = 0.9999  # the highest signal level that a network is shown


def signal_level(u: Tensor, shape: tuple[float, float], schedule: str = "power") -> Tensor:
    """Map time u, from 0 (noise) to 1 (data), to alpha = 1 - (1 - u^a)^b.

    Evenly spaced times crowd toward noise when a > 1, and toward the data when b > 1.
    The paper's cosine schedule has no shape.
    """
    if schedule == "cosine":
        return cosine(u)
    a, b = shape
    return 1 - (1 - u**a) ** b


def cosine(u: Tensor) -> Tensor:
    return torch.sin(u * torch.pi / 2) ** 2


def stratified(count: int, device: torch.device) -> Tensor:
    """Uniform times that cover [0, 1) evenly, which lowers the variance of a batch's loss."""
    return (torch.arange(count, device=device) / count + torch.rand(1, device=device)) % 1


def one_hot(z: Tensor, classes: int) -> Tensor:
    return (z == torch.arange(classes, device=z.device)[:, None, None]).float()


def draw(weights: Tensor, random: Generator | None = None) -> Tensor:
    """One class for each entry, in proportion to `weights`."""
    total = weights.cumsum(0)
    return (total[:-1] <= torch.rand(total.shape[1:], generator=random, device=total.device) * total[-1]).sum(0)


def forward(z0: Tensor, alpha: Tensor, p: Tensor) -> Tensor:
    """q(z_t | z_0) = alpha [z_t = z_0] + (1 - alpha) p(z_t), as a function of z_t (Eq. 13)."""
    return torch.lerp(p, one_hot(z0, len(p)), alpha)


def likelihood(zt: Tensor, alpha: Tensor, p: Tensor) -> Tensor:
    """The same q(z_t | z_0), as a function of z_0."""
    hot = one_hot(zt, len(p))
    return torch.lerp((hot * p).sum(0), hot, alpha)


def posterior(zt: Tensor, z0: Tensor, alpha_t: Tensor, alpha_s: Tensor, p: Tensor) -> Tensor:
    """q(z_s | z_t, z_0), proportional to q(z_t | z_s) q(z_s | z_0), for alpha_s > alpha_t."""
    return reverse(zt, one_hot(z0, len(p)), alpha_t, alpha_s, p, eta=0.0)


def reverse(zt: Tensor, belief: Tensor, alpha_t: Tensor, alpha_s: Tensor, p: Tensor, eta: float) -> Tensor:
    """The distribution of z_s: the posterior or, with chance eta, q(z_s | z_0), averaged over a `belief` about z_0.

    Fresh noise forgets z_t, which lets later steps undo an early mistake.
    """
    weight = belief / likelihood(zt, alpha_t, p)
    exact = likelihood(zt, alpha_t / alpha_s, p) * torch.lerp(p * weight.sum(0), weight, alpha_s)
    return torch.lerp(exact, torch.lerp(p, belief, alpha_s), eta)
