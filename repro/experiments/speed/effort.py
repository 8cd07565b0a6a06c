"""How much work a benchmark times, and which batches the baseline may choose from."""

from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Effort:
    seconds: float  # that each repeated timing lasts, at least
    multiples: tuple[float, ...]  # of our batch, at each of which `paper` is timed
    pairs: int  # the sum of n² over a draw of samples
    whole_draws: bool = True  # or else our sampler, too, is scaled from a few steps

    def quick(self) -> "Effort":
        """Seconds in all. Of `paper`'s batches it keeps the last, which suits Planar."""
        return replace(self, seconds=0.3, multiples=self.multiples[-1:], whole_draws=False)


# `paper` is fastest on a CPU when its batch fits the cache, and on a GPU when it fills the device.
# A CPU's draw is two of the sampler's batches.
EFFORTS = {"cpu": Effort(2.0, (1, 1 / 2, 1 / 6), 44_000), "cuda": Effort(0.2, (1, 2), 2**20)}


def best(tried: list[dict[str, Any]]) -> dict[str, Any]:
    """The fastest of several timings, with the batch and rate of each."""
    rates = [{"batch": one["batch"], "rate": one["rate"]} for one in tried]
    return max(tried, key=lambda one: one["rate"]) | {"tried": rates}
