from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from repro.baselines import trees as module
from repro.baselines.gnn import TreeNetwork
from repro.baselines.layers import code
from repro.baselines.orders import OrderNetwork, reinforce

TREE = (0, 0, 0, 1, 1, 2)


def graph(tree):
    return nx.DiGraph((parent, child) for child, parent in enumerate(tree) if child)


def names(trees):
    """The first places of each tree's users, in their new order."""
    return [tuple(row[:n]) for row, (n,) in zip(trees.profiles[..., 0].long().tolist(), trees.sizes.tolist())]


@pytest.fixture
def forest():
    rng = np.random.default_rng(0)
    return [(0, *rng.integers(np.arange(1, n)).tolist()) for n in rng.integers(2, 30, 40)]


@pytest.mark.parametrize("walk, edges", [("breadth_first", nx.bfs_edges), ("depth_first", nx.dfs_edges)])
def test_walks_are_those_of_networkx(walk, edges, forest, batch):
    ordered = getattr(batch(forest), walk)()
    for tree, order, parents in zip(forest, names(ordered), ordered.parents.tolist()):
        expected = edges(graph(tree), 0, sort_neighbors=lambda users, order=order: sorted(users, key=order.index))
        assert [(order[parents[i]], order[i]) for i in range(1, len(tree))] == list(expected)


def test_walks_take_siblings_at_random_or_by_a_key(batch):
    trees = batch([TREE] * 100)
    assert len(set(names(trees.breadth_first()))) == len(set(names(trees.depth_first()))) == 4
    assert set(names(trees.breadth_first(trees.subtree))) == {(0, 2, 1, 5, 3, 4), (0, 2, 1, 5, 4, 3)}


def test_sampled_steps_weigh_each_user_once_on_average(batch, monkeypatch):
    monkeypatch.setattr(module, "_MOST_STEPS", 3)
    trees, total = batch([TREE, TREE[:3]]), torch.zeros(2, 8)
    for _ in range(2_000):
        steps, weights = trees.steps()
        total[:, steps] += weights / 2_000
    assert torch.allclose(total, trees.is_child.float(), atol=0.1)


def test_merging_leaves_changes_no_state(forest, batch):
    network, trees = TreeNetwork(8), batch(forest[:6])
    nodes = network(trees, trees.sizes + 3)
    for b, tree in enumerate(map(graph, forest[:6])):
        n = len(tree)
        counts = [(tree.out_degree(v), len(nx.ancestors(tree, v)), len(nx.descendants(tree, v))) for v in range(n)]
        states = network.embed(code(*torch.tensor(counts).T)) + network.context(code(*torch.tensor([n, 3, n + 3])))
        A = torch.tensor(nx.to_numpy_array(tree, range(n))).float()
        for send, update in zip(network.send, network.update):
            up, down = torch.nn.functional.glu(send(torch.cat([states, A.T @ states], 1))).chunk(2, 1)
            heard = [states, A @ up / A.sum(1, keepdim=True).clamp(min=1), down * A.sum(0)[:, None]]
            states = states + torch.nn.functional.silu(update(torch.cat(heard, 1)))
        assert torch.allclose(nodes.states[nodes.of_user[b, :n]], states, atol=1e-5)
        assert torch.allclose(nodes.total(nodes.states)[b], states.sum(0), atol=1e-4)


def exact_chances(network, trees):
    """Of every order of TREE that puts parents first, one pick at a time."""
    nodes, tree, chances = network.network(trees, trees.sizes), graph(TREE), {}
    rates = (6 * (network.score(nodes.states)[nodes.of_user[0], 0] / 6).tanh()).exp()
    waits_for = tree.successors if network.absorbing else tree.predecessors
    for order in permutations(range(1, len(TREE))):
        left, chance = set(order), 1
        for user in order[::-1] if network.absorbing else order:
            free = [v for v in left if left.isdisjoint(waits_for(v))]
            chance = chance * (user in free) * rates[user] / rates[free].sum()
            left.remove(user)
        if chance:
            chances[0, *order] = chance
    return chances


@pytest.mark.parametrize("absorbing", [False, True])
def test_learned_orders_and_their_gradient_match_enumeration(absorbing, batch):
    network, trees, draws = OrderNetwork(absorbing), batch([TREE]), 20_000
    torch.nn.init.normal_(network.score.weight, std=0.5)
    exact, (ordered, log_q) = exact_chances(network, trees), network(trees, draws)
    orders, chances = names(ordered), {order: chance.item() for order, chance in exact.items()}
    assert np.allclose(log_q.detach().exp()[:, 0], [chances[order] for order in orders], atol=1e-5)
    counts, expected = Counter(orders), np.array(list(chances.values()))
    assert chisquare([counts[order] for order in exact], draws * expected / expected.sum()).pvalue > 0.001

    reward = torch.tensor([[float(order.index(5))] for order in orders])
    (estimate,) = torch.autograd.grad(reinforce(reward, log_q).mean(), network.score.weight)
    (truth,) = torch.autograd.grad(sum(q * order.index(5) for order, q in exact.items()), network.score.weight)
    assert (estimate - truth).norm() < 0.1 * truth.norm()
