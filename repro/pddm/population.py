"""Synthetic users, for sampling without a file of real ones. Only quantiles and correlations are kept."""

import numpy as np
import torch
from scipy.special import ndtri
from torch import Tensor, nn

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers

_KNOTS = 64
_FEWEST_SOURCES = 100  # the quantiles of fewer would give away their profiles
_LEVELS = (np.arange(_KNOTS) + 0.5) / _KNOTS


class Population(nn.Module):
    """Two Gaussian copulas over the cascade's size and a profile: one for sources, and one for everyone else.

    Where the sources are few, they are drawn like everyone else.
    """

    knots: Tensor  # [2, 1 + features, _KNOTS], quantiles of the logarithms
    correlation: Tensor  # [2, 1 + features, 1 + features]

    def __init__(self, features: tuple[str, ...]) -> None:
        super().__init__()
        self.features, width = features, 1 + len(features)
        self.register_buffer("knots", torch.zeros(2, width, _KNOTS))
        self.register_buffer("correlation", torch.eye(width).repeat(2, 1, 1))

    def fit(self, cascades: Cascades) -> None:
        from scipy.stats import rankdata  # slow to import, and sampling has no use for it

        users = cascades.users
        logs = np.log1p(np.column_stack([users.sizes[users.member], users.profiles]), dtype=float)
        for k, chosen in enumerate([cascades.parents < 0, cascades.parents >= 0]):
            some = logs[chosen][:: 1 + chosen.sum() // 50_000]
            if len(some):
                z = ndtri(rankdata(some, axis=0) / (len(some) + 1))
                covariance = (z - z.mean(0)).T @ (z - z.mean(0)) / len(z) + 1e-3 * np.eye(z.shape[1])
                spread = np.sqrt(covariance.diagonal())
                self.correlation[k] = torch.from_numpy(covariance / np.outer(spread, spread))
                self.knots[k] = torch.from_numpy(np.quantile(some, _LEVELS, axis=0).T)
        if len(cascades) < _FEWEST_SOURCES:
            self.knots[0, 1:], self.correlation[0] = self.knots[1, 1:], self.correlation[1]

    def draw_sizes(self, count: int) -> Integers:
        return np.expm1(np.interp(torch.rand(count), _LEVELS, self.knots[0, 0].cpu())).round().astype(np.int64)

    def draw(self, sizes: Integers) -> Users:
        knots, correlation = self.knots.cpu().double().numpy(), self.correlation.cpu().double()
        users = Users(self.features, sizes, np.empty((sizes.sum(), len(self.features)), np.float32))
        source = np.isin(np.arange(sizes.sum()), users.starts)
        for k, chosen in enumerate([source, ~source]):
            given = torch.from_numpy(ndtri(np.interp(np.log1p(sizes[users.member[chosen]]), knots[k, 0], _LEVELS)))
            z = torch.column_stack([given, torch.randn(len(given), len(self.features))])
            levels = torch.special.ndtr(z @ torch.linalg.cholesky(correlation[k]).T)
            for f in range(len(self.features)):
                users.profiles[chosen, f] = np.expm1(np.interp(levels[:, 1 + f], _LEVELS, knots[k, 1 + f])).round()
        return users
