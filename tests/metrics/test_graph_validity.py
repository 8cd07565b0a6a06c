import json

import networkx as nx
import numpy as np
import pytest

from repro.data import recipes
from repro.data.formats import graph6
from repro.metrics.blockmodel import BlockModel, _log_partitions
from repro.metrics.validity import VALIDITY, is_planar, is_sbm, is_tree


def planted(sizes, inside=0.3, between=0.005, seed=0):
    return nx.random_partition_graph(sizes, inside, between, seed=seed)


@pytest.mark.parametrize(("name", "least"), [("planar", 1), ("tree", 1), ("sbm", 0.8)])
def test_a_recipe_passes_its_own_test_and_no_other(name, least):
    rng = np.random.default_rng(0)
    graphs = [recipes.RECIPES[name](rng) for _ in range(20)]
    assert np.mean([VALIDITY[name](graph) for graph in graphs]) >= least
    assert not any(map(is_tree if name == "sbm" else is_sbm, graphs[:5]))


def test_planar_and_tree_need_a_connected_graph():
    for graph in (nx.Graph(), nx.empty_graph(2), nx.complete_graph(5), nx.complete_bipartite_graph(3, 3)):
        assert not is_planar(graph) and not is_tree(graph)
    assert is_planar(nx.cycle_graph(3)) and not is_tree(nx.cycle_graph(3))


@pytest.mark.parametrize(
    "graph",
    [
        planted([60]),
        planted([25] * 6),
        planted([19, 30]),
        planted([41, 30]),
        planted([30, 30], inside=0.6),
        planted([30, 30], between=0.06),
        planted([30, 30], between=0),
        nx.empty_graph(60),
        nx.complete_graph(60),
        nx.star_graph(60),
        nx.Graph(),
    ],
)
def test_sbm_refuses_what_the_recipe_would_not_draw(graph):
    assert not is_sbm(graph)


@pytest.mark.parametrize("sizes", [[20, 40], [30, 22, 35], [20, 25, 30, 35, 40], [25] * 7])
def test_the_fit_is_at_least_as_short_as_the_planted_partition(sizes):
    model = BlockModel(planted(sizes))
    fit, truth = model.fit(), np.repeat(np.arange(len(sizes)), sizes)
    assert model.length(fit) <= model.length(truth) + 1e-9
    # Splitting a planted block can shorten the description, but mixing two should not.
    assert sum(np.bincount(truth[fit == block]).max() for block in set(fit)) >= len(truth) - 1


@pytest.mark.parametrize("seed", range(5))
def test_move_costs_equal_the_change_in_length(seed):
    model = BlockModel(nx.gnp_random_graph(14, 0.1 + 0.2 * seed, seed))
    block = np.random.default_rng(seed).permutation(np.arange(14) % 4)
    for (node, target), cost in np.ndenumerate(model.move_costs(block)):
        moved = np.where(np.arange(14) == node, target, block)
        assert cost == pytest.approx(model.length(moved) - model.length(block) if target != block[node] else np.inf)


def test_partition_counts_are_the_known_ones():
    q = np.exp(_log_partitions(128, 128))
    assert (q[2, 9], q[3, 10], q[10, 10], q[100, 100]) == pytest.approx((5, 14, 42, 190_569_292))


def test_sbm_agrees_with_graph_tool(shared):
    cases = json.loads((shared / "golden/sbm_validity.json").read_text())["graphs"]
    stable = [case for case in cases if len(set(case["verdicts"])) == 1]
    assert np.mean([is_sbm(graph6.parse(case["g6"].encode())) == case["valid"] for case in stable]) >= 0.92
