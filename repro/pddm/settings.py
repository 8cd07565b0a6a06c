"""Every dial of PDDM. A preset, a variant or an ablation is one set of values."""

from dataclasses import dataclass
from typing import Any, Literal

from repro.errors import ReproError
from repro.training.optimiser import ADAM_SHARE
from repro.training.settings import BaseSettings, within

SAMPLER_SETTINGS = ("pick", "reverse", "start", "noise", "prior_weight", "ddpm_steps")  # these need no retraining


@dataclass(frozen=True)
class Settings(BaseSettings):
    # The method
    order: Literal["learned", "chi2"] = "learned"
    prior: Literal["bilinear", "additive"] = "bilinear"
    process: Literal["absorbing", "ddpm"] = "absorbing"

    # The networks
    denoiser: Literal["gat", "gcn"] = "gat"
    layers: int = within(1, 1, 16)  # of message passing, each reaching one ancestor further
    width: int = within(48, 1, 4_096)
    heads: int = 4
    step_embedding: bool = True

    # Training
    loss: Literal["cross_entropy", "squared"] = "cross_entropy"
    batch_users: int = 2_048  # a batch is as many cascades as have this many users, and at least one
    batch_steps: int = 128  # at most how many steps of each cascade one pass scores
    epochs: int = 15  # training ends here even with budget left: beyond it, the networks learn the cascades by heart
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = 0.02  # Muon's; Adam's is 0.15 of it
    weight_decay: float = 0.02

    # Sampling. Above 0.01, noise and prior_weight make the validation scores of Weibo or PHEME worse.
    pick: Literal["sample", "best"] = "sample"  # how the denoiser's scores become a parent
    reverse: Literal["closed", "loop", "none"] = "closed"
    start: Literal["prior", "gaussian"] = "prior"  # G_T
    noise: float = within(0.01, 0, 100)  # lambda
    prior_weight: float = within(0.01, 0, 100)
    ddpm_steps: int = within(25, 1, 1_000)  # for the process "ddpm", which has no use for the five above

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise ReproError(f"heads ({self.heads}) must divide width ({self.width}).")


PRESETS: dict[str, dict[str, Any]] = {
    "quick": dict(width=32, batch_users=512),
    "paper": dict(
        order="chi2",
        prior="additive",
        layers=2,
        loss="squared",
        batch_users=1,
        batch_steps=1,
        epochs=60,
        optimiser="adam",
        learning_rate=5e-4 / ADAM_SHARE,
        weight_decay=0.0,
        pick="best",
        reverse="loop",
        noise=1.0,
        prior_weight=1.0,
    ),
}

# The rows of the paper's Table 5.
ABLATIONS: dict[str, dict[str, Any]] = {
    "gaussian_start": dict(start="gaussian"),
    "plain_ddpm": dict(process="ddpm"),
    "no_reverse": dict(reverse="none"),
    "no_attention": dict(denoiser="gcn"),
    "no_step_embedding": dict(step_embedding=False),
}
