"""How long a run trains."""

import math
from dataclasses import dataclass

from repro.errors import ReproError, require_number, require_whole


@dataclass(frozen=True)
class Budget:
    """How long a whole run trains: `minutes`, or else `steps`."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise ReproError("Give a budget in minutes or in steps, not both.")
        if self.minutes is None:
            object.__setattr__(self, "steps", require_whole("budget in steps", self.steps, 1, 10**12))
        else:
            object.__setattr__(self, "minutes", require_number("budget in minutes", self.minutes, 1e-6, 1e7))

    def used(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / 60 / (self.minutes or math.inf)
