"""The four kinds of row, with each score and its spread as text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from repro import data
from repro.experiments.contrasts import SHARES, Estimate, chance, denominator, over_seeds, wilson
from repro.experiments.published import PUBLISHED, Published, Source
from repro.experiments.scoring import Scores
from repro.report.benchmarks import LABELS
from repro.report.style import Kind
from repro.runs import Run


class Cell(NamedTuple):
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Row:
    kind: Kind
    name: str
    cells: dict[str, Cell]  # by score, and "samples"
    training: Cell
    sources: tuple[Source, ...] = ()


def published_rows(benchmark: str) -> list[Row]:
    return [published_row(one) for one in PUBLISHED.get(benchmark, ())]


def published_row(one: Published) -> Row:
    cells = {score: Cell(figure, "counts unknown" * (score == "fcd")) for score, figure in one.figures.items()}
    return Row(Kind.PUBLISHED, one.name, cells, Cell(one.training, one.hardware), one.sources)


def real_row(run: Run, name: str = "Training split") -> Row:
    """What real data scores on the splits and at the sample count of this run."""
    return Row(Kind.REAL, f"Stand-in {run.info['data']}" if on_stand_in(run) else name, _cells(run, "real"), Cell(""))


def run_row(run: Run, kind: Kind) -> Row:
    return Row(kind, run_name(run), _cells(run, "scores"), cost(run))


def table_rows(benchmark: str, recorded: Sequence[Run], build: Run) -> list[Row]:
    """Every row of a benchmark's table. A build that is scored on other data or counts gets its own real-data row."""
    rows = published_rows(benchmark) + [real_row(run) for run in recorded[:1]]
    rows += [run_row(run, Kind.RECORDED) for run in recorded]
    own = real_row(build, "At this build's counts")
    if not any(row.kind is Kind.REAL and row.cells == own.cells for row in rows):
        rows.append(own)
    return [*rows, run_row(build, Kind.BUILD)]


def on_stand_in(run: Run) -> bool:
    return run.info["data"] != run.info["benchmark"]


def stand_in_note(name: str) -> str:
    return (
        f"The real data could not be had, so this build used the stand-in {name}. "
        "Its scores are not comparable with those on the benchmark."
    )


def is_smoke(run: Run) -> bool:
    return run.info["preset"] == "quick"


def run_name(run: Run) -> str:
    name = "Smoke run" if is_smoke(run) else f"{run.info['preset']} preset"
    return f"{name} on {run.info['data']}" if on_stand_in(run) else name


def cost(run: Run) -> Cell:
    """The time to train, with the time to compile, and on what."""
    return Cell(duration(run.info["minutes"] + run.info["compile_minutes"]), run.info["hardware"])


def duration(minutes: float) -> str:
    return f"{minutes * 60:.0f} s" if minutes < 1 else f"{minutes:.1f} min"


def score_cells(seeds: Sequence[Scores], benchmark: str) -> dict[str, Cell]:
    """The scores of one seed, each with its own spread, or the means of several with their 95% intervals."""
    first = seeds[0]
    names = [name for name in LABELS if all(name in one["mean"] for one in seeds)]
    if len(seeds) > 1:
        cells = {name: _over_seeds(name, seeds, data.kind(benchmark)) for name in names}
    else:
        cells = {name: _one_seed(name, first, data.kind(benchmark)) for name in names}
    count = first["samples"]
    return cells | {"samples": Cell(f"{count:,}", f"{first['draw']:,} a draw" * (first["draw"] != count))}


def share_cell(share: float, trials: int) -> Cell:
    """In percent, with its interval if there is a count of trials."""
    places = 1 if 0 < trials <= 2_000 else 2
    value, *interval = (f"{100 * x:.{places}f}" for x in (share, *(wilson(share, trials) if trials else ())))
    return Cell(value, "–".join(interval))


def contrast_cell(estimate: Estimate, *, percent: bool = False, signed: bool = True) -> Cell:
    """A difference or, unless `signed`, a ratio. Its interval's width decides the digits."""
    value, low, high = (x * (100 if percent else 1) for x in estimate[:3])
    if not math.isfinite(value):
        return Cell("undefined")
    places = 1 if percent else max(0, _places(min(high - low, abs(value) or 1) or 1) - 1)
    shown, *ends = (f"{x:{'+' * signed}z.{places}f}".replace("-", "−") for x in (value, low, high))
    return Cell(shown, " to ".join(ends) if estimate.over else "")


def _cells(run: Run, entry: str) -> dict[str, Cell]:
    return score_cells([run.info[entry]], run.info["benchmark"])


def _one_seed(name: str, scores: Scores, kind: str) -> Cell:
    mean, spread = scores["mean"], scores["spread"].get(name)
    if name in SHARES and spread is None:
        return share_cell(mean[name], denominator(scores, name, kind))
    if name in SHARES:
        return Cell(f"{100 * mean[name]:.1f}", f"± {100 * spread:.1f}")
    if not math.isfinite(mean[name]):
        return Cell("undefined")
    places = _places(mean[name])
    detail = "" if spread is None else f"± {spread:.{places}f}"
    if name == "fcd":
        detail = f"{mean['fcd_samples']:,.0f} vs {mean['fcd_reference']:,.0f}"
    return Cell(f"{mean[name]:.{places}f}", detail)


def _over_seeds(name: str, seeds: Sequence[Scores], kind: str) -> Cell:
    """The interval is cut to the values that the score can take."""
    values = [one["mean"][name] for one in seeds]
    if not all(map(math.isfinite, values)):
        return Cell("undefined")
    mean, low, high, _ = over_seeds(values, chance(seeds, name, kind))
    scale, places, most = (100, 1, 1) if name in SHARES else (1, _places(mean), math.inf)
    value, *ends = (f"{scale * x:.{places}f}" for x in (mean, max(low, 0), min(high, most)))
    return Cell(value, "–".join(ends))


def _places(value: float) -> int:
    """The decimal places that give three significant digits, but at most five."""
    return min(5, max(0, 2 - math.floor(math.log10(max(value, 1e-9)))))
