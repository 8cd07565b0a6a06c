"""A trained generator, as Python users hold it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from repro import out_of_memory
from repro.runs import Run
from repro.storage import require_free
from repro.training import devices
from repro.training.team import Team, together

MAX_SAMPLES = 10_000_000


class Model(ABC):
    """What `train` and `load` return. `info` holds its run's settings, cost and training curves."""

    def __init__(self, run: Run, device: str | None = None) -> None:
        self.info, self.kind = run.info, run.kind
        self.network = run.network(devices.choose(device, cascades=run.kind == "cascade"))

    def __repr__(self) -> str:
        cost = f"{self.info['minutes']:.1f} minutes on {self.info['hardware']}"
        return f"<{type(self.network).__name__} for {self.info['data']}: {cost}>"

    @property
    def is_valid(self) -> Callable[[Any], bool] | None:
        """The test of one graph or SMILES, if this kind of data has one."""
        return None

    @abstractmethod
    def sample(self, n: Any = None, **options: Any) -> Any:
        """`n` samples, invalid ones included."""

    def write(
        self, path: str | PathLike[str], n: Any = None, *, overwrite: bool = False, **options: Any
    ) -> tuple[int, int | None]:
        """Write what `sample` gives to a file. Returns how many there were and, if there is a test, how many passed.

        A file that exists is refused, unless `overwrite` is true. Under torchrun, every process makes this call: they
        share the drawing, and rank 0 writes.
        """
        with together() as team, out_of_memory.explained():
            if team.leads:
                require_free(Path(path), overwrite)
            count, valid = team.agree(self._write(Path(path), n, team, **options))
        return count, valid

    @abstractmethod
    def _write(self, path: Path, n: Any, team: Team, **options: Any) -> tuple[int, int | None]:
        """Only the leader's result counts."""
