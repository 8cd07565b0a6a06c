"""The whole model: it always draws trees, for any input and in any variant, and it survives saving and resuming."""

import numpy as np
import pytest
import torch

from repro.data.cascadeset import Cascades, Users
from repro.errors import ReproError
from repro.metrics.cascades import is_tree
from repro.pddm import model as module
from repro.pddm.model import PDDM
from repro.pddm.settings import ABLATIONS, PRESETS, SAMPLER_SETTINGS, Settings
from repro.training.loop import Budget, Trainer

VARIANTS = {"default": {}, "paper": PRESETS["paper"], **ABLATIONS}


def drawn(model, users):
    torch.manual_seed(5)
    return model.generate(users).parents


@pytest.mark.parametrize("features", [("tweets", "followers"), ()])
@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_draws_trees(random_trees, trained, name, features):
    model = trained(random_trees([1, 2, 5, 6, 14], features), 4, **VARIANTS[name])
    users, heard = random_trees([7, 1, 30, 2, 3, 1, 25], features, seed=1).users, []
    samples = model.generate(users, heard.append)
    assert is_tree(samples).all() and sum(heard) == 7
    assert np.array_equal(samples.users.profiles, users.profiles)


@pytest.mark.parametrize("sizes", [[1], [1, 1], [2], [6]])
def test_the_least_data_trains(random_trees, trained, sizes):
    model = trained(random_trees(sizes), 2, val=random_trees([]))
    assert is_tree(model.generate(random_trees([1, 9]).users)).all()
    assert len(model.generate(random_trees([]).users)) == 0


def test_a_path_of_5000_users_trains_on_a_bounded_number_of_steps(trained):
    path = Cascades(Users((), np.array([5_000]), np.empty((5_000, 0))), np.arange(5_000) - 1)
    model = trained(path, 2, batch_steps=16)
    assert all(parameter.isfinite().all() for parameter in model.parameters())


def test_generation_takes_a_bounded_number_of_users_at_once(random_trees, trained, monkeypatch):
    monkeypatch.setattr(module, "_USERS_AT_ONCE", 30)
    users, heard = random_trees([10] * 7 + [80] * 2).users, []
    assert is_tree(trained(random_trees([5]), 1).generate(users, heard.append)).all() and heard == [3, 3, 1, 1, 1]


@pytest.mark.parametrize("name", ["default", "paper", "plain_ddpm"])
def test_the_state_is_all_that_was_fitted_and_setup_leaves_it_alone(random_trees, trained, name):
    train = random_trees([4, 9, 12, 12])
    model = trained(train, 3, **VARIANTS[name])
    fresh = PDDM(model.features, model.settings)
    fresh.load_state_dict(model.state_dict())
    assert np.array_equal(drawn(fresh, train.users), drawn(model, train.users))
    list(fresh.stages(train, None))
    torch.testing.assert_close(fresh.state_dict(), model.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("name", ["default", "paper"])
def test_an_interrupted_run_resumes_exactly(random_trees, trained, tmp_path, monkeypatch, name):
    train = random_trees([4, 9, 12, 12])
    whole, loss, calls = trained(train, 8, **VARIANTS[name]), PDDM.loss, iter(range(100))

    def interrupted(*given):
        if next(calls) == 5:
            raise KeyboardInterrupt
        return loss(*given)

    def run():
        torch.manual_seed(0)
        model = PDDM(whole.features, whole.settings)
        Trainer(model, Budget(steps=8), tmp_path / "checkpoint").fit(model.stages(train, None), 0)
        return model

    monkeypatch.setattr("repro.training.loop.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(PDDM, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run()
    torch.testing.assert_close(run().state_dict(), whole.state_dict())


def test_training_ends_after_its_epochs(random_trees, monkeypatch):
    monkeypatch.setattr(module, "_LEAST_STEPS", 1)
    train = random_trees([10] * 4)
    model = PDDM(train.users.features, Settings(epochs=3, batch_users=20))
    assert Trainer(model, Budget(steps=100)).fit(model.stages(train, None), 0).steps == 6


def test_validation_data_are_only_watched(random_trees, trained):
    train = random_trees([4, 9, 12])
    watched = trained(train, 2, val=random_trees([5, 6], seed=1))
    torch.testing.assert_close(watched.state_dict(), trained(train, 2).state_dict())


@pytest.mark.parametrize("name", ABLATIONS)
def test_an_ablation_has_other_weights_unless_it_only_changes_the_sampler(name):
    def shapes(**changes):
        return {key: value.shape for key, value in PDDM((), Settings(**changes)).state_dict().items()}

    assert (shapes(**ABLATIONS[name]) == shapes()) == (set(ABLATIONS[name]) <= set(SAMPLER_SETTINGS))


def test_limits_are_refused(random_trees):
    with pytest.raises(ReproError, match="must divide width"):
        Settings(heads=5)
    with pytest.raises(ReproError, match="up to 5,000 users, not 5,001"):
        PDDM((), Settings(process="ddpm")).generate(random_trees([5_001], ()).users)
