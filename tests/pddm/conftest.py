import numpy as np
import pytest
import torch

from repro.data.cascadeset import Cascades, Users
from repro.pddm.model import PDDM
from repro.pddm.settings import Settings
from repro.training.loop import Budget, Trainer


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def random_trees():
    """Cascades of the given sizes in which each user follows any earlier one, whatever the profiles."""

    def make(sizes, features=("tweets", "followers"), seed=0):
        rng, sizes = np.random.default_rng(seed), np.array(sizes, np.int64)
        parents = np.array([rng.integers(t) if t else -1 for n in sizes for t in range(n)], np.int64)
        profiles = rng.lognormal(4, 2, (len(parents), len(features))).astype(np.float32)
        return Cascades(Users(features, sizes, profiles), parents, labels=np.resize(["rumor", "non-rumor"], len(sizes)))

    return make


@pytest.fixture(scope="session")
def trained():
    """A small model after so many steps."""

    def make(train, steps, val=None, **changes):
        torch.manual_seed(0)
        model = PDDM(train.users.features, Settings(width=16, batch_users=256).but(**changes))
        Trainer(model, Budget(steps=steps)).fit(model.stages(train, val), 0)
        return model

    return make
