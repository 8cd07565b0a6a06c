"""The ablation "Discrete -> DDPM": Gaussian diffusion of the whole adjacency matrix (Ho et al. 2020).

It keeps PDDM's order and prior, and stands in for both the denoiser and the reverse process.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import DenseGraphConv

from repro.pddm.batches import Batch
from repro.pddm.layers import NEVER, mlp, present
from repro.pddm.prior import Factors
from repro.pddm.settings import Settings

MOST_USERS = 5_000  # it holds n x n matrices
_LEVELS = 1_000
_KEY = 16


class DDPM(nn.Module):
    abar: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.register_buffer("abar", (1 - torch.linspace(1e-4, 0.02, _LEVELS)).cumprod(0), persistent=False)
        self.embed = mlp(6, width, width)
        self.down, self.up = DenseGraphConv(width, width), DenseGraphConv(width, width, aggr="mean")
        self.out = mlp(width, width, width, 2 * _KEY)

    def forward(self, G_t: Tensor, abar: Tensor, users: Tensor, P: Factors, sizes: Tensor) -> Tensor:
        """The expected clean matrix [B, n, n], given G_t at the signal levels `abar` [B, 1, 1]."""
        places, real = torch.arange(G_t.shape[1], device=G_t.device), present(sizes, G_t.shape[1])[..., None]
        # Bayes' rule gives the part that an entry's own value explains.
        evidence = (G_t * (abar.sqrt() / (1 - abar))).where(places < places[:, None].clamp(min=1), NEVER)
        A = torch.baddbmm(evidence, P.child, P.parent.mT).softmax(-1) * real
        place, degree = places[:, None], A.sum(1)[..., None]
        inputs = abar, degree.log1p(), A[..., :1], place.log1p() / 2, (place == 0).float(), place / sizes[:, None, None]
        h = users + self.embed(torch.cat(torch.broadcast_tensors(*inputs), -1))
        h = h + F.silu(self.down(h, A)) + F.silu(self.up(h, A.mT))
        queries, keys = self.out(h + h[:, :1]).chunk(2, -1)
        return torch.baddbmm(evidence, torch.cat([queries, P.child], -1), torch.cat([keys, P.parent], -1).mT).softmax(
            -1
        )

    def loss(self, batch: Batch, users: Tensor, P: Factors, places: Tensor) -> Tensor:
        """[B, S]: ||epsilon - epsilonhat||^2 over the rows at `places`, for G_t drawn from Eq. 2 and 3."""
        G = users.new_zeros(*batch.parents.shape, users.shape[1]).scatter(2, batch.parents[..., None], 1).tril(-1)
        abar = self._level(torch.rand(len(G), 1, 1, device=G.device))
        G_t = abar.sqrt() * G + (1 - abar).sqrt() * torch.randn_like(G)
        error = abar / (1 - abar) * (self(G_t, abar, users, P, batch.sizes) - G)[:, places] ** 2
        return error.sum(-1) * (batch.parents[:, places] < places)

    def draw(self, users: Tensor, P: Factors, sizes: Tensor) -> Tensor:
        """[B, n]: ancestral sampling from Gaussian noise, then each user's largest entry among those before it."""
        B, n, _ = users.shape
        G = torch.randn(B, n, n, device=users.device)
        levels = self._level(torch.arange(self.settings.ddpm_steps, 0, -1, device=G.device) / self.settings.ddpm_steps)
        for abar, before in zip(levels, F.pad(levels[1:], (0, 1), value=1), strict=True):
            clean, alpha = self(G, abar.expand(B, 1, 1), users, P, sizes), abar / before
            G = before.sqrt() * (1 - alpha) / (1 - abar) * clean + alpha.sqrt() * (1 - before) / (1 - abar) * G
            G += ((1 - alpha) * (1 - before) / (1 - abar)).sqrt() * torch.randn_like(G)
        return G.argmax(-1)

    def _level(self, time: Tensor) -> Tensor:
        """abar at a time from 0 to 1. Squaring it spends the steps at low noise, where the edges are decided."""
        return self.abar[(time**2 * (_LEVELS - 1)).long()]
