"""Checks on what the probes of GraphRCG's recorded models found."""

import numpy as np
from numpy.typing import ArrayLike

from repro.experiments import studies
from repro.experiments.contrasts import Estimate, of_trials, over_seeds
from repro.experiments.probes.two_sample import chance_below
from repro.experiments.studies import Result
from repro.report import rows
from repro.report.benchmarks import BENCHMARKS
from repro.report.claims.verdicts import Check

_AUDIBLE = 0.1  # a spread at which h has a hundredth of the variance of Eq. 1's noise
_ALIGNED = 0.02  # the energy distance of a shift by about 0.3 standard deviations in every coordinate
_COPIED = 0.6  # the chance, if a fifth of the samples are copies and the rest are like held-out graphs
_FEW, _MOSTLY = 0.05, 0.5


def survives_noise() -> Check:
    found, estimate, budget = probe("collapse", "qm9"), None, ""
    if found:
        estimate = over_seeds(found["printed"])
        budget = f"{len(found['printed'])} seeds of {found['steps']} steps"
        budget += f"; with our covariance term it is {np.mean(found['repaired']):.2f}"
    return Check("QM9: the spread of h, beside noise of spread 1", estimate, "above", _AUDIBLE, budget)


def aligned(benchmark: str) -> Check:
    found = probe("figure5", benchmark)
    estimate = Estimate(*found["tests"][0]["energy"]) if found else None
    what = f"{BENCHMARKS[benchmark].title}: energy distance from generated to training representations"
    return Check(what, estimate, "below", _ALIGNED, model_cost(found))


def blends_valid() -> Check:
    found, estimate = probe("figure4", "planar"), None
    if found:
        valid = np.array(found["valid"][1:-1])  # the ratios share their noise, so only the repeats count as trials
        estimate = of_trials(valid.mean(), valid.shape[1])
    return Check("Planar: valid graphs between the two ends", estimate, "above", _MOSTLY, model_cost(found), "%")


def halves(table: ArrayLike) -> list[Estimate]:
    """A statistic [ratios, repeats]'s change from the first ratio to the inner ones, and from those to the last.

    Both are signed so that a change toward the last ratio's mean is positive.
    """
    first, *inner, last = np.asarray(table, float)
    middle, toward = np.mean(inner, 0), 1 if last.mean() >= first.mean() else -1
    return [over_seeds((toward * gap).tolist())._replace(over="samples") for gap in (middle - first, last - middle)]


def moves(benchmark: str) -> list[Check]:
    """That the blends' edge counts lie strictly between those of the two ends."""
    found, title = probe("figure4", benchmark), BENCHMARKS[benchmark].title
    estimates = halves(found["edges"]) if found else [None, None]
    legs = "from the first end to the blends", "from the blends to the second end"
    return [
        Check(f"{title}: change in edges {leg}", estimate, "above", 0, model_cost(found))
        for leg, estimate in zip(legs, estimates, strict=True)
    ]


def not_copied(benchmark: str) -> Check:
    found, estimate = probe("memorisation", benchmark), None
    if found:
        near = np.array(found["distances"]["samples"]) <= np.median(found["distances"]["near copies"])
        estimate = of_trials(near.mean(), len(near))
    what = f"{BENCHMARKS[benchmark].title}: samples as near a training graph as the median near copy is"
    return Check(what, estimate, "below", _FEW, model_cost(found), "%")


def not_nearer(benchmark: str) -> Check:
    found = probe("memorisation", benchmark)
    estimate = chance_below(found["distances"]["samples"], found["distances"]["held out"]) if found else None
    what = f"{BENCHMARKS[benchmark].title}: chance that a sample is nearer the training graphs than a held-out one is"
    return Check(what, estimate, "below", _COPIED, model_cost(found), "%")


def model_cost(found: Result | None) -> str:
    return f"1 seed of {rows.duration(found['model']['minutes'])} on {found['model']['hardware']}" if found else ""


def probe(name: str, benchmark: str) -> Result | None:
    """What a recorded probe found on one benchmark."""
    return (studies.recorded(name) or {}).get(benchmark)
