"""Every dial of GraphRCG. A preset, a variant or an ablation is one set of values."""

from dataclasses import dataclass
from typing import Literal

from repro.errors import ReproError
from repro.training.settings import BaseSettings, within

SAMPLER_SETTINGS = ("steps", "step_shape", "eta", "settle", "doubt", "release", "gradient_scale")


@dataclass(frozen=True)
class Settings(BaseSettings):
    # The denoiser
    network: Literal["fast", "transformer"] = "fast"  # ours, or the paper's
    features: Literal["walks", "resistance", "communities", "digress", "none"] = "walks"  # see `features.describe`
    layers: int = 8
    pair_layers: int = 8  # at most how many of the fast network's layers, evenly spread, also update the pairs
    node_width: int = 64
    pair_width: int = 24
    heads: int = 4
    triangles: int = 8  # channels of the fast network's triangle multiplication

    # The representation
    code: Literal["learned", "handmade", "census"] = "learned"  # see `encoder`
    code_size: int = within(8, 0, 4_096)  # the dimension of h; 0 trains a model without it
    code_lead: float = within(4.0, 0.1, 100)  # h has signal level 1 - (1 - alpha)^lead when the graph has alpha
    code_dropout: float = 0.5  # the share of training examples that do not see h
    whitening: float = within(1.0, 0, 100)  # the weight of the term that keeps the encoder from collapsing
    generator_blocks: int = 3
    generator_width: int = 96
    generator_share: float = within(0.06, 0.01, 0.5)  # of the budget, at most; each 1% buys at most 500 steps
    guidance: Literal["stepwise", "fixed", "gradient"] = "stepwise"  # Eq. 11, 15 or 14
    alignment: float = within(0.02, 0, 100)  # the weight of L_AG beside L_GG per node

    # The noise
    schedule: Literal["power", "cosine"] = "power"  # cosine ignores noise_shape and step_shape
    edge_trend: bool = True  # whether the marginal share of edges depends on the graph's size

    # Training
    batch_nodes: int = 256
    buckets: int = 16  # the number of padded sizes
    noise_shape: tuple[float, float] = (1.0, 2.0)  # see `noise.signal_level`
    emphasis: float = 0.9  # L_GG has weight 1 / (1 - emphasis * alpha)
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = 0.02
    weight_decay: float = 0.02  # Muon's
    compile: bool = False  # fuse the fast network's kernels when training on a GPU

    # Sampling
    steps: int = 100
    step_shape: tuple[float, float] = (1.0, 2.0)
    eta: float = 0.1  # the share of fresh noise in a step
    settle: float = 1.0  # past this signal level, the denoiser is still told this one, and all noise is fresh
    doubt: float = 0.0  # past `settle`, an entry is drawn again only if its chance of being wrong is at least this
    release: float = 0.75  # the signal level at which guidance stops
    gradient_scale: float = within(1.0, 0, 1_000)  # lambda of Eq. 14

    @property
    def replayable(self) -> bool:
        """Whether a step can be a CUDA graph. DiGress's features need eigenvectors, for which a GPU waits on the host."""
        return self.features != "digress" and self.code != "handmade"

    @property
    def seated(self) -> bool:
        """Whether the representation also says which nodes share a community. See `encoder.Census`."""
        return self.code == "census" and self.code_size > 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.node_width % self.heads or self.pair_width % 2:
            raise ReproError(
                f"heads ({self.heads}) must divide node_width ({self.node_width}), "
                f"and pair_width ({self.pair_width}) must be even."
            )
        if self.code != "learned" and (self.alignment or self.guidance == "gradient"):
            raise ReproError(
                f"The representation here is code={self.code}, which has no gradient. "
                "Alignment and gradient guidance need code=learned."
            )
        if self.seated and (self.code_size < 2 or self.network != "fast"):
            raise ReproError("code=census needs network=fast, and a code_size of 1 more than the most communities.")
