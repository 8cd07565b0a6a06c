"""Every dial of GraphRCG. A preset, a variant or an ablation is one set of values."""

from dataclasses import dataclass

from repro.errors import ReproError
from repro.training.settings import BaseSettings, within

SAMPLER_SETTINGS = ("steps", "step_shape", "eta", "release")


@dataclass(frozen=True)
class Settings(BaseSettings):
    # The denoiser
    layers: int = 8
    pair_layers: int = 8  # at most how many of the layers, evenly spread, also update the pairs
    node_width: int = 64
    pair_width: int = 24
    heads: int = 4
    triangles: int = 8  # channels of the triangle multiplication

    # The representation
    code_size: int = within(8, 0, 4_096)  # the dimension of h; 0 trains a model without it
    code_lead: float = within(4.0, 0.1, 100)  # h has signal level 1 - (1 - alpha)^lead when the graph has alpha
    code_dropout: float = 0.5  # the share of training examples that do not see h
    alignment: float = within(0.02, 0, 100)  # the weight of L_AG beside L_GG per node

    # Training
    batch_nodes: int = 256
    buckets: int = 16  # the number of padded sizes
    noise_shape: tuple[float, float] = (1.0, 2.0)  # see `noise.signal_level`
    emphasis: float = 0.9  # L_GG has weight 1 / (1 - emphasis * alpha)
    learning_rate: float = 0.02
    weight_decay: float = 0.02
    compile: bool = False  # fuse the layers' kernels when training on a GPU

    # Sampling
    steps: int = 100
    step_shape: tuple[float, float] = (1.0, 2.0)
    eta: float = 0.1  # the share of fresh noise in a step
    release: float = 0.75  # the signal level at which guidance stops

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.node_width % self.heads or self.pair_width % 2:
            raise ReproError(
                f"heads ({self.heads}) must divide node_width ({self.node_width}), "
                f"and pair_width ({self.pair_width}) must be even."
            )
