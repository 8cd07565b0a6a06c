"""Every kind of generator by name. A cascade model is imported on first use, since torch_geometric is slow to load."""

from pkgutil import resolve_name
from typing import Any

from repro.errors import require_known
from repro.graphrcg.settings import Settings

GRAPHRCG, PDDM = "graphrcg", "pddm"
_CASCADE_MODELS = {
    PDDM: "pddm.model:PDDM",
    "dava": "baselines.dava:DAVA",
    "grapharm": "baselines.grapharm:GraphARM",
    "dagg": "baselines.dagg:DAGG",
    "gvae-mm": "baselines.gvae_mm:GVAEMM",
    "dvae": "baselines.dvae:DVAE",
    "graphvae": "baselines.graphvae:GraphVAE",
    "graphrnn": "baselines.graphrnn:GraphRNN",
    "attachment": "baselines.attachment:Attachment",
    "star": "baselines.star:Star",
}
MODELS = (GRAPHRCG, *_CASCADE_MODELS)


def cascade_class(model: str) -> Any:
    """The `CascadeModel` of this name."""
    require_known("model for cascades", model, _CASCADE_MODELS)
    return resolve_name(f"repro.{_CASCADE_MODELS[model]}")


def default_settings(model: str) -> Any:
    return Settings() if model == GRAPHRCG else cascade_class(model).Settings()
