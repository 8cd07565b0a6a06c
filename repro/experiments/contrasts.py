"""95% intervals: of one variant's score, and of the difference or ratio between two variants of a study."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from repro import data
from repro.errors import require_known
from repro.experiments.scoring import Scores
from repro.experiments.studies import Result

SHARES = ("vun", "valid", "connected", "unique", "novel", "atom_stable", "mol_stable")
Z = 1.96  # standard errors on either side of a 95% interval


class Estimate(NamedTuple):
    """`over` names what varies within the interval. Where it is empty there is no interval, and the ends are infinite."""

    value: float
    low: float = -math.inf
    high: float = math.inf
    over: str = ""


class _Sample(NamedTuple):
    mean: float
    variance: float
    size: int


def scores_of(result: Result, variant: str) -> list[Scores]:
    """A variant's scores for each seed, with its sampling time as the score "seconds"."""
    require_known("variant", variant, dict.fromkeys(trial["variant"] for trial in result["trials"]))
    return [
        trial["scores"] | {"mean": trial["scores"]["mean"] | {"seconds": trial["sampling"]["seconds"]}}
        for trial in result["trials"]
        if trial["variant"] == variant
    ]


def contrast(result: Result, first: str, second: str, score: str, *, ratio: bool = False) -> Estimate:
    """The first variant's score minus the second's or, given `ratio`, divided by it.

    If either has several seeds, the interval is over "seeds": Welch's, or Student's if the other has only one.
    Otherwise it shows the noise of sampling alone: Welch's over "draws" for a distance, and Newcombe's over "samples"
    for a share. A ratio's is found on the log scale. The variants count as independent, so it errs wide if they share
    their runs. The value is nan if a trial lacks the score, or if a ratio divides by 0.
    """
    sides = scores_of(result, first), scores_of(result, second)
    kind = data.kind(result["benchmark"])
    a, b = (_sample([one["mean"].get(score, math.nan) for one in side], chance(side, score, kind)) for side in sides)
    value = a.mean - b.mean if not ratio else a.mean / b.mean if b.mean else math.nan
    if not (value > 0 if ratio else math.isfinite(value)):
        return Estimate(value)
    if a.size + b.size > 2:
        over, reach = "seeds", _between_means(a, b, ratio)
    elif all(score in one["spread"] for (one,) in sides):
        a, b = (_Sample(s["mean"][score], s["spread"][score] ** 2, s["samples"] // s["draw"]) for (s,) in sides)
        over, reach = "draws", _between_means(a, b, ratio)
    elif all(counts := [denominator(one, score, kind) for (one,) in sides]):
        scale = math.log if ratio else float
        (a_low, a_high), (b_low, b_high) = (
            [abs(scale(end) - scale(x.mean)) for end in wilson(x.mean, count)] for x, count in zip((a, b), counts)
        )
        over, reach = "samples", (math.hypot(a_low, b_high), math.hypot(a_high, b_low))
    else:
        return Estimate(value)
    if ratio:
        return Estimate(value, value * math.exp(-reach[0]), value * math.exp(reach[1]), over)
    return Estimate(value, value - reach[0], value + reach[1], over)


def chance(seeds: Sequence[Scores], score: str, kind: str) -> float:
    """The variance that sampling alone gives a share. A few seeds can agree more closely than that, but only by luck."""
    known = [(one["mean"][score], denominator(one, score, kind)) for one in seeds if score in one["mean"]]
    return sum(share * (1 - share) / count for share, count in known if count) / len(seeds)


def over_seeds(values: Sequence[float], least_variance: float = 0.0) -> Estimate:
    """The mean, with Student's interval if there are several values."""
    mean, variance, size = _sample(values, least_variance)
    if size < 2:
        return Estimate(mean)
    reach = _reach((variance / size, size - 1))
    return Estimate(mean, mean - reach, mean + reach, "seeds")


def paired(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The mean difference between two tables [seeds, cases] of outcomes on the same test cases.

    The variance over cases and that over seeds are added. The residual is in both, so the interval errs wide.
    """
    gaps = np.asarray(first, float) - np.asarray(second, float)
    samples = [_sample(gaps.mean(axis).tolist()) for axis in (0, 1)]
    mean, reach = samples[0].mean, _reach(*((x.variance / x.size, x.size - 1) for x in samples if x.size > 1))
    return Estimate(mean, mean - reach, mean + reach, "cases and seeds" if len(gaps) > 1 else "cases")


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% Wilson interval of a share of `count` trials."""
    pull = Z**2 / count
    centre, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (centre - half) / (1 + pull)), min(1.0, (centre + half) / (1 + pull))


def of_trials(share: float, count: int, over: str = "samples") -> Estimate:
    """A share of `count` trials, with Wilson's interval."""
    return Estimate(share, *wilson(share, count), over)


def denominator(scores: Scores, score: str, kind: str) -> int:
    """How many trials a score is a share of. It is 0 for a distance, and for atoms, which are not independent."""
    if score not in SHARES or score == "atom_stable":
        return 0
    count, mean = int(scores["samples"]), scores["mean"]
    if kind == "molecule" and score in ("unique", "novel"):
        count = round(count * mean["valid"])
        return count if score == "unique" else round(count * mean.get("unique", 0))
    return count


def _sample(values: Sequence[float], least_variance: float = 0.0) -> _Sample:
    variance = max(float(np.var(values, ddof=1)), least_variance) if len(values) > 1 else 0.0
    return _Sample(float(np.mean(values)), variance, len(values))


def _between_means(a: _Sample, b: _Sample, ratio: bool) -> tuple[float, float]:
    if ratio:  # the variance of a logarithm, to first order
        a, b = (x._replace(variance=x.variance / x.mean**2) for x in (a, b))
    if min(a.size, b.size) > 1:
        reach = _reach(*((x.variance / x.size, x.size - 1) for x in (a, b)))
    else:  # the lone seed is taken to vary as the other variant's do
        reach = _reach(((a.variance + b.variance) * (1 / a.size + 1 / b.size), a.size + b.size - 2))
    return reach, reach


def _reach(*terms: tuple[float, int]) -> float:
    """Half the interval for a sum of variances, each with its degrees of freedom (Welch and Satterthwaite)."""
    if not (total := sum(variance for variance, _ in terms)):
        return 0.0
    freedom = 1 / sum((variance / total) ** 2 / degrees for variance, degrees in terms)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(total)
