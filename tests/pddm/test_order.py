from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch
from sklearn.feature_selection import chi2
from sklearn.preprocessing import minmax_scale

from repro.pddm.order import ChiSquaredOrder, LearnedOrder, chi_squared


@pytest.mark.parametrize("classes", [2, 4])
def test_chi_squared_equals_scikit_learns(classes):
    rng = np.random.default_rng(0)
    profiles, labels = rng.lognormal(size=(200, 5)), rng.integers(classes, size=200)
    assert chi_squared(profiles, labels) == pytest.approx(chi2(minmax_scale(profiles), labels)[0])
    assert chi_squared(np.ones((200, 1)), labels) == [0]


def test_users_are_compared_by_the_most_telling_feature_then_by_the_next(random_trees):
    cascades = random_trees([30] * 20)
    users, rng = cascades.users, np.random.default_rng(0)
    users.profiles[:, 0] = rng.random(600)
    users.profiles[:, 1] = rng.random(600) < np.where(cascades.labels == "rumor", 0.8, 0.2)[users.member]
    order = ChiSquaredOrder(2)
    order.fit(cascades)
    profiles = torch.from_numpy(users.profiles).view(20, 30, 2)
    drawn = order.draw(profiles, profiles, torch.tensor(users.sizes))
    arranged = order.arrange(cascades).users.profiles.reshape(20, 30, 2)
    for own, places, seen in zip(profiles, drawn, arranged, strict=True):
        assert own[places].tolist() == seen.tolist() == sorted(own.tolist(), key=lambda row: row[::-1], reverse=True)


@pytest.mark.parametrize("labels", [None, np.array(["rumor"] * 20)])
def test_without_two_labels_the_classes_are_sources_and_others(random_trees, labels):
    cascades = replace(random_trees([30] * 20), labels=labels)
    cascades.users.profiles[cascades.users.starts, 1] = 1e7
    order = ChiSquaredOrder(2)
    order.fit(cascades)
    assert (order.arrange(cascades).parents[cascades.users.starts] == -1).all()


@pytest.mark.parametrize("order", [LearnedOrder(4), ChiSquaredOrder(0)])
def test_an_order_taken_from_the_rows_allows_every_edge(random_trees, order):
    backwards = random_trees([12], ()).reordered(np.arange(12)[::-1])
    assert (order.arrange(backwards).parents < np.arange(12)).all()


def test_ties_are_not_broken_by_the_rows(random_trees):
    cascades = random_trees([4] * 400)
    cascades.users.profiles[:] = 1
    first = ChiSquaredOrder(2).arrange(cascades).parents[cascades.users.starts]
    assert (first == -1).mean() == pytest.approx(1 / 4, abs=0.07)


@torch.no_grad()
def test_the_learned_order_samples_the_law_that_it_is_trained_on():
    order, users = LearnedOrder(8), 6 * torch.randn(5, 8)  # four users, and padding
    orders = [(*one, 4) for one in permutations(range(4))]
    law = (-order.loss(users[torch.tensor(orders)], torch.full((24,), 4))[:, :4].sum(1)).exp()
    assert law.sum() == pytest.approx(1, abs=1e-5) and law.max() > 3 * law.min()
    many = users.expand(20_000, 5, 8)
    counts = Counter(map(tuple, order.draw(many, many, torch.full((20_000,), 4)).tolist()))
    assert [counts[one] / 20_000 for one in orders] == pytest.approx(law.tolist(), abs=0.008)
