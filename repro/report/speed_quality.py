"""What quality costs: scores against training minutes and against sampling steps, from stored runs alone."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from repro.experiments import ablations, records, studies
from repro.experiments.contrasts import SHARES, wilson
from repro.experiments.published import PUBLISHED
from repro.experiments.scoring import Scores
from repro.experiments.speed.records import STEPS
from repro.experiments.studies import Result
from repro.report.benchmarks import BENCHMARKS
from repro.report.claims.probed import model_cost
from repro.report.markup import Html, block
from repro.report.speed import missing
from repro.report.style import INK, Card, Kind, canvas, cards, plot_style, png
from repro.report.tables import label
from repro.runs import Run

_GRAPHS, _MOLECULES = ("vun", "ratio"), ("valid", "fcd")
SCORES = {"planar": _GRAPHS, "sbm": _GRAPHS, "tree": _GRAPHS, "ego": ("ratio", "orbit")}
SCORES |= {"qm9": _MOLECULES, "qm9h": ("valid", "mol_stable"), "zinc250k": _MOLECULES}
_SHORT = (ablations.TABLE_4, ablations.TABLE_6_PLANAR, ablations.TABLE_6_EGO)
_BLUE = Kind.RECORDED.colour
_FILLS = {"recorded run": (_BLUE, _BLUE), "short trial": (_BLUE, "white"), "DeFoG": (Kind.PUBLISHED.colour,) * 2}


class Point(NamedTuple):
    source: str  # a key of `_FILLS`
    hardware: str
    minutes: float
    scores: dict[str, float]  # shares run from 0 to 1


def points(benchmark: str) -> Iterator[Point]:
    """Every stored result on a benchmark whose training time is known."""
    for run in records.recorded(benchmark):
        minutes = run.info["minutes"] + run.info["compile_minutes"]
        yield Point("recorded run", run.info["hardware"], minutes, run.info["scores"]["mean"])
    for result in filter(None, (studies.recorded(study.name) for study in _SHORT if study.benchmark == benchmark)):
        for trial in result["trials"]:
            if trial["variant"] == "full":
                yield Point("short trial", trial["hardware"], trial["minutes"], trial["scores"]["mean"])
    for row in PUBLISHED[benchmark]:
        if row.name == "DeFoG" and row.training:
            scores = {name: float(figure) / (100 if name in SHARES else 1) for name, figure in row.figures.items()}
            yield Point(row.name, row.hardware, 60 * float(row.training.removesuffix(" h")), scores)


def minutes() -> Html:
    found = {name: list(points(name)) for name in SCORES}
    return block(cards((_card(name, _against_minutes(name, some)) for name, some in found.items() if some), 230))


def curves() -> Html:
    found = {name: records.recorded(name) for name in SCORES}
    return block(cards((_card(name, _validation(some)) for name, some in found.items() if some), 230))


def steps() -> Html:
    if not (result := studies.recorded(STEPS)):
        return missing(STEPS)
    return block(cards(_card(name, _against_steps(name, found), _drawn(found)) for name, found in result.items()))


def _card(benchmark: str, picture: bytes, detail: str = "") -> Card:
    return Card(BENCHMARKS[benchmark].title, picture, detail, Kind.RECORDED)


def _drawn(found: Result) -> str:
    return f"{found['rows'][0]['scores']['samples']:,} samples a point. Training: {model_cost(found)}"


def _marker(hardware: str) -> str:
    return "o" if "CPU" in hardware else "^"


def _percent(score: str) -> int:
    return 100 if score in SHARES else 1


def _panels(figure: Figure, benchmark: str, across: str) -> list[tuple[Axes, str]]:
    """One panel for each of the benchmark's scores, over one logarithmic axis."""
    panels = list(zip(figure.subplots(2, sharex=True), SCORES[benchmark], strict=True))
    for axes, score in panels:
        axes.set_ylabel(" ".join(label(score)))
        axes.margins(0.1, 0.15)
    _logarithmic(axes, across)
    return panels


def _logarithmic(axes: Axes, across: str) -> None:
    axes.set(xscale="log", xlabel=across)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def _legend(figure: Figure, panels: Iterable[Axes]) -> None:
    """Each label once."""
    handles = {line.get_label(): line for axes in panels for line in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=list(handles.values()), loc="outside upper left")


@plot_style()
def _against_minutes(benchmark: str, found: Sequence[Point]) -> bytes:
    figure = canvas(3.0, 3.4)
    for axes, score in _panels(figure, benchmark, "Training minutes"):
        for source, hardware, spent, scores in found:
            if score in scores:
                edge, face = _FILLS[source]
                style: dict = dict(marker=_marker(hardware), linestyle="", color=edge, markerfacecolor=face)
                axes.plot(spent, scores[score] * _percent(score), label=f"{source}, {hardware}", **style)
        axes.set_xlim(min(1, *(point.minutes / 2 for point in found)), 10_000)
        _bounded(axes, score)
    _legend(figure, figure.axes)
    return png(figure)


def _bounded(axes: Axes, score: str) -> None:
    """Each axis reaches the best possible score, so that a narrow range does not inflate a small gap."""
    if score in SHARES:
        room = max(100 - axes.dataLim.y0, 2)
        axes.set_ylim(max(-5, 100 - 1.25 * room), 100 + room / 12)
    elif score == "ratio":  # which spans two orders of magnitude
        axes.set(yscale="log", ylim=(0.8, max(12, 1.5 * axes.dataLim.y1)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    else:
        axes.set_ylim(0, 1.2 * axes.dataLim.y1)


@plot_style()
def _validation(found: Sequence[Run]) -> bytes:
    figure = canvas(3.0, 2.4)
    axes = figure.subplots()
    for run in found:
        curve = [point for point in run.info["curves"] if point["stage"] == "denoiser" and "validation" in point]
        hardware = run.info["hardware"]
        style: dict = dict(marker=_marker(hardware), markersize=3, color=_BLUE if "CPU" in hardware else INK)
        axes.plot(*([point[key] for point in curve] for key in ("minutes", "validation")), label=hardware, **style)
    _logarithmic(axes, "Training minutes")
    axes.set(ylabel="Held-out loss", xlim=(min(0.1, axes.get_xlim()[0]), max(100, axes.get_xlim()[1])))
    _legend(figure, [axes])
    return png(figure)


@plot_style()
def _against_steps(benchmark: str, found: Result) -> bytes:
    figure, counts = canvas(height=3.4), [row["steps"] for row in found["rows"]]
    for axes, score in _panels(figure, benchmark, "Sampling steps"):
        known = [row for row in found["rows"] if score in row["scores"]["mean"]]  # FCD needs valid samples
        across = [row["steps"] for row in known]
        axes.plot(across, [row["scores"]["mean"][score] * _percent(score) for row in known], "o-", color=_BLUE)
        for row in known:
            axes.vlines(row["steps"], *_range(row["scores"], score), color=_BLUE, linewidth=0.8)
        axes.set_xticks(counts)
        _bounded(axes, score)
    return png(figure)


def _range(scores: Scores, score: str) -> tuple[float, float]:
    """The 95% interval of a share of all samples, in percent, or a standard deviation over draws on either side."""
    mean, spread = scores["mean"][score], scores["spread"].get(score, 0)
    if score not in SHARES:
        return mean - spread, mean + spread
    low, high = wilson(mean, scores["samples"])
    return 100 * low, 100 * high
