"""The paper's denoiser: the graph transformer of DiGress, with the cross-attention of GraphRCG Eq. 8."""

import torch
from torch import Tensor, nn

from repro.graphrcg import features
from repro.graphrcg.pairs import Layout
from repro.graphrcg.settings import Settings

_GLOBAL = 64  # the width of the per-graph stream


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


def _film(x: Tensor, modulation: Tensor) -> Tensor:
    scale, shift = modulation.chunk(2, -1)
    return torch.addcmul(shift, x, 1 + scale)


def _pooled(x: Tensor, mask: Tensor) -> Tensor:
    """The mean, deviation, least and greatest of x [B, N, d] where `mask` [B, N, 1] is true."""
    share = (mask / mask.sum(1, keepdim=True)).mT
    mean = share @ x
    deviation = (share @ (x - mean).square() + 1e-6).sqrt()
    first = torch.where(mask, x, x[:, :1])  # the first entry is never padding
    return torch.cat([mean[:, 0], deviation[:, 0], first.amin(1), first.amax(1)], -1)


class _Settle(nn.Module):
    """What follows attention in each stream: add and normalise, feed forward, add and normalise."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.first, self.mlp, self.second = nn.LayerNorm(width), _mlp(width, hidden, width), nn.LayerNorm(width)

    def forward(self, x: Tensor, update: Tensor) -> Tensor:
        x = self.first(x + update)
        return self.second(x + self.mlp(x))


class Layer(nn.Module):
    """Every channel of every pair gets a score q_i k_j, which its edge modulates and which updates both streams.

    The representation is one key, so the softmax of Eq. 8 is 1, and its attention returns the value W_V h.
    """

    def __init__(self, dx: int, de: int, heads: int, code_size: int) -> None:
        super().__init__()
        self.scale = (dx // heads) ** -0.5
        self.qkv = nn.Linear(dx, 3 * dx)
        self.by_edge, self.by_graph = nn.Linear(de, 2 * dx), nn.Linear(_GLOBAL, 4 * dx)
        self.node_out, self.edge_out = nn.Linear(dx, dx), nn.Linear(dx, de)
        self.graph_out = _mlp(_GLOBAL + 4 * dx + 4 * de, _GLOBAL, _GLOBAL)
        self.value = nn.Linear(1 + code_size, dx + de, bias=False)
        self.nodes, self.edges, self.graph = _Settle(dx, dx), _Settle(de, de), _Settle(_GLOBAL, 256)

    def forward(self, x: Tensor, e: Tensor, y: Tensor, guide: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pairs = mask[:, :, None] & mask[:, None]
        q, k, v = self.qkv(x).chunk(3, -1)
        for_nodes, for_edges = self.by_graph(y)[:, None].chunk(2, -1)
        to_nodes, to_edges = self.value(guide)[:, None].split([x.shape[-1], e.shape[-1]], -1)
        scores = _film((q * self.scale)[:, :, None] * k[:, None], self.by_edge(e))  # [B, n, n, dx]
        heard = (scores.masked_fill(~mask[:, None], -torch.inf).softmax(2) * v[:, None]).sum(2)
        summary = torch.cat([y, _pooled(x, mask), _pooled(e.flatten(1, 2), pairs.flatten(1, 2))], -1)
        return (
            self.nodes(x, self.node_out(_film(heard, for_nodes)) + to_nodes),
            self.edges(e, self.edge_out(_film(scores, for_edges[:, None])) + to_edges[:, None]),
            self.graph(y, self.graph_out(summary)),
        )


class Transformer(nn.Module):
    """It takes and returns what `Denoiser` does, less the seats."""

    def __init__(self, node_classes: int, edge_classes: int, settings: Settings) -> None:
        super().__init__()
        dx, de, self.features = settings.node_width, settings.pair_width, settings.features
        node, pair, graph = features.widths(self.features, edge_classes)
        self.node_in, self.edge_in = _mlp(node_classes + node, dx, dx), _mlp(edge_classes + pair, de, de)
        self.graph_in = _mlp(2 + graph, _GLOBAL, _GLOBAL)
        self.blocks = nn.ModuleList(Layer(dx, de, settings.heads, settings.code_size) for _ in range(settings.layers))
        self.node_out, self.edge_out = _mlp(dx, dx, node_classes), _mlp(de, de, edge_classes)
        for parameter in self.parameters():
            if parameter.ndim == 2:
                nn.init.xavier_uniform_(parameter)

    def forward(self, X: Tensor, E: Tensor, layout: Layout, alpha: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        E = E * layout.edge_mask
        nodes, pairs, graph, _ = features.describe(self.features, X, E, layout)
        with torch.autocast("cuda", torch.bfloat16, enabled=X.is_cuda, cache_enabled=False):
            x = self.node_in(torch.cat([X.permute(1, 2, 0), nodes], -1))
            e = self.edge_in(layout.unfold(torch.cat([E, pairs])).permute(1, 2, 3, 0))
            y = self.graph_in(torch.column_stack([alpha, layout.mask.sum(-1).log() / 4, graph]))
            for layer in self.blocks:
                x, e, y = layer(x, e, y, guide, layout.mask[..., None] > 0)
        x, e = self.node_out(x.float()).permute(2, 0, 1), self.edge_out(e.float()).permute(3, 0, 1, 2)
        return X + x, E + layout.fold(e) / 2
