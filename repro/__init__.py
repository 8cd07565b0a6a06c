"""Fast generation of graphs, molecules and cascades: `train`, `load`, `Model.sample` and `evaluate`."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

from repro.errors import ReproError

if TYPE_CHECKING:
    from repro.api import load, train
    from repro.evaluation import evaluate
    from repro.model import Model

__all__ = ["Model", "ReproError", "evaluate", "load", "train"]

# Importing torch_geometric in a notebook warns about tqdm's widgets, which nothing here uses.
warnings.filterwarnings("ignore", "IProgress not found")


def __getattr__(name: str) -> Any:
    """Import on first use: PyTorch takes seconds to load, and `repro --help` and `evaluate` can do without."""
    if name not in __all__:
        raise AttributeError(f"module 'repro' has no attribute {name!r}")
    return getattr(import_module("repro.evaluation" if name == "evaluate" else "repro.api"), name)
