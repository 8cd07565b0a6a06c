"""Checks that compare two variants of a recorded study."""

from statistics import fmean

from repro.experiments import studies
from repro.experiments.contrasts import SHARES, contrast
from repro.experiments.studies import Result, Study
from repro.report import rows
from repro.report.benchmarks import BENCHMARKS, LABELS
from repro.report.claims.verdicts import Check


def evidence(name: str) -> Result | None:
    """A recorded study, unless it is a smoke run."""
    result = studies.recorded(name)
    return result if result and result["preset"] != "quick" else None


def budget(result: Result, *variants: str) -> str:
    sides = [[trial for trial in result["trials"] if trial["variant"] == name] for name in variants]
    counts = dict.fromkeys(str(len(trials)) for trials in sides)
    seeds = f"{' and '.join(counts)} seed{'s' * (list(counts) != ['1'])}"
    minutes, first = fmean(trial["minutes"] for trials in sides for trial in trials), sides[0][0]
    return f"{seeds} of {rows.duration(minutes)} on {first['hardware']}, {first['sampling']['count']:,} samples each"


def better(study: Study, first: str, second: str, score: str) -> Check:
    """That the first variant scores better than the second: a higher share, or a lower distance or time."""
    result, share = evidence(study.name), score in SHARES
    titles = " minus ".join(f"“{study.variants[name].title}”" for name in (first, second))
    return Check(
        f"{BENCHMARKS[study.benchmark].title}, {LABELS[score]}: {titles}",
        contrast(result, first, second, score) if result else None,
        "above" if share else "below",
        0,
        budget(result, first, second) if result else "",
        " points" if share else "",
    )
