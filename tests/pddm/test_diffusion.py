"""The forward and reverse processes, against the paper's theorems and against each other."""

import pytest
import torch
import torch.nn.functional as F

from repro.pddm import reverse
from repro.pddm.forward import Schedule, absorbed_at, absorbed_edges, edge_density, marginal
from repro.pddm.prior import Factors
from repro.pddm.settings import Settings


def random_parents(n):
    return (torch.rand(n) * torch.arange(n)).long()


def case(n):
    """A tree's matrix, a prior, and the step that absorbs each row."""
    G = F.one_hot(random_parents(n), n).double().tril(-1)
    return G, torch.rand(n, n).double(), absorbed_at(torch.arange(n), n)


def flat(n):
    return Factors(torch.zeros(n, 2), torch.zeros(n, 2))


def test_each_step_absorbs_the_last_user_left():
    G, _, when = case(9)
    for t in range(10):
        Psi = absorbed_edges(G, when, t)
        assert torch.equal(Psi[9 - t :], G[9 - t :]) and not Psi[: 9 - t].any()


def test_theorem_1_the_forward_process_tends_to_the_prior():
    G, P, when = case(30)
    schedule = Schedule(F.pad(torch.full((2_000,), 0.02, dtype=torch.float64), (1, 0)))
    assert torch.equal(marginal(G, P, when, 0, schedule), G)
    for t in (1, 10, 30, 300, 2_000):
        abar = 0.98**t
        assert (marginal(G, P, when, t, schedule) - P).abs().max() <= abar**0.5 * (1 + (1 - abar) ** 0.5)
    assert torch.allclose(marginal(G, P, when, 2_000, schedule), P, atol=1e-8)


@pytest.mark.parametrize(("n", "abar"), [(15, 0.994), (100, 0.812), (500, 0.006), (5_000, 0.007)])
def test_with_n_steps_the_limit_is_far_off(n, abar):
    assert Schedule.linear(n).abar[-1] == pytest.approx(abar, abs=1e-3)


def test_theorem_2_holds_from_15_users():
    sizes = torch.arange(2, 200)
    density = edge_density(sizes - 1, sizes)
    assert density[13] == pytest.approx(float(case(15)[0].mean()))
    assert torch.equal(density <= torch.special.ndtri(torch.tensor(0.525)), sizes >= 15)


@pytest.mark.parametrize("t", [1, 20, 299])
def test_theorem_3_scaled_noise_has_the_variance_of_t_edges(t):
    G, _, when = case(300)
    variance = edge_density(torch.tensor(float(t), dtype=torch.float64), 300)
    assert 1 - absorbed_edges(G, when, t).var(correction=0) / variance == pytest.approx(t / 300**2)
    assert (variance.sqrt() * torch.randn(300, 300)).var() == pytest.approx(float(variance), rel=0.02)


@pytest.mark.parametrize("t", [2, 7, 20])
def test_the_posterior_is_the_product_of_its_two_gaussians(t):
    """Eq. 9 and 12, from the step's and the marginal's means, which have variances 1 / s_t and 1 in units of t / n^2."""
    G, P, when = case(20)
    schedule = Schedule.linear(20)
    G_t, root, before = marginal(G, P, when, t, schedule), schedule.alpha[t].sqrt(), schedule.abar[t - 1]
    s = (t - 1) * before
    expected = (s * (G_t - (1 - root) * P) / root + before.sqrt() * G + (1 - before.sqrt()) * P) / (s + 1)
    assert torch.allclose(reverse.posterior_mean(G_t, P, absorbed_edges(G, when, t), t, schedule), expected)
    assert schedule.variance[t] == pytest.approx(float(t / 400 / (1 + 1 / s)))


@pytest.mark.parametrize("n", [2, 15, 100, 600])
def test_the_closed_form_equals_the_loop(n):
    G, P, when = (one[-40:] for one in case(n))
    schedule = Schedule.linear(n)
    for start in (P, torch.randn_like(P)):
        mean = reverse.closed_form(start, P, G, when, schedule, 0)
        assert torch.allclose(reverse.loop(start, P, G, when, schedule, 0), mean, rtol=0, atol=1e-10)


@pytest.mark.parametrize("n", [3, 100, 600])
def test_the_closed_form_has_the_noise_of_the_loop(n):
    zeros, when = torch.zeros(1, 20_000), torch.ones(1, dtype=torch.long)
    a, b = (chain(zeros, zeros, zeros, when, Schedule.linear(n), 0.5) for chain in (reverse.loop, reverse.closed_form))
    assert a.std() == pytest.approx(float(b.std()), rel=0.03)


@pytest.mark.parametrize(("form", "n"), [("loop", 1), ("loop", 3), ("loop", 270), ("closed", 2), ("closed", 1_000)])
def test_no_noise_and_a_flat_prior_return_the_denoisers_tree(form, n):
    parents = random_parents(n)
    assert torch.equal(reverse.redraw(parents, flat(n), Settings(reverse=form, noise=0, prior_weight=1)), parents)


def test_the_papers_noise_erases_the_denoisers_tree_and_the_default_keeps_it():
    def kept(settings):
        trees = [random_parents(100) for _ in range(20)]
        return torch.cat([reverse.redraw(tree, flat(100), settings) == tree for tree in trees]).float().mean()

    assert kept(Settings(noise=1)) < 0.12 and kept(Settings(start="gaussian", prior_weight=1)) < 0.12
    assert kept(Settings(start="gaussian")) > 0.98  # the start has the weight of the prior that it replaces
    assert kept(Settings()) > 0.99


def test_a_heavy_prior_overrules_the_denoiser_but_not_the_order():
    parents, favourite = random_parents(300), torch.where(torch.arange(300) == 100, 20.0, -20.0)
    redrawn = reverse.redraw(
        parents, Factors(torch.ones(300, 1), favourite[:, None]), Settings(noise=0, prior_weight=100)
    )
    assert torch.equal(redrawn[:101], parents[:101]) and (redrawn[101:] == 100).all()
