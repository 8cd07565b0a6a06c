"""The one masked pass, against slower ways to the same numbers."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from repro.pddm import growth
from repro.pddm.batches import Batch
from repro.pddm.layers import NEVER, present
from repro.pddm.model import PDDM
from repro.pddm.prior import Prior, prior_loss
from repro.pddm.settings import PRESETS, Settings
from repro.pddm.timing import step_by_step, training_speed

VARIANTS = [{}, dict(denoiser="gcn", layers=3, step_embedding=False), PRESETS["paper"]]


def sharp(cascades, **changes):
    """An untrained model whose weights are large enough for every input to matter, and the cascades as its batch."""
    model = PDDM(cascades.users.features, Settings(width=16).but(**changes)).requires_grad_(False)
    next(model.stages(cascades, None))
    for parameter in model.denoiser.parameters():
        parameter *= 2
    return model, model.batch(cascades)


def test_growth_counts_what_its_names_say():
    tree = growth.Growth(1, 7)
    for parent in [0, 0, 1, 0, 1, 4, 1]:
        tree.add(np.array([parent]))
    record = tree.records[0].T
    assert record[growth.DEPTH].tolist() == [0, 1, 2, 1, 2, 3, 2]
    assert record[growth.CHILDREN].tolist() == [2, 3, 0, 0, 1, 0, 0]
    assert record[growth.RANK].tolist() == [0, 0, 0, 1, 1, 0, 2]
    assert record[growth.HEAT][0, 1] == pytest.approx(1 + (7 / 8) ** 2 + (7 / 8) ** 4)
    assert tree.idle().tolist() == [[4, 1, 5, 4, 2, 2, 1]] and tree.line(3).tolist() == [[6, 1, 0, 0]]
    assert tree.peaks.tolist() == [[3, 3]] and tree.trends[0, -1, 0] == pytest.approx(2 / 6)


@pytest.mark.parametrize("changes", VARIANTS)
def test_one_masked_pass_equals_the_steps_one_by_one(random_trees, changes):
    model, batch = sharp(random_trees([17, 9, 2, 17]), **changes)
    torch.manual_seed(1)
    users, places = model.encoder(batch.profiles, batch.sizes), torch.arange(16, 0, -1)
    P, kl = model.prior(users)
    losses = model.denoiser.loss(batch, users, P, places) + prior_loss(P, kl, batch.parents)[:, places]
    steps = step_by_step(model, batch)
    for expected in (losses * present(batch.sizes, 17)[:, places]).mean(0):
        torch.manual_seed(1)  # the same draw of the prior
        assert next(steps) == pytest.approx(float(expected), rel=1e-4)


@pytest.mark.parametrize("changes", VARIANTS)
def test_generation_scores_each_step_as_training_does(random_trees, changes):
    model, batch = sharp(random_trees([20, 20, 20]), **changes)
    users, seen = model.encoder(batch.profiles, batch.sizes), []
    P, _ = model.prior(users)

    def pick(logits):
        seen.append(logits[:, 0])
        return torch.randint(len(seen), (3,))

    model.denoiser.pick = pick
    parents = model.denoiser.draw(users, P, batch.sizes)
    batch = Batch(batch.sizes, batch.profiles, *map(torch.from_numpy, growth.replay(parents.numpy())))
    places = torch.arange(1, 20)
    logits, losses = model.denoiser(batch, users, P, places), model.denoiser.loss(batch, users, P, places)
    for t, scores in enumerate(seen, 1):
        assert ((logits[:, t - 1] > NEVER).sum(1) == t).all()
        if model.settings.loss == "squared":
            expected = ((F.one_hot(parents[:, t], t) - scores.sigmoid()) ** 2).sum(1)
        else:
            expected = F.cross_entropy(scores, parents[:, t], reduction="none")
        assert torch.allclose(losses[:, t - 1], expected, atol=1e-4)


def test_an_edge_that_the_order_forbids_has_a_target_of_zeros(random_trees):
    model, batch = sharp(random_trees([30]), **PRESETS["paper"])
    users = model.encoder(batch.profiles, batch.sizes)
    lost = torch.nonzero(batch.parents[0] == torch.arange(30))[1:, 0]
    given = batch, users, model.prior(users)[0], lost
    assert len(lost) > 5 and torch.allclose(
        model.denoiser.loss(*given), (model.denoiser(*given).sigmoid() ** 2).sum(-1)
    )


def test_parents_are_sampled_from_the_softmax(random_trees):
    model, _ = sharp(random_trees([3]))
    law = torch.tensor([0.1, 0.0, 0.6, 0.3])
    picked = model.denoiser.pick(law.log().expand(20_000, 1, 4))
    assert torch.allclose(picked.bincount() / 20_000, law, atol=0.01)


def test_the_encoder_ignores_the_order_the_padding_and_other_cascades(random_trees):
    model, batch = sharp(random_trees([8, 12]))
    shuffled, profiles = torch.randperm(8), batch.profiles.clone()
    profiles[0, 8:] = 9
    alone = model.encoder(profiles[:1, shuffled], batch.sizes[:1])
    assert torch.allclose(alone[0], model.encoder(profiles, batch.sizes)[0, shuffled], atol=1e-5)


@pytest.mark.parametrize(("form", "alike"), [("additive", True), ("bilinear", False)])
def test_only_under_the_additive_prior_does_every_child_rank_its_parents_alike(form, alike):
    P, _ = Prior(Settings(prior=form))(torch.randn(10, 48))
    ranks = (P.child @ P.parent.T).argsort(1)
    assert (ranks == ranks[0]).all() == alike


def test_the_timing_reports_each_form():
    speed = training_speed(users=4, repeats=1)
    assert speed["speedup"] == speed["step_by_step"] / speed["one_pass"] and speed["batched_steps"] > 0
