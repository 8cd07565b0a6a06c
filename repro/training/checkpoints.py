"""A checkpoint is one file: the tensors, how far the run has come, and a checksum of both."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor

from repro.errors import ReproError
from repro.storage import atomic


@dataclass
class History:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0
    compile_seconds: float = 0.0  # getting a GPU ready, outside the budget
    stage: int = 0
    stage_start: tuple[int, float] = (0, 0.0)  # steps and seconds
    budgets: list[dict[str, Any]] = field(default_factory=list)  # several if the total was changed
    hardware: list[str] = field(default_factory=list)  # several if the run was resumed on another
    curves: list[dict[str, Any]] = field(default_factory=list)


def write(path: Path, tensors: dict[str, Tensor], history: History) -> None:
    text = json.dumps(asdict(history))
    with atomic(path) as scratch:
        scratch.write_bytes(save(tensors, metadata={"history": text, "checksum": _checksum(tensors, text)}))


def read(path: Path) -> tuple[dict[str, Tensor], History]:
    with blamed(path):
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        tensors, text = load(path.read_bytes()), metadata["history"]
        if metadata.get("checksum") not in (None, _checksum(tensors, text)):  # format 1 does not require one
            raise ValueError("its checksum is wrong")
        return tensors, History(**json.loads(text))


@contextmanager
def blamed(path: Path | None) -> Iterator[None]:
    """For reading a checkpoint, and for copying its tensors, whose names and shapes may be another network's."""
    try:
        yield
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0].rstrip(":")
        raise ReproError(f"{path} is damaged ({cause}). Train in a new folder.") from None


def _checksum(tensors: dict[str, Tensor], text: str) -> str:
    total = zlib.crc32(text.encode())
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy(force=True).tobytes(), total)
    return f"{total:08x}"
