"""What a method draws has the probability that it trains on, by enumeration of small trees."""

from collections import Counter
from math import prod

import numpy as np
import pytest
import torch
from scipy.stats import chisquare

import repro.data
from repro.baselines import trees as module
from repro.baselines.attachment import Attachment, log_likelihood
from repro.baselines.dagg import DAGG
from repro.baselines.dava import DAVA
from repro.baselines.dvae import DVAE
from repro.baselines.grapharm import GraphARM
from repro.baselines.graphrnn import GraphRNN
from repro.baselines.graphvae import GraphVAE
from repro.baselines.gvae_mm import statistics

N, DRAWS, LATENTS = 5, 6_000, 300


def ancestors(tree, user):
    return [user, *ancestors(tree, tree[user])] if user else [0]


def rising(values):
    return list(values) == sorted(values)


def z(model, trees):
    return torch.randn(len(trees.sizes), model.settings.latent)


def stepwise(model, trees):
    steps = (model.chances(trees.parents, torch.full_like(trees.sizes, i), trees.sizes) for i in range(1, N))
    return sum(chances.gather(1, trees.parents[:, i, None])[:, 0].log() for i, chances in enumerate(steps, 1))


def one_shot(model, trees):
    return model.log_chances(trees, z(model, trees)).gather(2, trees.parents[:, 1:N, None]).sum((1, 2))


# Each method's log-likelihood for one draw of its latents, and which trees are in its order.
METHODS = {
    GraphRNN: (GraphRNN.log_likelihood, rising),
    DVAE: (
        lambda model, trees: model.log_likelihood(trees, z(model, trees)),
        lambda tree: all(tree[i] in ancestors(tree, i - 1) for i in range(1, N)),
    ),
    DAVA: (
        lambda model, trees: model.log_likelihood(trees)[0],
        lambda tree: rising([len(ancestors(tree, i)) for i in range(N)]),
    ),
    DAGG: (DAGG.log_likelihood, bool),
    GraphARM: (stepwise, bool),
    GraphVAE: (one_shot, bool),
}


def assert_drawn_by(parents, chances):
    counts, expected = Counter(map(tuple, parents.tolist())), np.array(list(chances.values()))
    assert set(counts) <= set(chances)
    assert chisquare([counts[tree] for tree in chances], len(parents) * expected / expected.sum()).pvalue > 0.001


@pytest.mark.parametrize("method", METHODS)
@torch.no_grad()
def test_draws_follow_the_likelihood(method, batch, every_tree):
    (score, in_order), model = METHODS[method], method(("followers",), method.Settings(width=16))
    for parameter in model.parameters():
        parameter.mul_(1.7)  # far enough from uniform for a wrong input to show
    possible = list(filter(in_order, every_tree(N)))
    chances = score(model, batch(possible).repeat(LATENTS)).exp().view(LATENTS, -1).mean(0).double()
    assert chances.sum() == pytest.approx(1, abs=0.02 if hasattr(model.settings, "latent") else 1e-5)
    model.draw(drawn := batch([(0,) * N]).repeat(DRAWS))
    assert_drawn_by(drawn.parents[:, :N], dict(zip(possible, chances.tolist())))


@torch.no_grad()
def test_sampled_steps_estimate_the_likelihood(batch, monkeypatch):
    model, trees = DAGG((), DAGG.Settings(width=8)), batch([(0, 0, 0, 1, 1, 0, 4, 0)], padding=0)
    exact = model.log_likelihood(trees)
    monkeypatch.setattr(module, "_MOST_STEPS", 5)
    assert sum(model.log_likelihood(trees) for _ in range(300)) / 300 == pytest.approx(exact, rel=0.04)


def test_statistics_of_a_hard_tree_are_exact(batch):
    trees = batch([(0, 0, 0, 0, 0, 1)])
    edges = torch.nn.functional.one_hot(trees.parents, 8) * trees.is_child[..., None].float()
    histogram, *walks = statistics(edges, trees.present, torch.tensor([[5, 0]]))
    assert (6 * histogram[0, :6]).tolist() == pytest.approx([4, 0, 1, 0, 1, 0])  # degrees 1, 2 and 4
    A = (edges + edges.mT)[0, :6, :6].numpy()
    for steps, rows in enumerate(walks, 1):
        assert np.allclose(rows[0, :, :6], np.linalg.matrix_power(A / A.sum(1, keepdims=True), steps)[[5, 0]])


def test_attachment_follows_its_rule_and_recovers_its_constant(cascades, every_tree):
    model = Attachment((), Attachment.Settings())
    model.constant.fill_(0.3)
    chances = {
        (-1, *tree[1:]): prod((tree[1:i].count(tree[i]) + 0.3) / (i - 1 + 0.3 * i) for i in range(1, N))
        for tree in every_tree(N)
    }
    assert [log_likelihood(cascades([tree]), 0.3) for tree in chances] == pytest.approx(np.log([*chances.values()]))
    drawn = model.attach(cascades([(0,) * N] * DRAWS).users, int).reshape(-1, N)
    assert_drawn_by(drawn, chances)
    fitted = Attachment((), Attachment.Settings())
    assert not list(fitted.stages(cascades(drawn), None))
    assert fitted.constant == pytest.approx(0.3, abs=0.02)


def test_attachment_on_weibo_matches_an_independent_fit(real_data):
    train, model = repro.data.load("weibo").train.up_to(500), Attachment((), Attachment.Settings())
    model.learn(train, None)
    assert model.constant == pytest.approx(0.149, abs=0.01)
    # That fit used another random split, and scored its held-out users.
    per_user = [log_likelihood(train, constant) / (train.sizes - 1).sum() for constant in (0.149, 1)]
    assert per_user == pytest.approx([-1.49, -1.77], abs=0.08)
