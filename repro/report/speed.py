"""What the page on speed shows of the benchmark: its ratios, and the cost against graph size."""

from matplotlib.ticker import NullLocator, StrMethodFormatter

from repro.experiments import studies
from repro.experiments.speed.records import SPEEDS
from repro.experiments.studies import Result
from repro.report import speed_table
from repro.report.markup import Html, block, note, text_table
from repro.report.style import INK, Card, Kind, canvas, cards, plot_style, png

_COSTS = {  # the title, the axis and its scale
    "train_seconds": ("A training step", "Seconds", 1),
    "sample_seconds": ("A sampling step", "Seconds", 1),
    "train_bytes": ("Peak memory of a training step", "MB", 1e-6),
}


def missing(name: str) -> Html:
    return block(note(f"This copy has no such record. To make one: repro record {name} --out FOLDER"))


def recorded() -> Html:
    """The stored benchmarks, of whichever devices have one."""
    found = [ratios(result, Kind.RECORDED) for result in map(studies.recorded, SPEEDS) if result]
    return block(*found) if found else missing(SPEEDS[0])


def ratios(result: Result, kind: Kind = Kind.BUILD) -> Html:
    table = text_table(speed_table.HEAD, speed_table.lines(result))
    return block(table, note(" ".join(result["notes"])), title=f"{kind.label}, on {result['hardware']}")


def sizes() -> Html:
    result = studies.recorded(SPEEDS[0])
    if not result or "sizes" not in result:
        return missing(SPEEDS[0])
    shown = (
        Card(title, _against_size(result["sizes"], name), result["hardware"], Kind.RECORDED)
        for name, (title, _, _) in _COSTS.items()
    )
    return block(cards(shown, 230))


@plot_style()
def _against_size(found: Result, name: str) -> bytes:
    figure, (_, label, scale) = canvas(3.0, 2.5), _COSTS[name]
    axes = figure.subplots()
    for (preset, rows), colour, marker in zip(found.items(), (Kind.RECORDED.colour, INK), "os", strict=True):
        points = [row["nodes"] for row in rows], [row[name] * scale for row in rows]
        axes.loglog(*points, color=colour, marker=marker, markersize=4, label=preset)
    axes.set(xlabel="Nodes", ylabel=label, xticks=[row["nodes"] for row in found["cpu"]][::2])
    axes.xaxis.set_minor_locator(NullLocator())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.legend()
    return png(figure)
