import logging

import networkx as nx
import numpy as np
import pytest
import torch

from repro.baselines.attachment import Attachment
from repro.baselines.dagg import DAGG
from repro.baselines.dava import DAVA
from repro.baselines.dvae import DVAE
from repro.baselines.grapharm import GraphARM
from repro.baselines.graphrnn import GraphRNN
from repro.baselines.graphvae import GraphVAE
from repro.baselines.gvae_mm import GVAEMM
from repro.baselines.star import Star
from repro.errors import ReproError
from repro.training.loop import Budget, Trainer

LEARNED = [DAVA, GraphARM, DAGG, GVAEMM, DVAE, GraphVAE, GraphRNN]
MIXED = [(-1,), (-1, 0), (1, -1, 1), (-1, 0, 0, 1, 0), (-1, 0, 1, 2, 2, 0, 0, 5, 0), (-1, *[0] * 9, 3)]


def trained(method, train, val=None, steps=2, **settings):
    if method in LEARNED:
        settings = dict(width=16, batch_users=32) | settings
    model = method(train.users.features, method.Settings(**settings))
    return model, Trainer(model, Budget(steps=steps)).fit(model.stages(train, val), 0)


def graphs(samples):
    for tree in samples.trees():
        graph = nx.empty_graph(len(tree), nx.DiGraph)
        graph.add_edges_from((parent, child) for child, parent in enumerate(tree.tolist()) if parent != -1)
        yield graph


@pytest.mark.parametrize("features", [(), ("tweets", "followers")])
@pytest.mark.parametrize("method", [*LEARNED, Star, Attachment])
def test_samples_are_trees_on_the_given_users_and_survive_a_reload(method, features, cascades):
    train, users = cascades(MIXED, features), cascades([*MIXED, [0] * 17, [0] * 20, [0]], features).users
    model, history = trained(method, train, train if features else None)
    assert all(np.isfinite(point["validation"]) if features else "validation" not in point for point in history.curves)
    for parameter in model.parameters():
        parameter.copy_(parameter.half())
    fresh, finished = method(features, model.settings), []
    fresh.load_state_dict(model.state_dict())
    torch.manual_seed(1)
    samples = model.generate(users, finished.append)
    torch.manual_seed(1)
    assert np.array_equal(fresh.generate(users).parents, samples.parents)
    assert np.array_equal(samples.users.profiles, users.profiles) and sum(finished) == len(users)
    assert [len(graph) for graph in graphs(samples) if nx.is_arborescence(graph)] == users.sizes.tolist()


def test_a_star_is_a_star(cascades):
    samples = Star((), Star.Settings()).generate(cascades(MIXED).users)
    assert [max(dict(graph.out_degree).values()) for graph in graphs(samples)] == [len(tree) - 1 for tree in MIXED]


def test_dava_starts_from_the_user_with_most_followers(cascades):
    users = cascades(MIXED, ("tweets", "followers")).users
    samples = DAVA(users.features, DAVA.Settings()).generate(users)
    assert np.array_equal(
        users.profiles[samples.parents < 0, 1], np.maximum.reduceat(users.profiles[:, 1], users.starts)
    )


@pytest.mark.parametrize("method", [GraphVAE, GVAEMM])
def test_a_size_cap_is_logged_in_training_and_refused_in_generation(method, cascades, caplog):
    with caplog.at_level(logging.INFO, "repro"):
        model, _ = trained(method, cascades(MIXED), cascades(MIXED[-1:]), most_users=5)
    assert "leaves out 2 of 6 cascades" in caplog.text
    assert len(model.generate(cascades(MIXED[:4]).users)) == 4
    with pytest.raises(ReproError, match="at most 5 users, not 11"):
        model.generate(cascades(MIXED).users)
    with pytest.raises(ReproError, match="nothing to learn"):
        trained(method, cascades(MIXED[-2:]), most_users=5)
