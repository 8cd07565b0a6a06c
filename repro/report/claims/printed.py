"""Checks of GraphRCG's printed figures: against our recorded runs, and against real graphs."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from repro.experiments import records
from repro.experiments.contrasts import Estimate, of_trials
from repro.experiments.probes.floors import METRICS
from repro.experiments.published import printed
from repro.experiments.studies import Result
from repro.report import rows
from repro.report.benchmarks import BENCHMARKS
from repro.report.claims.probed import probe
from repro.report.claims.verdicts import Check, average, point
from repro.runs import Run

_RARE = 0.05


def reached(benchmark: str) -> Check:
    run, estimate = _latest(benchmark), None
    if run:
        scores, paper = run.info["scores"], printed(benchmark, "GraphRCG")
        count = scores["samples"] // scores["draw"]
        ratios = [(scores["mean"][name] / paper[name], scores["spread"][name] / paper[name]) for name in METRICS]
        estimate = average([_over_draws(mean, spread, count) for mean, spread in ratios])
    what = f"{BENCHMARKS[benchmark].title}: our MMD over the printed one, mean of the four"
    return Check(what, estimate, "below", 1, _budget(run), refutes=False)


def lowest_fcd(benchmark: str, rival: str) -> Check:
    run = _latest(benchmark)
    estimate = point(run.info["scores"]["mean"]["fcd"]) if run else None
    what = f"Our FCD, against {rival}'s, the lowest that is printed for another method"
    return Check(what, estimate, "below", printed(benchmark, rival)["fcd"], _budget(run), refutes=False)


def highest_validity(benchmark: str, rival: str) -> Check:
    run = _latest(benchmark)
    estimate = of_trials(run.info["scores"]["mean"]["valid"], run.info["scores"]["samples"]) if run else None
    what = f"Our validity, against {rival}'s, the highest that is printed for another method"
    return Check(what, estimate, "above", printed(benchmark, rival)["valid"] / 100, _budget(run), "%", refutes=False)


def as_good(floors: Result, scores: NDArray) -> NDArray:
    """For scores [..., METRICS], the share of the draws of real graphs that score as low."""
    return (np.array(floors["draws"]) <= scores[..., None, :]).mean(-2)


def paper_scores(benchmark: str) -> NDArray:
    return np.array([printed(benchmark, "GraphRCG")[name] for name in METRICS])


def plausible(benchmark: str) -> Check:
    """A row's mean rank among the draws is compared with each draw's own, so the four columns need no correction."""
    floors, estimate, budget = probe("floors", benchmark), None, ""
    if floors:
        own, paper = (as_good(floors, one).mean(-1) for one in (np.array(floors["draws"]), paper_scores(benchmark)))
        estimate = of_trials(float((own <= paper).mean()), len(own), "draws")
        budget = f"{len(own)} draws of {floors['test']} training graphs"
    what = f"{BENCHMARKS[benchmark].title}: draws of real graphs that rank as well as the printed row"
    return Check(what, estimate, "above", _RARE, budget, "%")


def untruncated(benchmark: str) -> Check:
    floors, estimate, budget = probe("floors", benchmark), None, ""
    figure = printed(benchmark, "Whole training set")["spectral"]
    if floors:
        whole, first = (floors[name][METRICS.index("spectral")] for name in ("whole", "truncated"))
        estimate = point(abs(whole - figure))
        budget = f"all {floors['train']} graphs score {whole:.4f}, and the first {floors['test']} score {first:.4f}"
    what = f"{BENCHMARKS[benchmark].title}: the gap from the printed {figure} to the whole split's score"
    return Check(what, estimate, "below", 0.0001, budget)  # one unit of the last printed digit


def _latest(benchmark: str) -> Run | None:
    """The gpu run if there is one."""
    return next(reversed(records.recorded(benchmark)), None)


def _budget(run: Run | None) -> str:
    return f"1 seed of {' on '.join(rows.cost(run))}, {run.info['scores']['samples']:,} samples" if run else ""


def _over_draws(mean: float, spread: float, count: int) -> Estimate:
    reach = stdtrit(count - 1, 0.975) * spread / count**0.5
    return Estimate(mean, mean - reach, mean + reach, "draws")
