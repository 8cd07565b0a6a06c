import numpy as np
import pytest
import torch

from repro.graphrcg import guidance, sampler
from repro.graphrcg.batches import pad
from repro.graphrcg.noise import one_hot
from repro.graphrcg.sampler import Steering
from repro.training import devices

CPU = torch.device("cpu")


def guides_seen(model, **changes):
    seen = []
    model.denoiser.register_forward_pre_hook(lambda _, given: seen.append((given[3][0].item(), given[4][0])))
    list(sampler.denoise(model, torch.tensor([6]), model.settings.but(steps=10, release=0.6), **changes))
    return [(alpha, tuple(guide.tolist())) for alpha, guide in seen]


def test_a_seed_repeats_on_any_number_of_threads_and_leaves_the_caller_alone(model, monkeypatch):
    monkeypatch.setitem(sampler._BATCH_ENTRIES, "cpu", 1_000)

    def draw(seed, threads):
        torch.set_num_threads(threads)
        with devices.seeded(seed, CPU):
            found = sampler.sample(model, model.prior.draw_sizes(12), model.settings).fingerprint
        assert torch.get_num_threads() == threads
        return found

    before, threads = torch.get_rng_state(), torch.get_num_threads()
    assert draw(1, 1) == draw(1, 2) != draw(2, threads)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(("model", "distinct"), [({}, 4), (dict(guidance="fixed"), 1)], indirect=["model"])
def test_steps_are_guided_by_their_own_estimates_or_a_fixed_one_until_the_release(model, distinct):
    seen = guides_seen(model)
    assert [any(guide) for _, guide in seen] == [alpha < 0.6 for alpha, _ in seen]
    assert len({guide for alpha, guide in seen if alpha < 0.6}) == distinct


def test_given_codes_take_the_generators_place(model):
    seen = guides_seen(model, steering=Steering(codes=torch.tensor([[[1.0, 2.0, 3.0]]])))
    assert {guide for alpha, guide in seen if alpha < 0.6} == {(1, 1, 2, 3)}


@pytest.mark.parametrize("model", [dict(guidance="gradient")], indirect=True)
def test_gradient_guidance_bypasses_the_denoiser_and_tilts_toward_the_code(model, graphs):
    assert not any(any(guide) for _, guide in guides_seen(model))
    batch, h = pad(graphs, 12, CPU), torch.ones(len(graphs), 3)
    hot = model.prior.one_hot(batch)
    tilts = [weight.log() - weight.log().mean(0) for weight in guidance.tilt(model, batch, h, 1.0)]
    moved = [z + 1e-4 * (tilt - tilt[:1] * (z is hot[1])) for z, tilt in zip(hot, tilts, strict=True)]
    assert (model.encoder(*moved, batch.layout) - h).norm() < (model.encode(batch) - h).norm()


def test_each_sample_holds_its_kept_subgraph_and_has_the_size_asked_for(model, graphs):
    sizes = torch.as_tensor(graphs.sizes + [3, 0, 5, 1, 2, 9])
    made = sampler.sample(model, sizes, model.settings, Steering(keep=graphs))
    assert made.sizes.tolist() == sizes.tolist()
    for (nodes, edges), (kept_nodes, kept_edges) in zip(made, graphs, strict=True):
        np.testing.assert_array_equal(nodes[: len(kept_nodes)], kept_nodes)
        assert sorted(edges[edges[:, 1] < len(kept_nodes)].tolist()) == sorted(kept_edges.tolist())


def believing(model, clean, chance):
    """Make the denoiser give this chance to the class `clean` at every pair, and the rest to each pair's present class."""

    def predict(noisy, *_):
        nodes, edges = model.prior.one_hot(noisy)
        return nodes.log(), torch.lerp(edges, one_hot(torch.full_like(noisy.edges, clean), len(edges)), chance).log()

    model.predict = predict


def edge_shares(model, **changes):
    torch.manual_seed(0)
    chain = sampler.denoise(model, torch.full((50,), 12), model.settings.but(steps=40, settle=0.0, **changes))
    return [float(((one.edges == 1) * one.layout.edge_mask).sum() / one.layout.edge_mask.sum()) for one in chain]


def test_small_doubts_add_edges_at_every_step_unless_they_are_let_rest(model):
    believing(model, clean=1, chance=0.05)
    drifting, resting = edge_shares(model), edge_shares(model, doubt=0.1)
    assert drifting[-1] > drifting[0] + 0.2
    assert resting == [*drifting[:2], drifting[1]]  # the chain ends at the first step that finds nothing in doubt


def test_entries_in_doubt_are_drawn_until_none_is(model):
    believing(model, clean=1, chance=0.6)
    assert edge_shares(model, doubt=0.1)[-1] == 1
