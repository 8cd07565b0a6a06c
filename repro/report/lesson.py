"""The pictures of the chapter that teaches GraphRCG."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from torch import Tensor

from repro.report import graphs
from repro.report.markup import Html, block
from repro.report.slider import slider
from repro.report.style import INK, INVALID, Card, Kind, canvas, cards, plot_style, png

_BLUE = Kind.RECORDED.colour
_FRAME = 105  # pixels: six frames to a line on a desk, and three on a phone


def strip(frames: Mapping[str, nx.Graph], positions: graphs.Positions | None = None) -> Html:
    """Small graphs side by side, under their titles."""
    return block(cards((Card(name, graphs.picture(one, _BLUE, positions)) for name, one in frames.items()), _FRAME))


def film(frames: Mapping[str, nx.Graph]) -> Html:
    """A graph as it denoises, drawn throughout in the layout of its last frame."""
    positions = graphs.layout([*frames.values()][-1])
    pictures = {name: graphs.picture(one, _BLUE, positions, 2.6) for name, one in frames.items()}
    shown = [Card(name, pictures[name], f"{one.size()} edges", Kind.RECORDED) for name, one in frames.items()]
    return block(slider(shown, "Sampling step"))


def beliefs(matrices: Mapping[str, np.ndarray], positions: graphs.Positions) -> Html:
    """Matrices of edge probabilities, as graphs whose edges are that opaque."""
    return strip({name: nx.from_numpy_array(np.triu(matrix, 1)) for name, matrix in matrices.items()}, positions)


@plot_style()
def spreads(curves: Mapping[str, Sequence[float]]) -> Html:
    """The spread of the representations at each step of two trainings."""
    figure = canvas()
    axes = figure.subplots()
    for (name, curve), colour in zip(curves.items(), (INVALID, _BLUE), strict=True):
        axes.semilogy(curve, color=colour, label=f"{name}: ends at {curve[-1]:.2g}")
    axes.set(xlabel="Training step", ylabel="Standard deviation of h")
    axes.legend()
    return block(cards([Card("The spread of the representations", png(figure))], 400))


@plot_style()
def paths(estimates: Tensor, codes: Mapping[str, Tensor]) -> Html:
    """Paths [steps, B, 2] of the representation generator, among the named representations of real graphs."""
    figure = canvas()
    axes = figure.subplots()
    x, y = estimates.numpy().transpose(2, 0, 1)
    axes.plot(x, y, color=_BLUE, linewidth=0.7, alpha=0.5)
    axes.scatter(x[-1], y[-1], s=8, color=_BLUE, zorder=3)
    for name, code in codes.items():
        point = code[0].item(), code[1].item()
        axes.scatter(*point, s=120, facecolors="none", edgecolors=Kind.REAL.colour, linewidths=1.5)
        axes.annotate(name, point, xytext=(0, 11), textcoords="offset points", ha="center", color=INK)
    axes.margins(0.15)
    axes.set(xlabel="h₁", ylabel="h₂")
    return block(
        cards([Card("DDIM's estimates", png(figure), "Dots are where they end; circles are real graphs")], 400)
    )
