"""PDDM learns known families from what it may see, and generates from nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from repro.data.cascadeset import Cascades, Users
from repro.metrics.cascades import shapes


def two_hubs(count, seed):
    """The most followed user is the source. The next reposts it, and is reposted by all who are verified."""
    rng, sizes = np.random.default_rng(seed), np.full(count, 10)
    verified, followers = rng.random((count, 10)) < 0.5, rng.lognormal(3, 0.5, (count, 10)) * [1e4, 100, *[1] * 8]
    parents = np.column_stack([np.tile([-1, 0], (count, 1)), verified[:, 2:]])
    profiles = np.column_stack([verified.ravel(), followers.ravel()])
    return Cascades(Users(("verified", "followers"), sizes, profiles), parents.ravel())


def stars_and_paths(count):
    parents = np.tile([-1, *[0] * 7, *range(-1, 7)], count // 2)
    return Cascades(Users((), np.full(count, 8), np.empty((8 * count, 0))), parents)


@pytest.fixture(scope="module")
def blind(trained):
    """A model that knows no profiles, and so has every reason to use a leak."""
    return trained(stars_and_paths(64), 120)


@pytest.mark.parametrize("changes", [{}, dict(process="ddpm"), dict(loss="squared", pick="best", denoiser="gcn")])
def test_it_recovers_who_follows_whom_from_profiles(trained, changes):
    unseen = two_hubs(100, 1)
    samples = trained(two_hubs(200, 0), 150, **changes).generate(unseen.users)
    assert (samples.parents == unseen.parents).mean() > 0.95


def test_it_recovers_a_mixture_and_not_its_average(blind):
    depth = shapes(blind.generate(stars_and_paths(400).users)).depth
    assert (depth == 1).mean() == pytest.approx(0.5, abs=0.12) and (depth == 7).mean() == pytest.approx(0.5, abs=0.12)


def leak(generate, cascades):
    """The p-value that `generate` treats the users alike with their edges, times and rows true and scrambled.

    A user's id is its true place. The table counts, for each id, the id of the parent that it is given.
    """
    rng, (K, n) = np.random.default_rng(0), (len(cascades), cascades.sizes[0])
    order = cascades.users.order_by(rng.random(K * n))
    others = np.ceil((1 - rng.random((K, n))) * np.arange(n)).astype(np.int64).ravel() - 1
    scrambled = Cascades(cascades.users.reordered(order), others, rng.permutation(cascades.delays))
    true, restored = generate(cascades), generate(scrambled).reordered(order.argsort())
    least = 1.0
    for user in range(n):
        table = np.array([np.bincount(one.parents[user::n] + 1, minlength=n + 1) for one in (true, restored)])
        least = min(least, chi2_contingency(table[:, table.any(0)]).pvalue)
    return min(1, n * least)  # Bonferroni


@pytest.fixture(scope="module")
def timed():
    return replace(stars_and_paths(600), delays=np.tile(np.arange(8.0), 600))


def test_nothing_leaks(blind, timed):
    assert leak(lambda cascades: blind.generate(cascades.users), timed) > 1e-3


@pytest.mark.parametrize("order", ["learned", "chi2"])
def test_nothing_leaks_through_tied_profiles(trained, timed, order):
    tied = replace(timed, users=Users(("verified",), timed.sizes, np.tile([1.0, 1, 1, 0, 0, 1, 0, 0], 600)[:, None]))
    model = trained(tied, 20, order=order)
    assert leak(lambda cascades: model.generate(cascades.users), tied) > 1e-3


def test_the_leak_test_catches_leaks(blind, trained, timed):
    by_rows = trained(timed, 1, order="chi2")

    def skips_the_shuffle(cascades):
        return Cascades(cascades.users, by_rows.attach(cascades.users, int))

    def reads_the_times(cascades):
        order = cascades.users.order_by(cascades.delays)
        return skips_the_shuffle(cascades.reordered(order)).reordered(order.argsort())

    def copies_some_trees(cascades):
        copied = cascades.users.member % 5 == 0
        return Cascades(cascades.users, np.where(copied, cascades.parents, blind.generate(cascades.users).parents))

    for leaky in (skips_the_shuffle, reads_the_times, copies_some_trees):
        assert leak(leaky, timed) < 1e-9
