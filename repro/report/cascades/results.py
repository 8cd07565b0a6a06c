"""What the pages of PDDM's Tables 2, 3 and 5 show, besides their studies' tables."""

from collections.abc import Sequence
from dataclasses import replace

from repro import api, data
from repro.experiments import records, studies
from repro.experiments.cascades import speed as cascade_speed
from repro.experiments.cascades.studies import VARIANTS, narrow
from repro.report import rows, tables
from repro.report.benchmarks import BENCHMARKS
from repro.report.cascades import pictures as cascade_pictures
from repro.report.cascades import verdicts as cascade_verdicts
from repro.report.markup import Html, block, note
from repro.report.parameters import Parameters
from repro.report.rows import Cell, Row
from repro.report.studies import Shown
from repro.report.style import Kind, cards


def full_model_rows(benchmark: str) -> list[Row]:
    """The shipped model, which learned from cascades of every size, on the comparison's test cascades."""
    return [
        Row(Kind.RECORDED, "PDDM, shipped weights", rows.score_cells([run.info["narrow"]], benchmark), rows.cost(run))
        for run in records.recorded(benchmark)
        if "narrow" in run.info
    ]


def full_model(benchmarks: Sequence[str]) -> Html:
    """The shipped models on all their test cascades."""
    parts = []
    for name in benchmarks:
        if recorded := records.recorded(name):
            found = [rows.real_row(recorded[0]), *(rows.run_row(run, Kind.RECORDED) for run in recorded)]
            parts.append(block(tables.score_table(found, BENCHMARKS[name].scores), title=BENCHMARKS[name].title))
    return block(*parts or [note("This copy has no shipped model of these data.")])


def gallery(shown: Shown, given: Parameters) -> Html:
    """Test cascades, beside what the first seed of each model drew on their users."""
    study, recorded = shown.study, shown.recorded
    dataset = data.load(study.benchmark, stand_in=True)
    real = cascade_pictures.typical(narrow(dataset).test)
    found = [cascade_pictures.real_card(dataset, real, "From the test split, chosen by size")]
    if recorded:
        detail = "On the users of the real test cascades" if dataset.stand_in else "On the same users"
        for name in ("pddm", "paper", cascade_verdicts.best_baseline(recorded)):
            trial = next(trial for trial in recorded["trials"] if trial["variant"] == name)
            drawn = cascade_pictures.typical(studies.samples_of(study.name, trial))
            found.append(cascade_pictures.card(drawn, f"Recorded: {VARIANTS[name].title}", detail, Kind.RECORDED))
    part = studies.prepared(study, dataset, given.preset)
    run = studies.trained(study, "pddm", part, given.preset, given.minutes, given.seed)
    drawn = api.generator(run).sample(users=real.users, seed=given.seed)
    found.append(
        cascade_pictures.card(drawn, f"This build: PDDM, {rows.run_name(run)}", "On the same users", Kind.BUILD)
    )
    return block(cards(found), title=BENCHMARKS[study.benchmark].title)


def speed() -> Html:
    if not (result := studies.recorded(cascade_speed.NAME)):
        return block(note("This copy has no recorded timings."))
    training, generation, hardware = result["training"], result["generation"], Cell(result["hardware"])
    forms = {
        "step_by_step": "One step and one cascade at a time, as in Algorithm 1",
        "batched_steps": "One step at a time, on a batch of cascades",
        "one_pass": "All steps in one masked pass, on a batch",
    }
    trained = [
        Row(Kind.RECORDED, title, _figures(1e3 * training[name], training["step_by_step"] / training[name]), hardware)
        for name, title in forms.items()
    ]
    drawn = Row(Kind.RECORDED, "PDDM", _figures(generation["seconds"], generation["bytes"] / 1e9, 2), hardware)
    return block(
        tables.table(
            trained,
            {"first": Cell("CPU time", "ms"), "second": Cell("Speed-up", "times")},
            Cell(f"Training on a cascade of {training['users']:,} users"),
        ),
        tables.table(
            [drawn],
            {"first": Cell("CPU time", "seconds"), "second": Cell("Peak memory", "GB, whole process")},
            Cell(f"Generating a cascade of {generation['users']:,} users"),
        ),
    )


def with_repairs(given: Parameters) -> Parameters:
    """The paper's settings are a row of these tables. As a preset, they would make the other rows' names untrue."""
    return replace(given, preset="cpu") if given.preset == "paper" else given


def _figures(first: float, second: float, places: int = 1) -> dict[str, Cell]:
    return {"first": Cell(f"{first:,.{places}f}"), "second": Cell(f"{second:,.{places}f}")}
