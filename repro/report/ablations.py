"""What the pages of GraphRCG's Tables 4 and 6 show beside a study's table."""

from statistics import fmean

from repro.experiments.studies import Result, Study
from repro.report import rows
from repro.report.benchmarks import BENCHMARKS
from repro.report.claims.variants import evidence
from repro.report.markup import Html, block, tag


def budgets(*studies: Study) -> Html:
    """For each study, how much its recorded run can tell."""
    lines = (
        tag("p", tag("b", f"{BENCHMARKS[one.benchmark].title}. "), _budget(one, evidence(one.name))) for one in studies
    )
    return block(*lines)


def _budget(study: Study, result: Result | None) -> str:
    if not result:
        return "No run is recorded, and a smoke run is far too small to tell."
    trials = result["trials"]
    minutes, steps = fmean(trial["minutes"] for trial in trials), [trial["steps"] for trial in trials]
    spent = (
        f"Each variant trained for {rows.duration(minutes)} on {trials[0]['hardware']}, which gave {min(steps):,} to "
        f"{max(steps):,} steps, with the cheap ones of the encoder and the representation generator. "
        f"Sampling took {trials[0]['settings']['steps']} steps."
    )
    if round(minutes, 1) >= study.minutes:
        return spent
    return (
        f"{spent} That is short of the study's {study.minutes:g} minutes, and too little to rank fully trained models."
    )
