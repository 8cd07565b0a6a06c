"""Learned orders of a tree's users, and their gradient. Parents always come before their children."""

import torch
from torch import Tensor, nn

from repro.baselines.gnn import TreeNetwork
from repro.baselines.trees import Trees, from_leaves, from_source
from repro.pddm.layers import take

_WIDTH = 16
_LARGEST_SCORE = 6.0


class OrderNetwork(nn.Module):
    """q(order | tree). A GNN scores the users once, and each step picks among those that are free, by softmax.

    Growing, a user is free once its parent is placed. If `absorbing`, the order is drawn from its end, and a user is
    free once its children are gone. Either way the picks are a race of exponential clocks, with rates exp(score),
    that start when a user becomes free: so a whole order is drawn without a loop over its steps.
    """

    def __init__(self, absorbing: bool) -> None:
        super().__init__()
        self.absorbing, self.network, self.score = absorbing, TreeNetwork(_WIDTH), nn.Linear(_WIDTH, 1, bias=False)
        nn.init.zeros_(self.score.weight)

    def forward(self, trees: Trees, orders: int) -> tuple[Trees, Tensor]:
        """All the trees in one drawn order, then all in another and so on, and log q [orders, B]."""
        nodes = self.network(trees, trees.sizes)
        scores = _LARGEST_SCORE * (self.score(nodes.states)[:, 0] / _LARGEST_SCORE).tanh()
        rates, trees = scores[nodes.of_user].double().exp().repeat(orders, 1), trees.repeat(orders)
        waits = torch.empty_like(rates).exponential_() / rates.detach().nan_to_num(1) * trees.is_child
        times = -from_leaves(trees.parents, waits, "amax") if self.absorbing else from_source(trees.parents, waits)
        order = trees.order(times)
        trees = trees.reordered(order)
        return trees, self._log_chance(trees, take(rates, order)).view(orders, -1)

    def _log_chance(self, trees: Trees, rates: Tensor) -> Tensor:
        """Each user competes for the places from `first` up to `past`, so running sums give every denominator."""
        places, n = trees.places, trees.parents.shape[1]
        if self.absorbing:
            children = places.where(trees.is_child, n)
            first, past = places, torch.full_like(places, n).scatter_reduce(1, trees.parents, children, "amin")
        else:
            first, past = trees.parents + 1, places + 1
        free = rates * trees.is_child
        rivals = rates.new_zeros(len(rates), n + 1).scatter_add(1, first, free).scatter_add(1, past, -free).cumsum(1)
        return (rates / rivals[:, :n].where(trees.is_child, rates)).log().sum(1).float()


def reinforce(reward: Tensor, log_q: Tensor) -> Tensor:
    """[orders, B] zeros, whose gradient estimates that of E_q[reward]. A tree's other orders are the baseline."""
    advantage = (reward - reward.mean(0)).detach() * len(reward) / (len(reward) - 1)
    return advantage * (log_q - log_q.detach())
