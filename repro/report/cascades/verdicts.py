"""Sentences on the claims of PDDM's Tables 2, 3 and 5, worked out from a full result. A smoke run gives none."""

from collections.abc import Callable, Iterable, Iterator
from statistics import fmean

from repro.experiments.cascades.studies import ABLATIONS, BASELINES, FULL_MODEL, VARIANTS
from repro.experiments.contrasts import Estimate, contrast, scores_of
from repro.experiments.studies import Result
from repro.report import rows
from repro.report.benchmarks import BENCHMARKS
from repro.report.markup import Html, block, tag
from repro.report.studies import on_stand_in

CLAIMED_RATIO = 1 - 0.156  # of PDDM's mean MMD to the best baseline's


def verdict(sentences: Callable[[Result], Iterable[str]], recorded: Result | None, build: Result) -> Html:
    """From the recorded result or, without one, from a full build on the real data."""
    title = BENCHMARKS[build["benchmark"]].title
    if not recorded and (build["preset"] == "quick" or on_stand_in(build)):
        return block(tag("p", "No verdict: that needs a recorded run, or a full build on the real data."), title=title)
    items = (tag("li", sentence) for sentence in sentences(recorded or build))
    return block(tag("ul", *items), title=f"{title}, from {'the recorded run' if recorded else 'this build'}")


def mean(result: Result, variant: str, score: str) -> float:
    return fmean(one["mean"][score] for one in scores_of(result, variant))


def best_baseline(result: Result) -> str:
    return min(BASELINES, key=lambda name: mean(result, name, "mmd"))


def side(estimate: Estimate, of: float, below: str, above: str, neither: str) -> str:
    """The words for where the whole interval lies."""
    return below if estimate.high < of else above if estimate.low > of else neither


def listed(names: Iterable[str]) -> str:
    return "; ".join(names) or "none"


def comparison(result: Result) -> Iterator[str]:
    best = best_baseline(result)
    yield f"The best of the seven baselines is {BASELINES[best]}, with a mean MMD of {mean(result, best, 'mmd'):.2g}."
    for name in ("pddm", "paper"):
        ratio = contrast(result, name, best, "mmd", ratio=True)
        lead = side(ratio, 1, "It is better", "It is worse", "The seeds do not tell the two apart")
        claim = side(ratio, CLAIMED_RATIO, "exceeded", "not reached", "within the interval")
        yield f"{VARIANTS[name].title}: {_times(ratio)} that MMD. {lead}, and the claimed 15.6% is {claim}."
    real, spread = (result["real"][part]["mmd"] for part in ("mean", "spread"))
    yield (
        f"PDDM's mean MMD is {mean(result, 'pddm', 'mmd'):.2g}. Real data scores {real:.2g} ± {spread:.2g}, "
        f"fitted attachment {mean(result, 'attachment', 'mmd'):.2g}, and the star {mean(result, 'star', 'mmd'):.2g}."
    )


def diversity(result: Result) -> Iterator[str]:
    for score in ("unique", "novel"):
        ours, paper, *others = (mean(result, name, score) for name in ("pddm", "paper", *BASELINES))
        yield (
            f"{score.capitalize()}: {ours:.1%} of PDDM's samples, {paper:.1%} under the paper's settings, and "
            f"{result['real']['mean'][score]:.1%} of real cascades. The baselines run from {min(others):.1%} to "
            f"{max(others):.1%}."
        )
    ours, paper, *others = (mean(result, name, "seconds") for name in ("pddm", "paper", *BASELINES))
    yield (
        f"PDDM samples the test split in {ours:.1f} s, or {paper:.1f} s under the paper's settings. "
        f"The baselines take {min(others):.1f} to {max(others):.1f} s."
    )


def ablations(result: Result) -> Iterator[str]:
    titles = {name: variant.title for name, variant in ABLATIONS.variants.items()}
    ratios = {name: contrast(result, name, full, "mmd", ratio=True) for name, full in FULL_MODEL.items()}
    raises, lowers, same = "Raises the mean MMD", "Lowers the mean MMD", "No change that the seeds can show"
    effects = {titles[name]: side(ratio, 1, lowers, raises, same) for name, ratio in ratios.items()}
    for effect in (raises, lowers, same):
        yield f"{effect}: {listed(title for title in effects if effects[title] == effect)}."
    five = [name for name, full in FULL_MODEL.items() if full == "pddm"]
    worst = max(five, key=lambda name: ratios[name].value)
    yield f"Of the five, the highest mean MMD is that of “{titles[worst]}”: {_times(ratios[worst])} the full model's."
    time = contrast(result, "no_attention", "pddm", "seconds", ratio=True)
    quickest = min(five, key=lambda name: mean(result, name, "seconds"))
    yield f"Without attention, sampling takes {_times(time)} as long. The quickest of the five is “{titles[quickest]}”."


def _times(ratio: Estimate) -> str:
    value, interval = rows.contrast_cell(ratio, signed=False)
    return f"{value} times" + f" (95% interval {interval})" * bool(interval)
