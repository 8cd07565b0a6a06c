from collections import Counter

import pytest

from repro.baselines.dagg import DAGG
from repro.baselines.dava import DAVA
from repro.baselines.dvae import DVAE
from repro.baselines.grapharm import GraphARM
from repro.baselines.graphrnn import GraphRNN
from repro.baselines.graphvae import GraphVAE
from repro.baselines.gvae_mm import GVAEMM
from repro.training.loop import Budget, Trainer

STAR, PATH = (-1, 0, 0, 0, 0, 0, 0, 0), (-1, 0, 1, 2, 3, 4, 5, 6)


def shares(model, users):
    """Of stars and of paths. Only they have a source with seven children, or no parent with two."""
    found = Counter()
    for tree in model.generate(users).trees():
        children = Counter(tree.tolist())
        found["star"] += children[tree.argmin()] == 7
        found["path"] += max(children.values()) == 1
    return found["star"] / len(users), found["path"] / len(users)


@pytest.mark.parametrize("method", [DAVA, GraphARM, DAGG, GVAEMM, DVAE, GraphVAE, GraphRNN])
def test_an_even_mixture_of_stars_and_paths_is_recovered(method, cascades):
    train = cascades([STAR, PATH] * 200)
    model = method((), method.Settings(width=16, batch_users=256, learning_rate=0.04))
    assert sum(shares(model, train.users)) < 0.25
    Trainer(model, Budget(steps=250)).fit(model.stages(train, None), 0)
    stars, paths = shares(model, train.users)
    assert min(stars, paths) > 0.3 and stars + paths > 0.8
