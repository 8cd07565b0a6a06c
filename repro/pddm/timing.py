"""The speed of training in one masked pass, beside that of training one step at a time."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from repro.data.cascadeset import PROFILE, Cascades, Users
from repro.pddm.batches import Batch
from repro.pddm.layers import present
from repro.pddm.model import PDDM
from repro.pddm.prior import prior_loss
from repro.pddm.settings import Settings
from repro.training import devices
from repro.training.optimiser import Optimiser


def step_by_step(model: PDDM, batch: Batch) -> Iterator[Tensor]:
    """Alg. 1, lines 6 to 12: the loss of each step, from a pass of the denoiser over the users left at that step.

    The weights may change between steps, so each has a pass of theta_1 too.
    """
    n = batch.parents.shape[1]
    for place in range(n - 1, 0, -1):
        users = model.encoder(batch.profiles, batch.sizes)
        P, kl = model.prior(users)
        left = Batch(batch.sizes, batch.profiles, *(field[:, : place + 1] for field in batch[2:]))
        loss = model.denoiser.loss(left, users, P, batch.sizes.new_tensor([place]))[:, 0]
        yield ((loss + prior_loss(P, kl, batch.parents)[:, place]) * present(batch.sizes, n)[:, place]).mean()


def training_speed(users: int = 100, repeats: int = 2) -> dict[str, float]:
    """CPU seconds to train the default networks on every step of one cascade, with the optimiser's share.

    "one_pass" is the default, with its batch, its order's loss and Muon. "step_by_step" is Alg. 1: one cascade, and an
    Adam update at each step. "batched_steps" gives Alg. 1 the default's batch, which shows what the mask alone gains.
    The time does not depend on the trees' shapes, so they are random.
    """
    settings, rng = Settings(batch_steps=users), np.random.default_rng(0)
    count = max(1, settings.batch_users // users)
    profiles = rng.lognormal(3, 2, (count * users, len(PROFILE)))
    parents = np.ceil((1 - rng.random((count, users))) * np.arange(users)).astype(np.int64) - 1
    cascades = Cascades(Users(PROFILE, np.full(count, users), profiles), parents.ravel())

    def seconds(optimiser: str, count: int, losses: Callable[[PDDM, Batch], Iterable[Tensor]], rounds: int) -> float:
        model = PDDM(PROFILE, settings.but(optimiser=optimiser))
        update, batch = Optimiser(next(model.stages(cascades, None))), model.batch(cascades).draw(count)
        update.step(next(iter(losses(model, batch))))  # to warm up
        began = time.process_time()
        for _ in range(rounds):
            for loss in losses(model, batch):
                update.step(loss)
        return (time.process_time() - began) / rounds / count

    with devices.seeded(0, devices.choose("cpu")), torch.enable_grad():
        speed = {
            "one_pass": seconds("muon", count, lambda model, b: [model.loss(b, b.steps(users))], 10 * repeats),
            "step_by_step": seconds("adam", 1, step_by_step, repeats),
            "batched_steps": seconds("adam", count, step_by_step, 1),
        }
    return speed | {"speedup": speed["step_by_step"] / speed["one_pass"]}
