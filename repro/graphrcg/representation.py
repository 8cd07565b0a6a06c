"""The representation generator f of GraphRCG: Gaussian diffusion on h, sampled by DDIM."""

from itertools import pairwise

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional as F

from repro.graphrcg.denoiser import norm, zeroed
from repro.graphrcg.noise import cosine


def perturb(h0: Tensor, level: Tensor, random: Generator | None = None) -> Tensor:
    """h_t = sqrt(level) h_0 + sqrt(1 - level) epsilon (Eq. 1)."""
    epsilon = torch.randn(h0.shape, generator=random, device=h0.device)
    return level.sqrt()[:, None] * h0 + (1 - level).sqrt()[:, None] * epsilon


def ddim_step(ht: Tensor, h0: Tensor, level_t: Tensor, level_s: Tensor) -> Tensor:
    """Move to the cleaner level s, keeping the noise that the estimate h0 implies (Song et al. 2021, Eq. 12)."""
    epsilon = (ht - level_t.sqrt() * h0) / (1 - level_t).clamp(min=1e-8).sqrt()
    return level_s.sqrt() * h0 + (1 - level_s).sqrt() * epsilon


class RepresentationGenerator(nn.Module):
    """A residual MLP that estimates h_0. It is told the graph's size, so that h suits the n that was drawn."""

    def __init__(self, code_size: int, blocks: int = 3, width: int = 96) -> None:
        super().__init__()
        self.context = nn.Sequential(nn.Linear(4, width), nn.SiLU(), nn.Linear(width, width))
        self.embed = nn.Linear(code_size, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.SiLU(), zeroed(nn.Linear(width, width))) for _ in range(blocks)
        )
        self.out = zeroed(nn.Linear(width, code_size))

    def forward(self, ht: Tensor, level: Tensor, sizes: Tensor) -> Tensor:
        signal, spread = level.sqrt(), (1 - level).sqrt()
        context = self.context(torch.stack([2 * signal, 2 * spread, 2 * sizes.log() - 7, sizes.sqrt() / 2 - 4], -1))
        x = self.embed(ht)
        for block in self.blocks:
            x = x + block(norm(x) + context)
        # The first term is the exact answer for standard normal h_0; the network learns the rest.
        return signal[:, None] * ht + spread[:, None] * self.out(x)

    def loss(self, h0: Tensor, sizes: Tensor) -> Tensor:
        """L_RG (Eq. 2), on a cosine schedule."""
        level = cosine(torch.rand(len(h0), device=h0.device))
        return F.mse_loss(self(perturb(h0, level), level, sizes), h0)

    def path(self, sizes: Tensor, levels: Tensor, start: Tensor | None = None) -> Tensor:
        """The estimate of h_0 at each of the rising `levels`, from `start` or pure noise: [steps, B, code_size]."""
        h = torch.randn(len(sizes), self.out.out_features, device=sizes.device) if start is None else start
        estimates = []
        for now, after in pairwise(levels):
            estimates.append(self(h, now.expand(len(sizes)), sizes))
            h = ddim_step(h, estimates[-1], now, after)
        return torch.stack(estimates)
