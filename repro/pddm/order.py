"""The order of influence. A user's parent must come before it, and the first user is the source."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from repro.data.cascadeset import Cascades
from repro.pddm.layers import NEVER, mlp, present, take


def chi_squared(profiles: NDArray[np.floating], classes: NDArray) -> NDArray[np.floating]:
    """Eq. 1, reconstructed: chi2_k = sum_y (O_yk - E_yk)^2 / E_yk, for min-max scaled `profiles` [N, features].

    O_yk is the sum of feature k over the users of class y, and E_yk is that class's share of the sum over all users.
    """
    scaled = (profiles - profiles.min(0)).astype(float) / np.ptp(profiles, axis=0).clip(min=1e-12)
    members = classes == np.unique(classes)[:, None]
    observed, expected = members @ scaled, np.outer(members.mean(1), scaled.sum(0))
    return ((observed - expected) ** 2 / expected.clip(min=1e-12)).sum(0)


class ChiSquaredOrder(nn.Module):
    """The paper's: users compared feature by feature, from the one that best tells rumours from the rest.

    Without two kinds of label, the classes are the sources and everyone else. Without profiles, users cannot be told
    apart, so training keeps their time order.
    """

    scores: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("scores", torch.zeros(features))

    def fit(self, train: Cascades) -> None:
        classes: NDArray = train.parents < 0
        if train.labels is not None and len(set(train.labels)) > 1:
            classes = np.unique(train.labels, return_inverse=True)[1][train.users.member]
        self.scores.copy_(torch.from_numpy(chi_squared(train.users.profiles, classes)))

    def arrange(self, cascades: Cascades) -> Cascades:
        """The cascades as training sees them. Ties are broken at random, since the rows are in time order."""
        users = cascades.users
        if not users.features:
            return cascades.parents_first()
        ties = np.random.default_rng(0).random(len(users.profiles))
        keys = -users.profiles[:, self.scores.argsort(stable=True).tolist()].T
        return cascades.reordered(np.lexsort((ties, *keys, users.member)))

    def draw(self, profiles: Tensor, users: Tensor, sizes: Tensor) -> Tensor:
        """[B, n]: the user at each place, padding last. Ties keep their rows, which the caller has shuffled."""
        real = present(sizes, users.shape[1]).cpu().numpy()
        keys = -profiles[..., self.scores.argsort(stable=True)].permute(2, 0, 1).cpu().numpy()
        return torch.as_tensor(np.lexsort((*keys, ~real)), device=users.device)

    def loss(self, users: Tensor, sizes: Tensor) -> Tensor:
        return users.new_zeros(users.shape[:2])


class LearnedOrder(nn.Module):
    """A law of the time order given the profiles: a softmax for the source, then Plackett-Luce for the rest.

    Training sees the true order, which allows every true edge. Generation samples one, and does not sort by the scores,
    so that the denoiser meets the same kind of order in both.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.source = mlp(width, width // 2 + 1, 1)
        self.given = nn.Linear(width, width, bias=False)
        self.haste = mlp(width, width // 2 + 1, 1)

    def fit(self, train: Cascades) -> None:
        """Nothing: it is trained with the other networks."""

    def arrange(self, cascades: Cascades) -> Cascades:
        return cascades.parents_first()

    def draw(self, profiles: Tensor, users: Tensor, sizes: Tensor) -> Tensor:
        """[B, n]: the user at each place, padding last. Sorting scores plus Gumbel noise samples Plackett-Luce."""
        real = present(sizes, users.shape[1])

        def perturbed(scores: Tensor) -> Tensor:
            return (scores - torch.empty_like(scores).exponential_().log()).where(real, -torch.inf)

        source = perturbed(self.source(users)[..., 0]).argmax(1, keepdim=True)
        keys = perturbed(self._haste(users, take(users, source)))
        return keys.scatter(1, source, torch.inf).argsort(1, descending=True)

    def loss(self, users: Tensor, sizes: Tensor) -> Tensor:
        """[B, n]: -log p(the user at this place | the users before it), for users in their true order."""
        real = present(sizes, users.shape[1])
        source = self.source(users)[..., 0].where(real, NEVER).log_softmax(1)[:, :1]
        haste = self._haste(users, users[:, :1]).where(real, NEVER)[:, 1:]
        return -torch.cat([source, haste - haste.flip(1).logcumsumexp(1).flip(1)], 1)

    def _haste(self, users: Tensor, source: Tensor) -> Tensor:
        return self.haste(users + self.given(source))[..., 0]
