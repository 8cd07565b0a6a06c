"""The pictures of the chapter that teaches PDDM."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from torch import Tensor

from repro.data.graphset import Integers
from repro.report import graphs
from repro.report.cascades import pictures as cascade_pictures
from repro.report.markup import Html, block
from repro.report.style import INK, INVALID, Card, Kind, canvas, cards, plot_style, png

_BLUE, _ORANGE = Kind.RECORDED.colour, Kind.BUILD.colour
_FRAME = 160  # pixels: four frames to a line on a desk, and two on a phone
_BOXES = {
    "users": (0.5, 4, "Users and their profiles"),
    "order": (0.2, 3, "Order of influence"),
    "prior": (0.8, 3, r"Prior $P$, by $\theta_1$"),
    "denoiser": (0.2, 2, "Denoiser $\\theta_2$:\none parent at a time"),
    "reverse": (0.8, 1, "Reverse chain:\n$G_T = P$ to $G_0$"),
    "tree": (0.2, 0, "Cascade: each user's\nlargest entry of $G_0$"),
}
_ARROWS = "users order, users prior, order denoiser, prior denoiser, prior reverse, denoiser reverse, reverse tree"


@plot_style()
def overview() -> Html:
    figure = canvas(height=3)
    axes = figure.subplots()
    boxes = {}
    for name, (x, y, text) in _BOXES.items():
        colour = Kind.REAL.colour if name in ("users", "tree") else _BLUE
        frame = dict(boxstyle="round,pad=0.5", facecolor=f"{colour}26", edgecolor=colour)
        boxes[name] = axes.text(x, y, text, ha="center", va="center", color=INK, bbox=frame).get_bbox_patch()
    for start, end in map(str.split, _ARROWS.split(",")):
        arrow = dict(arrowstyle="-|>", color=INK, patchA=boxes[start], patchB=boxes[end])
        axes.annotate("", _BOXES[end][:2], _BOXES[start][:2], arrowprops=arrow)
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.5, 4.3))
    axes.set_axis_off()
    return block(cards([Card("How PDDM generates a cascade", png(figure))], 400))


@plot_style()
def trees(named: Mapping[str, Integers]) -> Html:
    """Small cascades, their users numbered."""
    found = []
    for title, parents in named.items():
        figure = canvas(1.9, 1.9)
        _numbered(figure.subplots(), cascade_pictures.as_graph(parents), cascade_pictures.radial(parents))
        found.append(Card(title, png(figure)))
    return block(cards(found, _FRAME))


@plot_style()
def absorbing(parents: Integers, steps: Sequence[int]) -> Html:
    """The denoiser's question at each of these steps, and its answer."""
    found, graph, at = [], cascade_pictures.as_graph(parents), cascade_pictures.radial(parents)
    for t in steps:
        figure, user = canvas(1.9, 1.9), len(parents) - t
        axes = figure.subplots()
        for other in range(user):
            line = dict(linewidth=2) if other == parents[user] else dict(linewidth=0.7, linestyle=":")
            axes.plot(*np.transpose([at[user], at[other]]), color=_ORANGE, zorder=1, **line)
        left = nx.DiGraph(graph.subgraph(range(user)))
        left.add_node(user)
        _numbered(axes, left, at, user)
        found.append(Card(f"Step {t}", png(figure), f"User {user}'s parent is {parents[user]}"))
    return block(cards(found, _FRAME))


@plot_style()
def matrices(named: Mapping[str, Tensor]) -> Html:
    """Each on a scale of its own. Only the entries that the order allows are drawn."""
    found = []
    for title, matrix in named.items():
        figure = canvas(1.9, 1.9)
        axes = figure.subplots()
        allowed = np.ma.masked_where(~np.tri(len(matrix), k=-1, dtype=bool), matrix.numpy())
        axes.imshow(allowed, cmap="Blues")
        axes.set(xlabel="Parent", ylabel="Child", xticks=range(0, len(matrix), 5), yticks=range(0, len(matrix), 5))
        found.append(Card(title, png(figure), f"{allowed.min():z.2f} to {allowed.max():z.2f}"))
    return block(cards(found, _FRAME))


@plot_style()
def survival(noises: Sequence[float], shares: Mapping[int, Sequence[float]], default: float) -> Html:
    """The share of edges that survive each noise scale, for each size of cascade."""
    figure = canvas()
    axes = figure.subplots()
    for (n, curve), line in zip(shares.items(), (":", "--", "-"), strict=True):
        axes.semilogx(noises, 100 * np.array(curve), line, marker=".", color=_BLUE, label=f"{n} users")
    for noise, name, colour in ((default, "our default", Kind.REAL.colour), (1, "the paper", INVALID)):
        axes.axvline(noise, color=colour, linewidth=0.8)
        axes.text(noise, 106, name, color=colour, ha="center")
    axes.set(xlabel="Noise scale λ", ylabel="Edges kept (%)", ylim=(0, 104))
    axes.legend(loc=(0.2, 0.05))
    return block(cards([Card("What the reverse chain leaves of a perfect denoiser's tree", png(figure))], 400))


def _numbered(axes: Axes, graph: nx.DiGraph, at: graphs.Positions, marked: int | None = None) -> None:
    colours = [_ORANGE if node == marked else _BLUE if node else INK for node in graph]
    style = dict(node_size=110, font_size=6.5, font_color="white", edge_color=INK, width=0.7, arrowsize=6)
    nx.draw_networkx(graph, at, ax=axes, node_color=colours, **style)
    axes.update_datalim(list(at.values()))
    axes.margins(0.1)
    axes.set_axis_off()
