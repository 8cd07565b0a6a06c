import networkx as nx
import pytest
import torch

import repro
from repro.training import devices

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

RINGS = [nx.cycle_graph(n) for n in range(5, 11)] * 20


def test_a_replayed_sampler_draws_what_a_plain_one_does(monkeypatch):
    model = repro.load("qm9-cpu", device="cuda")
    replayed = model.sample(64, steps=12, seed=0)
    monkeypatch.setattr(devices, "replayed", lambda function, *inputs: function)
    assert model.sample(64, steps=12, seed=0) == replayed


def test_a_gpu_learns_rings_across_two_calls_with_sampling_between(tmp_path):
    repro.train(RINGS, tmp_path, preset="quick", steps=200, device="cuda").sample(4)
    model = repro.train(RINGS, tmp_path, preset="quick", steps=700, device="cuda")
    assert [budget["steps"] for budget in model.info["budgets"]] == [200, 700]
    degrees = [degree for graph in model.sample(100, steps=50, seed=0) for _, degree in graph.degree]
    assert degrees.count(2) > 0.9 * len(degrees)


@pytest.mark.parametrize(
    "settings",
    [
        dict(features="digress"),
        dict(code="handmade", alignment=0.0),
        dict(code="census", alignment=0.0, features="communities"),
        dict(guidance="gradient"),
        dict(network="transformer"),
    ],
    ids=str,
)
def test_every_variant_trains_and_samples_on_a_gpu(settings):
    model = repro.train(RINGS, preset="quick", steps=30, device="cuda", settings=settings | dict(buckets=1))
    assert {len(graph) for graph in model.sample(60, steps=4, seed=0)} <= set(range(5, 11))
