"""TGASI (Hou et al. 2023): each user's course through the snapshots, read by a GRU and attention over time.

The original has a weight for each edge and a one-hot input for each user of one fixed network. Here every cascade has
its own users, so both are computed from degrees.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch_geometric.nn import GCNConv, SimpleConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import degree

from repro.localisation.gcnsi import balanced_cross_entropy
from repro.localisation.observations import SNAPSHOTS, View

_FILTERS, _TOPOLOGY, _MEMORY = 32, 16, 16


class TGASI(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.total = SimpleConv("sum")
        self.near, self.far = GCNConv(2, _TOPOLOGY, normalize=False), GCNConv(_TOPOLOGY, _TOPOLOGY, normalize=False)
        self.influence = nn.Linear(2 + _TOPOLOGY, 2)
        self.filters = nn.Linear(2, _FILTERS)
        self.gru = nn.GRU(_FILTERS + 4 + 2 + _TOPOLOGY, _MEMORY, batch_first=True, bidirectional=True)
        self.attention = nn.MultiheadAttention(2 * _MEMORY, 2, batch_first=True)
        self.score = nn.Linear(SNAPSHOTS * 2 * _MEMORY, 1)

    def forward(self, view: View) -> Tensor:
        """[candidates], the logit that each is a source."""
        return self._decode(view, *self.encode(view))

    def loss(self, view: View, sources: Tensor) -> Tensor:
        """Cross-entropy, its class-balanced form, and the squared error of the infections that W predicts."""
        topology, influence = self.encode(view)
        logits = self._decode(view, topology, influence)
        error = (self.next_infections(view, influence) - view.infected[:, 1:]) * (1 - view.infected[:, :-1])
        plain = F.binary_cross_entropy_with_logits(logits, sources)
        return plain + balanced_cross_entropy(logits, sources) + error.square().mean()

    def encode(self, view: View) -> tuple[Tensor, Tensor]:
        """Each user's place in the topology [N, 18], and for each edge the logit of W, the chance that it infects."""
        senders, receivers = view.edges
        links = degree(senders, len(view.infected))[:, None]
        own = torch.cat([links.log1p(), 1 / (1 + links)], 1)
        graph = gcn_norm(view.edges, num_nodes=len(own))
        topology = torch.cat([own, self.far(self.near(own, *graph).relu(), *graph)], 1)
        sway, openness = self.influence(topology).T
        return topology, sway[senders] + openness[receivers]

    def next_infections(self, view: View, influence: Tensor) -> Tensor:
        """[N, SNAPSHOTS - 1]: 1 - prod_u (1 - W[u, v] new_u), over the users u who are new in the snapshot before."""
        new = view.infected[:, :-1].diff(prepend=torch.zeros_like(view.infected[:, :1]))
        return -self.total(new, view.edges, F.logsigmoid(-influence)).expm1()

    def _decode(self, view: View, topology: Tensor, influence: Tensor) -> Tensor:
        chosen = view.candidates
        states = torch.cat([view.infected, 1 - view.infected], 1)

        def around(edges: Tensor, weights: Tensor | None = None) -> Tensor:
            """[candidates, SNAPSHOTS, 2]: sums over the infected neighbours and over the others."""
            return self.total(states, edges, weights)[chosen].unflatten(1, (2, SNAPSHOTS)).mT

        # A GCN on each snapshot, weighted by W. Summing before filtering is the same, and far cheaper.
        spread = self.filters(around(*gcn_norm(view.edges, influence.sigmoid(), len(states)))).relu()
        counts = around(view.edges)
        shares = counts / counts.sum(2, keepdim=True).clamp(min=1)
        place = topology[chosen, None].expand(-1, SNAPSHOTS, -1)
        h, _ = self.gru(torch.cat([spread, counts.log1p(), shares, place], 2))
        times = torch.arange(SNAPSHOTS, device=h.device)
        mixed, _ = self.attention(h, h, h, attn_mask=(times[:, None] - times).abs() > 1)
        return self.score((h + mixed).flatten(1))[:, 0]
