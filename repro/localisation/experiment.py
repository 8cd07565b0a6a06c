"""One cell of PDDM's Table 4: train a locator on real and extra cascades, and try it on held-out real ones."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch_geometric.utils import degree

from repro.data.cascadeset import Cascades, join
from repro.errors import require_known, require_whole
from repro.localisation.gcnsi import GCNSI
from repro.localisation.observations import SETTINGS, View, observe, usable, view
from repro.localisation.tgasi import TGASI
from repro.localisation.times import with_borrowed_times
from repro.training.budget import Budget
from repro.training.devices import MAX_SEED, seeded
from repro.training.loop import Trainer
from repro.training.stage import Objective, Stage

NETWORKS: dict[str, type[GCNSI | TGASI]] = {"GCNSI": GCNSI, "TGASI": TGASI}
LOCATORS = ("highest degree", *NETWORKS)
STEPS = 200
_BATCH_CASCADES, _BATCH_USERS = 48, 2000  # a batch has as many cascades as stay within both, on average
_LEARNING_RATE, _WEIGHT_DECAY = 0.15, 0.01

Locator = Callable[[View], Tensor]  # a score for each candidate


def hits(
    locator: str,
    setting: str,
    train: Cascades,
    extra: Cascades | None,
    test: Cascades,
    steps: int = STEPS,
    seed: int = 0,
) -> NDArray[np.bool_]:
    """Whether the locator's first choice is the source, for each cascade of `usable(test)`. The mean is its accuracy.

    Each step draws the same number of cascades from `train` and `extra` together, whatever `extra` is. Extra cascades
    without delays borrow those of `train`. The seed sets the weights, the batches and the breaking of ties, but not
    what is observed, so the hits of two calls on one `test` are paired.
    """
    require_known("locator", locator, LOCATORS)
    require_known("setting", setting, SETTINGS)
    budget, seed = Budget(steps=steps), require_whole("seed", seed, 0, MAX_SEED)
    held_out = _observed(test, setting, draw=0)
    with seeded(seed, torch.device("cpu")):
        if locator not in NETWORKS:
            return _found(highest_degree, held_out)
        examples = _observed(train, setting, draw=1)
        batch = int(np.clip(_BATCH_USERS / examples.sizes.mean(), 1, _BATCH_CASCADES))
        if extra is not None:
            examples = join(examples, _observed(extra, setting, draw=2, real=train))
        network = NETWORKS[locator]()
        Trainer(network, budget).fit([_stage(network, examples, batch)], seed)
        return _found(network.eval(), held_out)


def highest_degree(view: View) -> Tensor:
    return degree(view.edges[0], len(view.infected))[view.candidates]


@lru_cache(maxsize=8)  # a table asks for the same sets again and again
def _observed(cascades: Cascades, setting: str, draw: int, real: Cascades | None = None) -> Cascades:
    rng, cascades = np.random.default_rng(draw), usable(cascades)
    if real is not None and cascades.delays is None:
        cascades = with_borrowed_times(cascades, usable(real), rng)
    return observe(cascades, SETTINGS[setting], rng)


def _stage(network: GCNSI | TGASI, examples: Cascades, batch: int) -> Stage:
    def loss() -> Tensor:
        drawn = examples.select(torch.randint(len(examples), (batch,)).numpy())
        seen = view(drawn)
        return network.loss(seen, torch.from_numpy(drawn.parents < 0)[seen.candidates].float())

    matrices = [p for p in network.parameters() if p.ndim == 2 and min(p.shape) >= 16]
    # A share, though it is the whole, keeps the loop from logging each of a table's hundred short fits.
    return Stage("locator", network, Objective([loss], [1.0]), _LEARNING_RATE, _WEIGHT_DECAY, matrices, share=1.0)


@torch.no_grad()
def _found(locator: Locator, observed: Cascades) -> NDArray[np.bool_]:
    seen = view(observed)
    scores = torch.full((len(observed.parents),), -torch.inf).masked_scatter(seen.candidates, locator(seen))
    order = np.lexsort((torch.rand(len(scores)).numpy(), -scores.numpy(), observed.users.member))
    return observed.parents[order[observed.users.starts]] < 0
