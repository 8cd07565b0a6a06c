"""Attentive message passing on trees, for the encoders, the order networks and GraphARM's denoiser."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, silu

from repro.baselines.layers import CODE, code
from repro.baselines.trees import Trees, from_leaves, from_source
from repro.pddm.layers import take

_LAYERS = 2


class Nodes(NamedTuple):
    """The M nodes of a batch of B trees. Leaves of one parent always have one state, so they are one node."""

    states: Tensor  # [M, width]
    tree: Tensor  # [M]
    users: Tensor  # [M, 1], how many users the node stands for
    of_user: Tensor  # [B, n], each user's node

    def total(self, values: Tensor) -> Tensor:
        """[B, ...]: the sum over each tree's users of `values` [M, ...]."""
        return torch.zeros(len(self.of_user), values.shape[1]).index_add(0, self.tree, values * self.users)

    def pooled(self, both: Tensor) -> Tensor:
        """[B, width]: the gated sum of `both` [M, 2 width], squashed to keep large trees in range."""
        return self.total(glu(both)).asinh()


class TreeNetwork(nn.Module):
    """Each layer sends a gated message each way along every edge. Nodes start from their degree, depth and subtree.

    Merging sibling leaves changes no result, and saves most of the work on star-like trees.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed, self.context = nn.Linear(3 * CODE, width), nn.Linear(3 * CODE, width)
        self.send = nn.ModuleList(nn.Linear(2 * width, 4 * width) for _ in range(_LAYERS))
        self.update = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(_LAYERS))

    def forward(self, trees: Trees, final_sizes: Tensor) -> Nodes:
        """The states of trees that are to grow to `final_sizes` [B, 1]. Parents in the padding are ignored."""
        parents, places, n = trees.parents, trees.places, trees.parents.shape[1]
        degree = torch.zeros_like(parents).scatter_add(1, parents, trees.is_child.long())
        leaf = trees.is_child & (degree == 0)
        first_leaf = torch.full_like(parents, n).scatter_reduce(1, parents, places.where(leaf, n), "amin")
        stand_in = first_leaf.gather(1, parents).where(leaf, places)
        count = torch.zeros_like(parents).scatter_add(1, stand_in, trees.present.long())
        tree, place = count.nonzero(as_tuple=True)
        of_user = take((count > 0).flatten().cumsum(0).view_as(count) - 1, stand_in)
        above, count, is_child = of_user[tree, parents[tree, place]], count[tree, place], place > 0

        degree, subtree = degree[tree, place], from_leaves(above, count, "sum") // count
        context = self.context(code(trees.sizes, final_sizes - trees.sizes, final_sizes))[:, 0]
        states = self.embed(code(degree, from_source(above, is_child.long()), subtree - 1))
        states = states + context.index_select(0, tree)
        share = (count * is_child / degree[above].clamp(min=1))[:, None]  # of the parent's children
        for send, update in zip(self.send, self.update, strict=True):
            up, down = glu(send(torch.cat([states, states.index_select(0, above)], -1))).chunk(2, -1)
            received = torch.zeros_like(states).index_add(0, above, up * share)
            states = states + silu(update(torch.cat([states, received, down * is_child[:, None]], -1)))
        return Nodes(states, tree, count[:, None].float(), of_user)
