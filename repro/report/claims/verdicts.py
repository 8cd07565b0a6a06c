"""How evidence becomes a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import fmean
from typing import Literal

from repro.experiments.contrasts import Estimate


class Verdict(Enum):
    HOLDS = "Holds"
    FAILS = "Does not hold"
    UNTOLD = "Cannot be told at this budget"


@dataclass(frozen=True)
class Check:
    """A figure that must lie on one side of a bar. Its estimate is None if the run behind it is not recorded."""

    what: str
    estimate: Estimate | None
    side: Literal["above", "below"]
    bar: float
    budget: str = ""
    unit: Literal["", "%", " points"] = ""  # either shows a share as a percentage
    refutes: bool = True  # False where a shortfall may be our model's, and not the paper's

    @property
    def verdict(self) -> Verdict:
        """The whole interval must be clear of the bar."""
        if self.estimate is None:
            return Verdict.UNTOLD
        above, below = self.estimate.low > self.bar, self.estimate.high < self.bar
        met, missed = (above, below) if self.side == "above" else (below, above)
        return Verdict.HOLDS if met else Verdict.FAILS if missed and self.refutes else Verdict.UNTOLD


@dataclass(frozen=True)
class Claim:
    text: str
    source: str  # where the paper makes it
    page: str  # ours, relative to the notebooks and without an extension
    checks: Sequence[Check]

    @property
    def verdict(self) -> Verdict:
        """It holds if every check does, and fails if any does."""
        verdicts = {check.verdict for check in self.checks}
        if Verdict.FAILS in verdicts:
            return Verdict.FAILS
        return Verdict.HOLDS if verdicts == {Verdict.HOLDS} else Verdict.UNTOLD


def point(value: float) -> Estimate:
    """A figure that is judged as it stands, with no interval."""
    return Estimate(value, value, value)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """Their mean. Its interval takes their errors to move together, so it errs wide."""
    value, low, high = (fmean(one[k] for one in estimates) for k in range(3))  # type: ignore[misc]
    bases = dict.fromkeys(one.over for one in estimates)
    return Estimate(value, low, high, " and ".join(bases) * all(bases))
