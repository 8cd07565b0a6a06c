"""Padded batches of graphs of nearly one size, kept on the device."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from repro.data.graphset import GraphSet, Integers
from repro.graphrcg.pairs import Layout, pair_slot


class Batch(NamedTuple):
    """Classes of nodes and pairs. What padding and the diagonal hold has no effect."""

    nodes: Tensor  # [B, n]
    edges: Tensor  # [B, P]
    sizes: Tensor  # [B]
    layout: Layout

    def unpack(self) -> Iterator[tuple[Integers, Integers]]:
        """Each graph as `GraphSet.pack` takes it."""
        j, i = np.tril_indices(self.nodes.shape[1])
        edges = (self.edges * self.layout.edge_mask).short().cpu().numpy()
        for x, e, size in zip(self.nodes.cpu().numpy(), edges, self.sizes.tolist(), strict=True):
            present = e.nonzero()[0]
            yield x[:size], np.stack([i[present], j[present], e[present]], axis=1)


@dataclass(frozen=True)
class Bucket:
    """Graphs padded to one size."""

    nodes: Tensor
    edges: Tensor
    sizes: Tensor
    rows: Tensor  # their places in the set that they came from

    @classmethod
    def of(cls, graphs: GraphSet, chosen: NDArray[np.bool_], n: int, device: torch.device) -> "Bucket":
        sizes = graphs.sizes[chosen]
        nodes = np.zeros((len(sizes), n), np.uint8)
        nodes[np.arange(n) < sizes[:, None]] = graphs.nodes[chosen.repeat(graphs.sizes)]
        i, j, label = graphs.edges[chosen.repeat(graphs.edge_counts)].astype(np.int64).T
        edges = np.zeros((len(sizes), pair_slot(0, n)), np.uint8)
        edges[np.arange(len(sizes)).repeat(graphs.edge_counts[chosen]), pair_slot(i, j)] = label
        return cls(*(torch.as_tensor(array, device=device) for array in (nodes, edges, sizes, chosen.nonzero()[0])))

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def n(self) -> int:
        return self.nodes.shape[1]

    def take(self, rows: Tensor | slice) -> Batch:
        sizes = self.sizes[rows]
        return Batch(self.nodes[rows].long(), self.edges[rows].long(), sizes, Layout.of(sizes, self.n))

    def draw(self, count: int) -> Batch:
        return self.take(torch.randint(len(self), (count,), device=self.sizes.device))


def pad(graphs: GraphSet, n: int, device: torch.device) -> Batch:
    """All of these graphs as one batch of n nodes."""
    return Bucket.of(graphs, np.ones(len(graphs), bool), n, device).take(slice(None))


def padded_sizes(sizes: Integers, count: int, multiple: int = 1) -> list[int]:
    """At most `count` sizes to pad to that waste the fewest pairs, by dynamic programming."""
    options, graphs = np.unique(-(-sizes // multiple) * multiple, return_counts=True)
    below = np.concatenate([[0], graphs.cumsum()])
    cost = (below[None, 1:] - below[:-1, None]) * options**2.0  # of padding options i..j to option j
    cost[np.tril_indices(len(options), -1)] = np.inf
    best = np.concatenate([[0], np.full(len(options), np.inf)])  # of the first k options
    starts = []
    for _ in range(count):
        total = best[:-1, None] + cost
        starts.append(total.argmin(axis=0))
        best[1:] = total.min(axis=0)
    chosen, end = [], len(options)
    while end:
        chosen.append(int(options[end - 1]))
        end = starts.pop()[end - 1]
    return chosen[::-1]


def alignment(largest: int, device: torch.device) -> int:
    """What a padded size should be a multiple of. Tensor cores want 8, which would double a tiny graph."""
    return 8 if device.type == "cuda" and largest > 16 else 1


def tiled(count: int) -> int:
    """This many graphs for a batch, rounded down to the multiple of 8 that tensor cores want, unless they are few."""
    return count - count % 8 if count > 16 else count


def make_buckets(graphs: GraphSet, count: int, device: torch.device) -> list[Bucket]:
    sizes = padded_sizes(graphs.sizes, count, alignment(graphs.sizes.max(), device))
    member = np.searchsorted(sizes, graphs.sizes)
    return [Bucket.of(graphs, member == k, n, device) for k, n in enumerate(sizes)]
