import itertools

import numpy as np
import pytest
import torch

from repro.graphrcg import noise
from repro.graphrcg.representation import ddim_step


def transition(alpha, p):
    """Q of Eq. 6."""
    return alpha * np.eye(len(p)) + (1 - alpha) * np.outer(np.ones(len(p)), p)


def tensors(p):
    return torch.tensor(p, dtype=torch.float32)[:, None, None], lambda z: torch.tensor([[z]])


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_posterior_equals_enumeration_of_three_step_paths(classes):
    rng = np.random.default_rng(classes)
    p, alphas = rng.dirichlet(np.ones(classes)), rng.uniform(0.3, 0.95, 3)
    Q = [transition(alpha, p) for alpha in alphas]
    marginal, entry = tensors(p)
    levels = torch.tensor(np.cumprod(alphas), dtype=torch.float32)
    for z0, z3 in itertools.product(range(classes), repeat=2):
        paths = np.zeros((classes, classes))
        for z1, z2 in itertools.product(range(classes), repeat=2):
            paths[z1, z2] = Q[0][z0, z1] * Q[1][z1, z2] * Q[2][z2, z3]
        assert noise.forward(entry(z0), levels[2], marginal)[z3].item() == pytest.approx(paths.sum(), abs=1e-6)
        assert noise.likelihood(entry(z3), levels[2], marginal)[z0].item() == pytest.approx(paths.sum(), abs=1e-6)
        for level, expected in ((levels[1], paths.sum(0)), (levels[0], paths.sum(1))):
            found = noise.posterior(entry(z3), entry(z0), levels[2], level, marginal).flatten()
            np.testing.assert_allclose(found, expected / paths.sum(), atol=1e-6)


@pytest.mark.parametrize("eta", [0, 0.4, 1])
def test_a_step_with_the_exact_denoiser_lands_on_the_next_marginal(eta):
    torch.manual_seed(0)
    data, p = torch.tensor([0.6, 0.0, 0.4])[:, None, None], torch.tensor([0.1, 0.7, 0.2])[:, None, None]
    now, after = torch.tensor(0.3), torch.tensor(0.8)
    zt = noise.draw(noise.forward(noise.draw(data.expand(-1, 1, 100_000)), now, p))
    zs = noise.draw(noise.reverse(zt, (noise.likelihood(zt, now, p) * data).log().softmax(0), now, after, p, eta))
    torch.testing.assert_close(zs.flatten().bincount() / 1e5, torch.lerp(p, data, after).flatten(), atol=0.006, rtol=0)


def test_draw_never_picks_a_class_without_weight():
    torch.manual_seed(0)
    drawn = noise.draw(torch.tensor([0.0, 3.0, 0.0, 1.0, 0.0])[:, None, None].expand(-1, 1, 50_000))
    assert set(drawn.unique().tolist()) == {1, 3}
    assert (drawn == 1).float().mean() == pytest.approx(0.75, abs=0.01)


def test_ddim_keeps_the_noise_of_equation_1():
    h0, epsilon = torch.randn(2, 5, 3)

    def at(level):
        return level**0.5 * h0 + (1 - level) ** 0.5 * epsilon

    torch.testing.assert_close(ddim_step(at(0.2), h0, torch.tensor(0.2), torch.tensor(0.9)), at(0.9))
