"""Padded batches of trees, and the orders in which a generator may add their users."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from repro.pddm.layers import take

_MOST_STEPS = 512


def from_source(parents: Tensor, values: Tensor) -> Tensor:
    """Sums of `values` along the path to each node. A source is its own parent, and its value must be 0."""
    while not torch.equal(above := parents.gather(-1, parents), parents):
        values, parents = values + values.gather(-1, parents), above
    return values


def from_leaves(parents: Tensor, values: Tensor, reduce: str) -> Tensor:
    """Each node's value plus the "sum" or "amax" of its children's results. No value may be negative."""
    is_child, total = parents != torch.arange(parents.shape[-1]), values
    while True:
        before, total = total, values + torch.zeros_like(values).scatter_reduce(-1, parents, total * is_child, reduce)
        if torch.equal(before, total):
            return total


@dataclass(frozen=True, eq=False)
class Trees:
    """B trees padded to n places. The source is at place 0, and both it and the padding have parent 0."""

    parents: Tensor  # [B, n]
    sizes: Tensor  # [B, 1]
    profiles: Tensor  # [B, n, features], scaled

    @cached_property
    def places(self) -> Tensor:
        return torch.arange(self.parents.shape[1]).expand_as(self.parents)

    @cached_property
    def present(self) -> Tensor:
        return self.places < self.sizes

    @cached_property
    def is_child(self) -> Tensor:
        return self.present & (self.places > 0)

    @cached_property
    def depth(self) -> Tensor:
        return from_source(self.parents, self.is_child.long())

    @cached_property
    def subtree(self) -> Tensor:
        """The number of users at or below each."""
        return from_leaves(self.parents, self.present.long(), "sum")

    def repeat(self, times: int) -> "Trees":
        return Trees(self.parents.repeat(times, 1), self.sizes.repeat(times, 1), self.profiles.repeat(times, 1, 1))

    def order(self, *keys: Tensor) -> Tensor:
        """The places sorted by `keys` [B, n], the first deciding and ties at random, between source and padding."""
        part = self.places.sign() + ~self.present
        return torch.from_numpy(np.lexsort([key.numpy() for key in (torch.rand(part.shape), *keys[::-1], part)]))

    def reordered(self, order: Tensor) -> "Trees":
        return Trees(take(order.argsort(), take(self.parents, order)), self.sizes, take(self.profiles, order))

    def _preorder(self, *keys: Tensor) -> Tensor:
        """Each user's place in a depth-first walk: one past its parent's, and past its elder siblings' subtrees."""
        order = self.order(self.parents, *keys)
        sizes = take(self.subtree * self.is_child, order)
        before = sizes.scatter(1, order, sizes.cumsum(1) - sizes)
        eldest = before.scatter_reduce(1, self.parents, before, "amin", include_self=False)
        return from_source(self.parents, (1 + before - take(eldest, self.parents)) * self.is_child)

    def depth_first(self) -> "Trees":
        """In the order of a random depth-first walk."""
        return self.reordered(self.order(self._preorder()))

    def breadth_first(self, *keys: Tensor) -> "Trees":
        """In the order of a queue, with siblings sorted by `keys`, or else at random."""
        return self.reordered(self.order(self.depth, self._preorder(*keys)))

    def steps(self) -> tuple[Tensor, Tensor]:
        """Rising places [S] whose parents are to be scored, and weights [B, S] that make a sum over them unbiased.

        They are all but the source, or a sample of them where all pairs would take too much memory.
        """
        count = self.parents.shape[1] - 1
        steps = 1 + torch.randperm(count)[:_MOST_STEPS].sort().values
        return steps, self.present[:, steps] * count / len(steps)
