"""What a notebook shows of any study: its recorded result, if there is one, above a result made now."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from repro.experiments import studies
from repro.experiments.contrasts import SHARES, contrast, scores_of
from repro.experiments.published import Published
from repro.experiments.studies import Result, Study
from repro.report import rows, tables
from repro.report.benchmarks import BENCHMARKS, LABELS
from repro.report.markup import Html, block, note
from repro.report.parameters import Parameters
from repro.report.results import quiet
from repro.report.rows import Cell, Row
from repro.report.style import Kind


@dataclass(frozen=True)
class Shown:
    study: Study
    recorded: Result | None
    build: Result

    def __str__(self) -> str:
        build, trials = self.build, self.build["trials"]
        stand_in = f" (a stand-in for {build['benchmark']})" * on_stand_in(build)
        return (
            f"{build['data']}{stand_in}: preset {build['preset']}, seed {trials[0]['seed']}, "
            f"{len(trials)} trials on {trials[0]['hardware']}, {trials[0]['sampling']['count']:,} samples each"
        )

    def table(
        self, scores: Sequence[str], published: Sequence[Published] = (), title: str = "", also: Sequence[Row] = ()
    ) -> Html:
        """Every variant's scores, of which "seconds" is the time to sample. `also` follows the recorded rows."""
        found = [rows.published_row(one) for one in published]
        if self.recorded:
            found += [real_row(self.recorded), *variant_rows(self.study, self.recorded, Kind.RECORDED)]
        found += also
        own = real_row(self.build, "At this build's counts")
        if not any(row.kind is Kind.REAL and row.cells == own.cells for row in found):
            found.append(own)
        found += variant_rows(self.study, self.build, Kind.BUILD)
        table = tables.table(found, {name: tables.label(name) for name in scores})
        notes = (*self._spreads(), *caveats(self.recorded, self.build))
        return block(table, *map(note, notes), title=title or BENCHMARKS[self.study.benchmark].title)

    def contrasts(self, against: Mapping[str, str], scores: Sequence[str], title: str = "") -> Html:
        """Each variant in `against` minus the one that it maps to. A smoke run's differences mean nothing."""
        found, bases = [], set()
        for result, kind in ((self.recorded, Kind.RECORDED), (self.build, Kind.BUILD)):
            for first, second in against.items() if result and result["preset"] != "quick" else ():
                gaps = {name: contrast(result, first, second, name) for name in scores}  # type: ignore[arg-type]
                cells = {name: rows.contrast_cell(gap, percent=name in SHARES) for name, gap in gaps.items()}
                names = self.study.variants[first].title, f"minus: {self.study.variants[second].title}"
                found.append(Row(kind, names[0], cells, Cell(names[1])))
                bases |= {gap.over for gap in gaps.values() if gap.over}
        if not found:
            return block(
                note("Differences need a recorded run, or a build that is more than a smoke run."), title=title
            )
        headings = {name: Cell(LABELS[name], "points" if name in SHARES else "change") for name in scores}
        about = f"Under a difference is its 95% interval, over {' or '.join(sorted(bases))}." * bool(bases)
        return block(tables.table(found, headings, Cell("Variant")), note(about), title=title)

    def _spreads(self) -> Iterator[str]:
        for result, kind in ((self.recorded, Kind.RECORDED), (self.build, Kind.BUILD)):
            if result:
                yield f"{kind.label}: {result['trials'][0]['sampling']['count']:,} samples for each seed."
        yield (
            "A range is a 95% interval: Student's over the training seeds or, in a row of one seed, Wilson's over its "
            "samples. ± is the standard deviation over draws."
        )


def build(study: Study, parameters: Parameters) -> Shown:
    """Run the study, or fetch its trials from the store, and print what was run."""
    with quiet():
        result = studies.build(study, parameters.preset, parameters.minutes, parameters.seed)
    print(shown := Shown(study, studies.recorded(study.name), result))
    return shown


def variant_rows(study: Study, result: Result, kind: Kind) -> list[Row]:
    found = []
    for name in dict.fromkeys(trial["variant"] for trial in result["trials"]):
        trials = [trial for trial in result["trials"] if trial["variant"] == name]
        cells = rows.score_cells(scores_of(result, name), result["benchmark"])
        found.append(Row(kind, study.variants[name].title, cells, budget(trials)))
    return found


def budget(trials: Sequence[Result]) -> Cell:
    """What one seed of a variant trained for, and on what."""
    minutes, steps = (fmean(trial[name] for trial in trials) for name in ("minutes", "steps"))
    spent = f"{rows.duration(minutes)}, {steps:,.0f} steps" if steps else "no training"
    hardware = " and ".join(dict.fromkeys(trial["hardware"] for trial in trials))
    return Cell(f"{len(trials)} seeds, {'each ' * bool(steps)}{spent}" if len(trials) > 1 else spent, hardware)


def real_row(result: Result, name: str = "Training split") -> Row:
    cells = rows.score_cells([result["real"]], result["benchmark"])
    return Row(Kind.REAL, f"Stand-in {result['data']}" if on_stand_in(result) else name, cells, Cell(""))


def on_stand_in(result: Result) -> bool:
    return result["data"] != result["benchmark"]


def caveats(recorded: Result | None, build: Result) -> Iterator[str]:
    if not recorded:
        yield "This copy has no recorded run of this study."
    if build["preset"] == "quick":
        yield "This build is a smoke run of a few steps on a little data. It shows that the code runs, and ranks nothing."
    if on_stand_in(build):
        yield rows.stand_in_note(build["data"])
