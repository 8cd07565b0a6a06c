"""GraphRNN (You et al. 2018): a recurrent network writes the adjacency matrix row by row, in breadth-first order."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from repro.baselines import base
from repro.baselines.layers import CODE, POSITION, code, mlp, position
from repro.baselines.trees import Trees
from repro.pddm.layers import take


@dataclass(frozen=True)
class Settings(base.Settings):
    batch_users: int = 4_096


class GraphRNN(base.Baseline):
    """A graph-level GRU reads the rows so far, and an edge-level network decides the next row's entries in turn.

    - In a random breadth-first order a user's parent is the last user's parent, or a later user. A row covers just
      that frontier, oldest first, and not a fixed window, which on star-like trees would be the whole cascade.
    - A row ends at its first edge, and its last entry is forced. A tree of n users takes under 2n decisions.
    - The edge-level GRU would therefore read only zeros, so an MLP that is told how many stands in for it.
    - The number of users is an input, in place of the empty row that stops the paper's model.
    """

    Settings = Settings

    def __init__(self, features: tuple[str, ...], settings: Any) -> None:
        super().__init__(features, settings)
        self.graph = nn.GRU(POSITION + 3 * CODE, settings.width, batch_first=True)
        self.edge = mlp(settings.width + 3 * CODE, settings.width, 1)

    def _row(self, trees: Trees, i: Tensor) -> Tensor:
        """What the GRU reads before it places users i [B, m]: where the last row had its edge."""
        last, before = (take(trees.parents, (i - back).clamp(min=0)) for back in (1, 2))
        return torch.cat([position(i, trees.sizes), code(last, last - before, i - 1 - last)], -1)

    def _logit(self, trees: Trees, states: Tensor, i: Tensor, j: Tensor) -> Tensor:
        """[B, m], for the edge from j to i, given that none came from before j."""
        last = take(trees.parents, (i - 1).clamp(min=0))
        return self.edge(torch.cat([states, code(j, j - last, i - 1 - j)], -1))[..., 0]

    def log_likelihood(self, trees: Trees) -> Tensor:
        """[B], of trees in breadth-first order."""
        places, parents, n = trees.places, trees.parents, trees.parents.shape[1]
        states, _ = self.graph(self._row(trees, places))
        yes = logsigmoid(self._logit(trees, states, places, parents)) * (trees.is_child & (parents < places - 1))
        # Each user is passed over once: by the first whose parent comes later.
        passer = torch.searchsorted(parents.where(trees.present, n), places.contiguous(), right=True)
        i = passer.clamp(max=n - 1)
        no = logsigmoid(-self._logit(trees, take(states, i), i, places)) * (passer < trees.sizes)
        return (yes + no).sum(1)

    def loss(self, trees: Trees) -> Tensor:
        return -self.log_likelihood(trees.breadth_first()).sum() / trees.is_child.sum()

    def draw(self, trees: Trees) -> None:
        # Each round makes one decision in every tree, so no tree waits for another's long row.
        i, j = torch.zeros_like(trees.sizes), torch.zeros_like(trees.sizes)
        states, _ = self.graph(self._row(trees, i))
        linked = torch.ones_like(i, dtype=torch.bool)
        while (going := i + linked < trees.sizes).any():
            fresh = linked & going
            i = i + fresh
            states = self.graph(self._row(trees, i), states.transpose(0, 1))[0].where(fresh[..., None], states)
            linked = ~going | (j == i - 1) | (torch.rand(i.shape) < self._logit(trees, states, i, j).sigmoid())
            trees.parents.scatter_(1, i, j)
            j = j + ~linked
