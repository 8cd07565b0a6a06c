"""GraphRCG's Figures 4 to 7, from the recorded runs and the probes of them."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from repro.evaluation import validity_test
from repro.experiments import records
from repro.experiments.contrasts import Estimate, over_seeds
from repro.experiments.probes.embedding import PAIRS
from repro.experiments.probes.interpolation import RATIOS, STATISTICS
from repro.experiments.studies import Result
from repro.report import graphs, rows
from repro.report.benchmarks import BENCHMARKS
from repro.report.claims.probed import model_cost
from repro.report.markup import Html, block, note, text_table
from repro.report.slider import slider
from repro.report.style import INK, INVALID, Card, Kind, canvas, cards, plot_style, png

_BLUE = Kind.RECORDED.colour
_SHOWN = 12  # as in the paper
_POINTS = {"training": (Kind.REAL.colour, "o"), "held out": (INK, "^"), "generated": (_BLUE, "x")}


def blends(benchmark: str, found: Result) -> Html:
    """The first sample at each ratio: behind a slider, then side by side."""
    drawn = [nx.from_graph6_bytes(line.encode()) for line in found["graphs"]]
    frames = _graph_cards(benchmark, drawn, [f"α = {ratio:.1f}" for ratio in RATIOS], 2.6)
    about = note(f"Training: {model_cost(found)}. Samples have {found['nodes']} nodes and took {found['steps']} steps.")
    parts = about, slider(frames, "Interpolation ratio"), note("All six:"), cards(frames, 160)
    return block(*parts, title=BENCHMARKS[benchmark].title)


def trends(probes: Result) -> Html:
    return block(cards(Card(BENCHMARKS[name].title, _trend(found), _repeats(found)) for name, found in probes.items()))


def maps(probes: Result) -> Html:
    shown = (
        Card(BENCHMARKS[name].title, _map(found), f"{found['dimensions']} dimensions; {model_cost(found)}")
        for name, found in probes.items()
    )
    return block(cards(shown))


def tests(probes: Result) -> Html:
    lines = []
    for name, found in probes.items():
        for pair, test in zip(PAIRS, found["tests"], strict=True):
            sides = " and ".join(f"{len(found['points'][side])} {side}" for side in pair)
            value, interval = rows.contrast_cell(Estimate(*test["energy"]), signed=False)
            lines.append((BENCHMARKS[name].title, sides, f"{value} ({interval})", f"{test['p']:.3f}"))
    return block(text_table(("Data", "Representations", "Energy distance (95% interval)", "p"), lines))


def nearest(probes: Result) -> Html:
    sides = "generated", "held out"
    lines = (
        (BENCHMARKS[name].title, *(f"{one['nearest'][side]:.2f}" for side in sides)) for name, one in probes.items()
    )
    return block(text_table(("Data", *map(str.capitalize, sides)), lines))


def first_samples(benchmark: str) -> Html:
    """Of each recorded run, in the order drawn."""
    parts = []
    for run in records.recorded(benchmark):
        scores, titles = run.info["scores"], [f"Sample {k + 1}" for k in range(_SHOWN)]
        share, interval = rows.share_cell(scores["mean"]["valid"], scores["samples"])
        about = (
            f"The {rows.run_name(run)}, trained for {' on '.join(rows.cost(run))}. Of all its {scores['samples']} "
            f"samples, {share}% are valid (95% interval {interval}), as are {run.info['real']['mean']['valid']:.1%} of "
            "the training graphs."
        )
        parts += [note(about), cards(_graph_cards(benchmark, records.samples_of(run)[:_SHOWN], titles, 2.0), 160)]
    return block(*parts)


def _graph_cards(benchmark: str, drawn: Sequence[nx.Graph], titles: Sequence[str], inches: float) -> list[Card]:
    test, found = validity_test("graph", benchmark), []
    for graph, title in zip(drawn, titles, strict=True):
        invalid = test is not None and not test(graph)
        picture = graphs.picture(graph, INVALID if invalid else _BLUE, inches=inches)
        found.append(
            Card(title + ", invalid" * invalid, picture, f"{len(graph)} nodes, {graph.size()} edges", Kind.RECORDED)
        )
    return found


def _repeats(found: Result) -> str:
    return f"{len(found['edges'][0])} samples at each ratio, with their mean and its 95% interval"


@plot_style()
def _trend(found: Result) -> bytes:
    figure = canvas(height=3.2)
    for axes, name in zip(figure.subplots(len(STATISTICS), sharex=True), STATISTICS, strict=True):
        mean, low, high, _ = zip(*map(over_seeds, found[name]), strict=True)
        axes.plot(RATIOS, found[name], ".", color=INK, alpha=0.3, markersize=4)
        axes.fill_between(RATIOS, low, high, color=_BLUE, alpha=0.2, linewidth=0)
        axes.plot(RATIOS, mean, color=_BLUE)
        axes.set_ylabel(name.capitalize())
        axes.locator_params("y", integer=True, nbins=5)
    axes.set_xlabel("Interpolation ratio α")
    return png(figure)


@plot_style()
def _map(found: Result) -> bytes:
    figure = canvas(height=3.4)
    axes = figure.subplots()
    for name, (colour, marker) in _POINTS.items():
        x, y = np.transpose(found["points"][name])
        axes.scatter(x, y, s=11, color=colour, marker=marker, linewidths=0.7, alpha=0.7, label=name)
    axes.set_axis_off()
    figure.legend(loc="outside upper center", ncols=3, handletextpad=0)
    return png(figure)
