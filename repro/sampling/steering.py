"""What `like`, `keep` and `nodes` ask of GraphRCG's sampler."""

from dataclasses import dataclass
from itertools import starmap
from typing import Self

import numpy as np
import torch
from torch import Tensor

from repro.data.given import Given, as_graphset
from repro.data.graphset import GraphSet, Integers
from repro.data.limits import MAX_NODES
from repro.errors import ReproError, require_number, require_whole
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.sampler import Steering

STRENGTH = 0.6


@dataclass(frozen=True)
class Request:
    network: GraphRCG
    nodes: int | None
    like: GraphSet | None
    strength: float
    keep: GraphSet | None

    @classmethod
    def of(
        cls, network: GraphRCG, nodes: int | None, like: Given | None, strength: float | None, keep: Given | None
    ) -> Self:
        if like is not None and (keep is not None or nodes is not None):
            raise ReproError("A sample has the size of the example that it is like, so like excludes keep and nodes.")
        if like is None and strength is not None:
            raise ReproError("A strength needs examples to be like.")
        strength = (
            0.0 if like is None else require_number("strength", STRENGTH if strength is None else strength, 0, 0.99)
        )
        examples = None if like is None else as_graphset(like, network.vocabulary)
        kept = None if keep is None else _open_ended(as_graphset(keep, network.vocabulary))
        if nodes is not None:
            nodes = require_whole("number of nodes", nodes, int(kept.sizes.max()) if kept else 1, MAX_NODES)
        return cls(network, nodes, examples, strength, kept)

    def draw(self, turns: np.ndarray) -> tuple[Tensor, Steering]:
        """The sizes and steering of the samples with these numbers, which take the given graphs in turn."""
        prior, device = self.network.prior, self.network.device
        like, keep = (None if given is None else given.select(turns % len(given)) for given in (self.like, self.keep))
        if like:
            sizes = torch.as_tensor(like.sizes, device=device)
        elif self.nodes:
            sizes = torch.full((len(turns),), self.nodes, device=device)
        elif keep:
            sizes = torch.cat([prior.draw_sizes(1, least=int(n) + 1) for n in keep.sizes])
        else:
            sizes = prior.draw_sizes(len(turns))
        return sizes, Steering(like, self.strength, keep)


def _open_ended(scaffolds: GraphSet) -> GraphSet:
    """Molecules without their hydrogen nodes, so that something can be attached in their place."""
    vocabulary = scaffolds.vocabulary
    if vocabulary.kind != "molecule" or "H" not in vocabulary.nodes:
        return scaffolds

    def stripped(nodes: Integers, edges: Integers) -> tuple[Integers, Integers]:
        heavy = nodes != vocabulary.nodes.index("H")
        if not heavy.any():
            raise ReproError("A scaffold needs an atom other than hydrogen.")
        edges = edges[heavy[edges[:, :2]].all(1)]
        return nodes[heavy], np.column_stack([(heavy.cumsum() - 1)[edges[:, :2]], edges[:, 2]])

    return GraphSet.pack(starmap(stripped, scaffolds), vocabulary)
