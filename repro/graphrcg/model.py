"""GraphRCG's three networks, and the prediction that training and sampling share."""

import torch
from torch import Tensor, nn

from repro.data.graphset import Vocabulary
from repro.graphrcg import noise
from repro.graphrcg.batches import Batch
from repro.graphrcg.denoiser import Denoiser
from repro.graphrcg.encoder import Census, Encoder, Handmade
from repro.graphrcg.prior import Prior
from repro.graphrcg.representation import RepresentationGenerator
from repro.graphrcg.settings import Settings
from repro.graphrcg.transformer import Transformer


class GraphRCG(nn.Module):
    def __init__(self, vocabulary: Vocabulary, largest: int, settings: Settings) -> None:
        super().__init__()
        self.vocabulary, self.settings = vocabulary, settings
        classes = len(vocabulary.nodes), len(vocabulary.edges) + 1
        self.prior = Prior(vocabulary, largest)
        self.denoiser = (Denoiser if settings.network == "fast" else Transformer)(*classes, settings)
        if size := settings.code_size:
            counted = Handmade if settings.code == "handmade" else Census
            self.encoder = Encoder(*classes, size) if settings.code == "learned" else counted(size)
            self.generator = RepresentationGenerator(size, settings.generator_blocks, settings.generator_width)

    @property
    def device(self) -> torch.device:
        return self.prior.size_counts.device

    def encode(self, graphs: Batch) -> Tensor:
        return self.encoder(*self.prior.one_hot(graphs), graphs.layout)

    def code_level(self, alpha: Tensor) -> Tensor:
        """The representation's signal level when the graph's is alpha.

        Its path never sees the graph. If it runs ahead, it is settled before the graph can contradict it.
        """
        return 1 - (1 - alpha) ** self.settings.code_lead

    def predict(
        self, noisy: Batch, alpha: Tensor, guide: Tensor | None = None, seats: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits of the clean nodes and edges (Eq. 7). `seats` are a `Census`'s.

        Bayes' rule gives the part that an entry's own noisy class explains, log q(z_t | z_0) + log p(z_0).
        The fast network adds what the rest of the graph says.
        """
        if guide is None:
            guide = alpha.new_zeros(len(alpha), 1 + self.settings.code_size)
        given = *self.prior.one_hot(noisy), noisy.layout, alpha, guide
        if self.settings.network == "transformer":
            return self.denoiser(*given)
        x, e = self.denoiser(*given, seats)
        px, pe = self.prior.marginals(noisy.sizes)

        def own(zt: Tensor, p: Tensor) -> Tensor:
            return (noise.likelihood(zt, alpha[:, None], p) * p + 1e-30).log()

        return x + own(noisy.nodes, px), e + own(noisy.edges, pe)


def as_guide(h: Tensor) -> Tensor:
    """h behind a 1, which tells the denoiser that it is guided."""
    return torch.cat([torch.ones_like(h[..., :1]), h], -1)
