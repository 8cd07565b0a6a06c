"""What the data look like with no structure: how large graphs are, and how common each class is."""

import numpy as np
import torch
from torch import Generator, Tensor, nn

from repro.data.graphset import GraphSet, Vocabulary
from repro.graphrcg import noise
from repro.graphrcg.batches import Batch


class Prior(nn.Module):
    """The size distribution and the marginals p^X and p^E of GraphRCG Eq. 6.

    The share of pairs that are edges follows a fitted power of n. With one share for all sizes,
    noise would bury a large sparse graph under several times its own edges.
    """

    size_counts: Tensor  # [largest + 1]
    node_marginal: Tensor  # [K]
    edge_marginal: Tensor  # [K, largest + 1]

    def __init__(self, vocabulary: Vocabulary, largest: int) -> None:
        super().__init__()
        self.register_buffer("size_counts", torch.zeros(largest + 1))
        self.register_buffer("node_marginal", torch.zeros(len(vocabulary.nodes)))
        self.register_buffer("edge_marginal", torch.zeros(len(vocabulary.edges) + 1, largest + 1))

    def fit(self, graphs: GraphSet, edge_trend: bool = True) -> None:
        counts = np.bincount(graphs.sizes)
        n = np.arange(len(counts)).clip(min=2)
        pairs = counts * n * (n - 1) / 2
        edges = np.bincount(graphs.sizes, graphs.edge_counts)
        seen = edges > 0
        slope = 0.0
        if edge_trend and seen.sum() > 1:
            slope = np.polyfit(np.log(n[seen]), np.log(edges[seen] / pairs[seen]), 1, w=np.sqrt(counts[seen]))[0]
        trend = n ** np.clip(slope, -1.0, 0.0)
        density = (trend * edges.sum() / (trend @ pairs)).clip(1e-4, 1 - 1e-4)
        labels = _shares(graphs.edges[:, 2] - 1, len(self.edge_marginal) - 1)
        self.size_counts.copy_(torch.from_numpy(counts))
        self.node_marginal.copy_(torch.from_numpy(_shares(graphs.nodes, len(self.node_marginal))))
        self.edge_marginal.copy_(torch.from_numpy(np.vstack([1 - density, np.outer(labels, density)])))

    def marginals(self, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """p^X and p^E for each graph, as [K, B, 1]."""
        known = sizes.clamp(max=len(self.size_counts) - 1)
        return self.node_marginal[:, None, None].expand(-1, len(sizes), 1), self.edge_marginal[:, known, None]

    def draw_sizes(self, count: int, least: int = 1) -> Tensor:
        """Sizes as common as in the training data, among those of `least` or more; failing any, `least` itself."""
        if least >= len(self.size_counts):
            return torch.full((count,), least, device=self.size_counts.device)
        return least + torch.multinomial(self.size_counts[least:], count, replacement=True)

    def corrupt(self, graphs: Batch, alpha: Tensor, random: Generator | None = None) -> Batch:
        """G_t ~ q(G_t | G_0) at signal levels alpha [B]."""
        px, pe = self.marginals(graphs.sizes)
        return graphs._replace(
            nodes=noise.draw(noise.forward(graphs.nodes, alpha[:, None], px), random),
            edges=noise.draw(noise.forward(graphs.edges, alpha[:, None], pe), random),
        )

    def one_hot(self, graphs: Batch) -> tuple[Tensor, Tensor]:
        nodes, edges = len(self.node_marginal), len(self.edge_marginal)
        return noise.one_hot(graphs.nodes, nodes), noise.one_hot(graphs.edges, edges)


def _shares(classes: np.ndarray, count: int) -> np.ndarray:
    """Class frequencies. A class that is never seen keeps a tiny share, so that its logarithm is finite."""
    seen = np.bincount(classes, minlength=count) + 1e-3
    return seen / seen.sum()
