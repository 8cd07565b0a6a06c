from dataclasses import replace

import numpy as np
import pytest
import torch

from repro.data.cascadeset import Cascades, Users
from repro.errors import ReproError
from repro.localisation import experiment
from repro.localisation.experiment import NETWORKS, hits
from repro.localisation.gcnsi import GCNSI
from repro.localisation.observations import SETTINGS, observe, view
from repro.localisation.simulators import simulate
from repro.localisation.tgasi import TGASI


def copies(parents, count):
    n = len(parents)
    users = Users((), np.full(count, n), np.empty((count * n, 0)))
    return Cascades(users, np.tile(parents, count), np.tile(np.arange(n, dtype=float), count))


# A hub with a tail of two users, which spreads from the hub in one set and from the tip of the tail in the other.
FROM_HUB = copies([-1, 0, 1] + [0] * 12, 20)
FROM_TAIL = copies([-1, 0, 1] + [2] * 12, 20)


@pytest.fixture(scope="module")
def observed():
    return observe(simulate("SI", [40, 25, 60], seed=0), SETTINGS["paper"], np.random.default_rng(0))


def test_gcnsi_features_solve_the_label_propagation(observed):
    seen = view(observed)
    A = np.zeros((125, 125))
    A[*seen.edges] = 1
    L = 0.5 * np.linalg.inv(np.eye(125) - 0.5 * A / np.sqrt(np.outer(A.sum(0), A.sum(0))))
    Y = np.where(observed.delays == 0, 1, -1)
    expected = np.stack([Y, L @ Y, L @ np.maximum(Y, 0), L @ np.minimum(Y, 0)], 1)
    np.testing.assert_allclose(GCNSI().features(seen), expected, atol=3e-3)


def test_tgasi_predicts_infection_by_independent_tries_of_the_newly_infected(observed):
    seen = view(observed)
    logits = torch.randn(seen.edges.shape[1], generator=torch.Generator().manual_seed(0))
    escape = np.ones((125, 4))
    for (u, v), W in zip(seen.edges.T.tolist(), logits.sigmoid().tolist(), strict=True):
        if observed.delays[u] < 4:
            escape[v, int(observed.delays[u])] *= 1 - W
    np.testing.assert_allclose(TGASI().next_infections(seen, logits), 1 - escape, atol=1e-6)


@pytest.mark.parametrize("name", NETWORKS)
@torch.no_grad()
def test_scores_depend_on_neither_the_rows_nor_the_rest_of_the_batch(name, observed):
    network = NETWORKS[name]().eval()

    def scores(cascades):
        seen = view(cascades)
        return torch.zeros(len(cascades.parents)).masked_scatter(seen.candidates, network(seen))

    order = observed.users.order_by(np.random.default_rng(1).random(125))
    torch.testing.assert_close(scores(observed.reordered(order)), scores(observed)[order])
    torch.testing.assert_close(scores(observed.select([1])), scores(observed)[40:65])


def test_highest_degree_takes_the_infected_hub_and_breaks_ties_at_random():
    assert hits("highest degree", "paper", FROM_HUB, None, FROM_HUB).all()
    assert not hits("highest degree", "paper", FROM_HUB, None, FROM_TAIL).any()
    late_hub = copies([-1, 0, 0, 1] + [3] * 11, 600)  # the source ties with user 1
    one, other = (hits("highest degree", "paper", late_hub, None, late_hub, seed=seed) for seed in (0, 1))
    assert one.mean() == pytest.approx(0.5, abs=0.07) and (one == other).mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_from_real_and_from_extra_cascades(name):
    assert not hits(name, "paper", FROM_HUB, None, FROM_TAIL, steps=30).any()
    assert hits(name, "paper", FROM_HUB.select([0]), FROM_TAIL, FROM_TAIL, steps=30).all()


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_cannot_beat_chance_between_two_users_who_look_alike(name):
    """The source and its first child have seven leaves each, which come in a random order."""
    twins = copies([-1, 0] + [0, 1] * 7, 1)
    twins = replace(twins, delays=np.array([0.0, 0.0] + [1.0] * 14)).select([0] * 500)
    assert hits(name, "paper", twins, None, twins, steps=30).mean() == pytest.approx(0.5, abs=0.08)


def test_groups_get_equal_batches_and_a_seed_repeats(monkeypatch):
    real, generated = simulate("IC", [90] * 30, 0), replace(simulate("SI", [20] * 30, 1), delays=None)
    batches = []
    monkeypatch.setattr(experiment, "view", lambda cascades: batches.append(len(cascades)) or view(cascades))
    hits("GCNSI", "paper", real, None, real, steps=3)
    first = hits("GCNSI", "paper", real, generated, real, steps=3, seed=4)
    assert batches == [22, 22, 22, 30] * 2
    assert (first == hits("GCNSI", "paper", real, generated, real, steps=3, seed=4)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(locator="LPSI"), "Choose from: highest degree, GCNSI, TGASI"),
        (dict(setting="easy"), "Choose from: paper, hard"),
        (dict(steps=0), "steps"),
        (dict(seed=-1), "seed"),
        (dict(train=replace(FROM_HUB, delays=None)), "needs the delays"),
        (dict(test=replace(FROM_HUB, delays=None)), "needs the delays"),
        (dict(extra=copies([-1, 0], 3)), "at least 15 users"),
    ],
)
def test_bad_requests_are_refused(change, message):
    with pytest.raises(ReproError, match=message):
        hits(**dict(locator="GCNSI", setting="hard", train=FROM_HUB, extra=None, test=FROM_HUB) | change)
