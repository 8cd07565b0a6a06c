"""PDDM's parts put together: training (Alg. 1) and generation (Alg. 2)."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from repro.data.cascadeset import Cascades, Users
from repro.data.graphset import Integers
from repro.errors import ReproError
from repro.pddm import ddpm, reverse
from repro.pddm import settings as dials
from repro.pddm.base import CascadeModel
from repro.pddm.batches import Batch, buckets, padded_rows
from repro.pddm.denoiser import Denoiser
from repro.pddm.layers import present, take
from repro.pddm.order import ChiSquaredOrder, LearnedOrder
from repro.pddm.prior import Encoder, Factors, Prior, prior_loss
from repro.training.stage import Objective, Stage

_LEAST_STEPS = 200  # what the networks need, however few the cascades
_USERS_AT_ONCE = 2**16  # in generation
_PAIRS_AT_ONCE = 2**20  # the same, for plain DDPM


class PDDM(CascadeModel):
    Settings = dials.Settings
    PRESETS = dials.PRESETS

    def __init__(self, features: tuple[str, ...], settings: dials.Settings) -> None:
        super().__init__(features, settings)
        self.encoder, self.prior = Encoder(len(features), settings), Prior(settings)
        self.order = LearnedOrder(settings.width) if settings.order == "learned" else ChiSquaredOrder(len(features))
        self.denoiser = Denoiser(settings) if settings.process == "absorbing" else ddpm.DDPM(settings)

    def learn(self, train: Cascades, val: Cascades | None) -> Iterator[Stage]:
        settings = self.settings
        self.order.fit(train)
        square = [p for p in self.parameters() if p.shape == (settings.width, settings.width)]
        yield Stage(
            "denoiser",
            self,
            self.objective(train),
            settings.learning_rate,
            settings.weight_decay,
            matrices=square if settings.optimiser == "muon" else (),
            validation=self.objective(val) if val else None,
            most_steps=max(_LEAST_STEPS, settings.epochs * len(train.parents) // settings.batch_users),
        )

    def objective(self, cascades: Cascades) -> Objective:
        self._require_fit(cascades.sizes)

        def loss(bucket: Batch) -> Tensor:
            batch = bucket.draw(max(1, self.settings.batch_users // bucket.parents.shape[1]))
            return self.loss(batch, batch.steps(self.settings.batch_steps))

        groups = [cascades.select(chosen) for chosen in buckets(cascades.sizes, 1.25)]
        # Between counting each cascade once, as the scores do, and each user once, as the likelihood does.
        weights = [float(np.sqrt(group.sizes).sum()) for group in groups]
        return Objective([partial(loss, self.batch(group)) for group in groups], weights)

    def batch(self, cascades: Cascades) -> Batch:
        arranged = self.order.arrange(cascades)
        return Batch.of(arranged, self.scaled(arranged.users))

    def loss(self, batch: Batch, places: Tensor) -> Tensor:
        """The loss per user: of the order, of the prior, and of the denoiser at `places` [S]."""
        users = self.encoder(batch.profiles, batch.sizes)
        P, kl = self.prior(users)
        real = present(batch.sizes, users.shape[1])
        static = self.order.loss(users, batch.sizes) + prior_loss(P, kl, batch.parents)
        return _mean(static, real) + _mean(self.denoiser.loss(batch, users, P, places), real[:, places])

    def attach(self, users: Users, advance: Callable[[int], object]) -> Integers:
        self._require_fit(users.sizes)
        parents = np.empty(len(users.profiles), np.int64)
        dense = self.settings.process == "ddpm"  # otherwise a step costs about the same for many cascades as for one
        for group in buckets(users.sizes, 1.6 if dense else 4):
            n = users.sizes[group].max()
            count = max(1, _PAIRS_AT_ONCE // n**2 if dense else _USERS_AT_ONCE // n)
            for chosen in np.split(group, range(count, len(group), count)):
                parents[users.rows(chosen)] = self._attach(users.select(chosen))
                advance(len(chosen))
        return parents

    def _attach(self, users: Users) -> Integers:
        """Alg. 2 for cascades of like size."""
        rows, sizes = padded_rows(users), torch.as_tensor(users.sizes, device=self.device)
        vectors = self.encoder(self.scaled(users)[torch.from_numpy(rows)], sizes)
        order = self.order.draw(torch.as_tensor(users.profiles[rows], device=self.device), vectors, sizes)
        vectors = take(vectors, order)
        P, _ = self.prior(vectors)
        trees = self.denoiser.draw(vectors, P, sizes)
        if self.settings.process == "absorbing" and self.settings.reverse != "none":
            for k, n in enumerate(users.sizes.tolist()):
                trees[k, :n] = reverse.redraw(trees[k, :n], Factors(P.child[k], P.parent[k]), self.settings)
        parents = order.gather(1, trees)
        parents[:, 0] = -1
        return parents.gather(1, order.argsort(1))[present(sizes, rows.shape[1])].cpu().numpy()

    def _require_fit(self, sizes: Integers) -> None:
        if self.settings.process == "ddpm" and (largest := sizes.max(initial=0)) > ddpm.MOST_USERS:
            raise ReproError(f"The process 'ddpm' takes cascades of up to {ddpm.MOST_USERS:,} users, not {largest:,}.")


def _mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
