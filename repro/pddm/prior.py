"""theta_1: the prior P, from the profiles alone, by attention and a variational code.

The paper gives no more than those two words, so the form is reconstructed.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv

from repro.pddm.layers import mlp, present, take
from repro.pddm.settings import Settings

_CODE = 16
_RANK = 6
_KL_WEIGHT = 0.01  # an edge is one bit of evidence; at full weight the code would carry nothing


class Factors(NamedTuple):
    """P[j, i] = sigmoid(child[j] . parent[i]), which is never stored whole."""

    child: Tensor  # [..., n, rank]
    parent: Tensor  # [..., n, rank]


class Encoder(nn.Module):
    """A vector for each user, in view of the cascade's other users and regardless of their order.

    Attention runs from the users to one extra node and back, which costs n where the complete graph costs n^2.
    """

    def __init__(self, features: int, settings: Settings) -> None:
        super().__init__()
        width = settings.width
        self.own = mlp(4 * features + 1, width, width)
        self.attention = GATConv(width, width // settings.heads, settings.heads, add_self_loops=False)
        self.mix = mlp(width, width, width)

    def forward(self, x: Tensor, sizes: Tensor) -> Tensor:
        """[B, n, width] from scaled profiles [B, n, features]."""
        B, n, _ = x.shape
        real = present(sizes, n)[..., None]
        mean = (x * real).sum(1, keepdim=True) / sizes[:, None, None]
        behind = x.where(real, x[:, :1]).amax(1, keepdim=True) - x
        size = (sizes.log() / 2 - 2)[:, None, None].expand(B, n, 1)
        u = self.own(torch.cat([x, behind / 2, (-4 * behind.abs()).exp(), mean.expand_as(x), size], -1))
        hub = torch.arange(B, device=x.device)[:, None, None].where(real, B).flatten()  # padding has a hub of its own
        edges = torch.stack([torch.arange(B * n, device=x.device), hub])
        context = self.attention((u.flatten(0, 1), None), edges, size=(B * n, B + 1))
        return u + self.mix(u + context[:B, None])


class Prior(nn.Module):
    """logit P[j, i] = u_i + v_j, by which every child ranks its parents alike. The bilinear one adds a_i . b_j."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.rank = 2 + _RANK * (settings.prior == "bilinear")
        self.code = nn.Linear(settings.width, 2 * _CODE)
        self.decode = mlp(_CODE, 2 * _CODE, 2 * (self.rank - 1))

    def forward(self, users: Tensor) -> tuple[Factors, Tensor]:
        """A draw of P, and each user's KL(q(z | profiles) || N(0, I)) [B, n]."""
        mean, log_variance = self.code(users).chunk(2, -1)
        z = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        child, parent = self.decode(z).chunk(2, -1)
        factors = Factors(F.pad(child, (1, 0), value=1), F.pad(parent, (0, 1), value=1))
        return factors, (mean**2 + log_variance.exp() - 1 - log_variance).sum(-1) / 2


def prior_loss(P: Factors, kl: Tensor, parents: Tensor) -> Tensor:
    """[B, n]: balanced cross-entropy on each user's true parent and a random earlier user, plus the KL term."""
    places = torch.arange(parents.shape[1], device=parents.device)
    others = (torch.rand_like(kl) * places).long()
    true, false = ((P.child * take(P.parent, chosen)).sum(-1) for chosen in (parents, others))
    return (F.softplus(-true) + F.softplus(false)) / 2 * (parents != places) + _KL_WEIGHT * kl
