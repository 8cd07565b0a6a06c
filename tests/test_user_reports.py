"""Faults of models and scores that users have reported to neighbouring projects, each as a check on this one."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

import repro
from repro import api, data, jobs, presets
from repro.data import recipes
from repro.experiments.published import PUBLISHED
from repro.graphrcg import noise
from repro.metrics.cascades import is_tree
from repro.metrics.descriptors import describe
from repro.report.benchmarks import BENCHMARKS


@pytest.mark.parametrize("name", data.NAMES)
def test_two_steps_on_any_data_set_give_sound_probabilities(name, tmp_path, monkeypatch):
    whole = data.load(name, stand_in=True)
    cascades, seen, draw = whole.kind == "cascade", [], noise.draw
    few = whole.test.select(range(4)) if cascades else whole.test[:4]
    parts = data.prepare(replace(whole, train=few, val=few, held_out=()))
    job = presets.job(whole.name, name, parts[0], None, "quick", steps=2)
    monkeypatch.setattr(noise, "draw", lambda weights, random=None: seen.append(weights) or draw(weights, random))
    samples = api.generator(jobs.fit(job, tmp_path, torch.device("cpu")), "cpu").sample(1, seed=0)
    assert is_tree(samples).all() if cascades else len(seen) > 10
    for weights in seen:
        assert weights.min() >= 0 and torch.allclose(weights.sum(0), torch.tensor(1.0), atol=1e-3)


def test_one_seed_twice_gives_one_model_and_three_seeds_give_three():
    def weights(seed):
        network = repro.train([nx.path_graph(4)], preset="quick", steps=3, seed=seed).network
        return b"".join(tensor.numpy(force=True).tobytes() for tensor in network.state_dict().values())

    found = list(map(weights, (0, 0, 1, 2)))
    assert found[0] == found[1] and len(set(found)) == 3


def test_graphrcgs_figures_name_their_version_and_table():
    rows = [row for rows in PUBLISHED.values() for row in rows if row.name == "GraphRCG"]
    assert rows and all("2403.01071v1, Table" in row.sources[0].title for row in rows)


@pytest.mark.parametrize("name", ["planar", "sbm", "tree"])
def test_validity_is_shown_beside_the_mmds(name):
    assert {"valid", "degree"} <= set(BENCHMARKS[name].scores) and "vun" in BENCHMARKS[name].headline


def test_each_node_of_a_4_clique_has_three_edges_three_triangles_and_one_clique():
    (orbits,) = describe([nx.complete_graph(4)]).vectors["orbit"]
    assert {k: count for k, count in enumerate(orbits) if count} == {0: 3, 3: 3, 14: 1}


def test_two_sbm_graphs_are_scored_with_what_is_installed():
    from repro.metrics.graphs import evaluate

    graphs = [recipes.RECIPES["sbm"](np.random.default_rng(seed)) for seed in (0, 1)]
    scores = evaluate(graphs, graphs[:1], benchmark="sbm")
    assert "valid" in scores and np.isfinite(list(scores.values())).all()
