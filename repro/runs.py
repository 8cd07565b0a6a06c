"""A run is a folder: `run.json`, the weights, and the checkpoint that lets training go on."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError

from repro import networks
from repro.data.dataset import Kind
from repro.data.graphset import Vocabulary
from repro.errors import ReproError
from repro.graphrcg.model import GraphRCG
from repro.storage import atomic
from repro.training import devices

FORMAT = 1
RECORDED = Path(__file__).parent / "recorded"
INFO, WEIGHTS, CHECKPOINT = "run.json", "weights.safetensors", "checkpoint.safetensors"
SAMPLES = {"graph": "samples.g6.xz", "molecule": "samples.smi.xz", "cascade": "samples.parquet"}
SCORED = {"sampling", "scores", "real", "rdkit", "properties"}  # what scoring adds to a run's `info`


@dataclass
class Run:
    folder: Path
    info: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            info = json.loads((folder / INFO).read_text(encoding="utf-8"))
            version = info["format"]
        except (FileNotFoundError, NotADirectoryError):
            raise ReproError(f"{folder} is not a run: it has no {INFO}.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise ReproError(f"{folder / INFO} is damaged: {error}.") from None
        if version != FORMAT:
            raise ReproError(f"{folder} is in run format {version}, and this repro reads {FORMAT}. Upgrade repro.")
        return cls(folder, info)

    @property
    def kind(self) -> Kind:
        return self.vocabulary.kind if self.info["model"] == networks.GRAPHRCG else "cascade"

    @property
    def settings(self) -> Any:
        """The model's `Settings`. One that is newer than the run has its default, which is how that run behaved."""
        return networks.default_settings(self.info["model"]).but(**self.info["settings"])

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_json(self.info["vocabulary"])

    def save(self) -> None:
        with atomic(self.folder / INFO) as scratch:
            scratch.write_text(json.dumps(self.info, indent=1) + "\n", encoding="utf-8")

    def network(self, device: torch.device) -> Any:
        """The trained `GraphRCG` or `CascadeModel`."""
        path = self.folder / WEIGHTS
        if not path.exists():
            raise ReproError(f"{self.folder} has no weights yet. Run its `repro train` command again to finish it.")
        model = self.untrained()
        try:
            model.load_state_dict(safetensors.torch.load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ReproError(f"{path} is damaged, or is not this run's: {str(error).splitlines()[0]}") from None
        return model.requires_grad_(False).to(device)

    def untrained(self) -> Any:
        with devices.seeded(self.info["seed"], torch.device("cpu")):
            if self.kind == "cascade":
                return networks.cascade_class(self.info["model"])(tuple(self.info["features"]), self.settings)
            return GraphRCG(self.vocabulary, self.info["largest"], self.settings)


def shipped() -> dict[str, Path]:
    """The recorded runs with weights, by their own names ("sbm-cpu") and the gpu one, if any, by its data set's."""
    folders = sorted(path.parent for path in RECORDED.glob(f"*/{WEIGHTS}"))  # so gpu comes after cpu, and wins
    return {folder.name.split("-")[0]: folder for folder in folders} | {folder.name: folder for folder in folders}
