"""A run is a folder: `run.json`, the weights, and the checkpoint that lets training go on."""

import hashlib
import json
from dataclasses import dataclass
from numbers import Real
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
# The entries of `info` from the start, and those that are added when training ends.
_BEGUN = dict(model=str, data=str, benchmark=str, preset=str, fingerprint=str, seed=int, settings=dict, largest=int)
_ENDED = dict(hardware=str, parameters=int, budgets=list, steps=int, minutes=Real, compile_minutes=Real, curves=list)


@dataclass
class Run:
    folder: Path
    info: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            info = json.loads((folder / INFO).read_text(encoding="utf-8"))
            if (version := info["format"]) == FORMAT:
                _check(info)
        except (FileNotFoundError, NotADirectoryError):
            raise ReproError(f"{folder} is not a run: it has no {INFO}.") from None
        except (ValueError, KeyError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ReproError(f"{folder / INFO} is damaged, or is not repro's: {cause}.") from None
        if version != FORMAT:
            raise ReproError(f"{folder} is in run format {version!r}, and this repro reads {FORMAT}. Upgrade repro.")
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

    def finish(self, weights: dict[str, torch.Tensor], outcome: dict[str, Any]) -> None:
        """Store the weights, then what training cost. The hash ties the two files, so a kill between them shows."""
        content = safetensors.torch.save(weights)
        with atomic(self.folder / WEIGHTS) as scratch:
            scratch.write_bytes(content)
        self.info |= outcome | {"weights_sha256": hashlib.sha256(content).hexdigest()}
        self.save()

    def has_weights(self) -> bool:
        """Whether training has ended, and the weights are those that `info` describes. The hash is optional."""
        if "steps" not in self.info or not (path := self.folder / WEIGHTS).exists():
            return False
        return self.info.get("weights_sha256") in (None, hashlib.sha256(path.read_bytes()).hexdigest())

    def network(self, device: torch.device) -> Any:
        """The trained `GraphRCG` or `CascadeModel`."""
        path = self.folder / WEIGHTS
        if "steps" not in self.info or not path.exists():
            raise ReproError(f"{self.folder} has no weights yet. Run its `repro train` command again to finish it.")
        model, intact = self.untrained(), self.has_weights()
        try:
            model.load_state_dict(safetensors.torch.load_file(path))
        except (SafetensorError, RuntimeError):
            intact = False
        if not intact:
            cure = "Delete it, and run the `repro train` command again to rebuild it from the checkpoint."
            cure = cure if (self.folder / CHECKPOINT).exists() else "Get a new copy of the run."
            raise ReproError(f"{path} is damaged, or is not the one that {INFO} describes. {cure}")
        return model.requires_grad_(False).to(device)

    def untrained(self) -> Any:
        with devices.seeded(self.info["seed"], torch.device("cpu")):
            if self.kind == "cascade":
                return networks.cascade_class(self.info["model"])(tuple(self.info["features"]), self.settings)
            return GraphRCG(self.vocabulary, self.info["largest"], self.settings)


def _check(info: dict[str, Any]) -> None:
    for name, kind in (_BEGUN | (_ENDED if _ENDED.keys() & info.keys() else {})).items():
        if not isinstance(info[name], kind):
            raise TypeError(f"{name!r} cannot be {info[name]!r}")
    if info["model"] == networks.GRAPHRCG:
        Vocabulary.from_json(info["vocabulary"])
    elif not isinstance(info["features"], list):
        raise TypeError("'features' must be a list")


def shipped() -> dict[str, Path]:
    """The recorded runs with weights, by their own names ("sbm-cpu") and the gpu one, if any, by its data set's."""
    folders = sorted(path.parent for path in RECORDED.glob(f"*/{WEIGHTS}"))  # so gpu comes after cpu, and wins
    return {folder.name.split("-")[0]: folder for folder in folders} | {folder.name: folder for folder in folders}
