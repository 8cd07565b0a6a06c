"""GCNSI (Dong et al. 2019): a GCN on one snapshot, whose inputs are that snapshot's labels, propagated."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.nn import APPNP, GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from repro.localisation.observations import View

_WIDTH, _LAYERS, _DROPOUT = 32, 2, 0.1


class GCNSI(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Ten rounds of label propagation leave an error of about 2^-10.
        self.spread = APPNP(K=10, alpha=0.5, add_self_loops=False)
        widths = pairwise([4] + [_WIDTH] * _LAYERS)
        self.layers = nn.ModuleList(GCNConv(before, after, normalize=False) for before, after in widths)
        self.score = nn.Linear(_WIDTH, 1)

    def features(self, view: View) -> Tensor:
        """[N, 4]: Y, L(Y), L(max(Y, 0)) and L(min(Y, 0)), where Y is +1 for the infected and -1 for the rest.

        L(y) = (1 - a) (I - a S)^-1 y, with S = D^-1/2 A D^-1/2 and a = 1/2.
        """
        Y = 2 * view.infected[:, :1] - 1
        parts = self.spread(torch.cat([Y.clamp(min=0), Y.clamp(max=0)], 1), view.edges)
        return torch.cat([Y, parts.sum(1, keepdim=True), parts], 1)

    def forward(self, view: View) -> Tensor:
        """[candidates], the logit that each is a source."""
        h = self.features(view)
        edges, weights = gcn_norm(view.edges, num_nodes=len(h))
        for layer in self.layers:
            h = F.dropout(layer(h, edges, weights).relu(), _DROPOUT, self.training)
        return self.score(h[view.candidates])[:, 0]

    def loss(self, view: View, sources: Tensor) -> Tensor:
        return balanced_cross_entropy(self(view), sources)


def balanced_cross_entropy(logits: Tensor, sources: Tensor) -> Tensor:
    """The few sources weigh as much in all as the many other candidates."""
    return F.binary_cross_entropy_with_logits(logits, sources, pos_weight=1 / sources.mean() - 1)
