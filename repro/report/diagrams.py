"""The schematics of GraphRCG's Figures 1 to 3. Data are green, networks blue, and losses orange."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from repro.report import graphs
from repro.report.markup import Html, block
from repro.report.style import INK, Card, Kind, canvas, cards, plot_style, png

_DATA, _NETWORK, _LOSS = Kind.REAL.colour, Kind.RECORDED.colour, Kind.BUILD.colour
_HALF = 0.27  # of the side of a graph's picture, in inches

# By name: x and y in inches, then a graph, or a text and its colour.
Parts = Mapping[str, tuple[float, float, nx.Graph | tuple[str, str]]]


@plot_style()
def idea(graph: nx.Graph, positions: graphs.Positions) -> Html:
    parts: Parts = {
        "old": (0.6, 2.75, graph),
        "plain": (0.6, 1.1, ("Graph\ngenerator", _NETWORK)),
        "made": (0.6, 0.3, ("New graph", _DATA)),
        "real": (2.0, 2.75, graph),
        "encoder": (3.05, 2.75, ("Encoder", _NETWORK)),
        "f": (3.05, 1.95, ("Representation\ngenerator", _NETWORK)),
        "h": (3.05, 1.1, (r"New $\mathbf{h}$", _DATA)),
        "g": (2.0, 1.1, ("Graph\ngenerator", _NETWORK)),
        "new": (2.0, 0.3, ("New graph", _DATA)),
    }
    arrows = "old plain trains, plain made, real encoder, encoder f trains, f h, h g, real g trains, g new"
    axes = _diagram(parts, arrows, positions, 3.35)
    axes.axvline(1.3, color=INK, linewidth=0.5, linestyle=":")
    for x, title in ((0.6, "Usual"), (2.5, "GraphRCG")):
        axes.text(x, 3.15, title, ha="center", weight="bold", color=INK)
    return _card(axes, "The idea", "After the paper's Figure 1")


@plot_style()
def training(clean: nx.Graph, noisy: nx.Graph, positions: graphs.Positions) -> Html:
    parts: Parts = {
        "G0": (0.45, 3.6, clean),
        "encoder": (1.6, 3.6, (r"Encoder $h_\eta$", _NETWORK)),
        "h0": (2.65, 3.6, (r"$\mathbf{h}_0$", _DATA)),
        "Gt": (0.45, 2.6, noisy),
        "AR": (1.6, 2.6, ("$\\mathcal{L}_{AR}$: encoded,\nthe two agree", _LOSS)),
        "ht": (2.65, 2.6, (r"$\mathbf{h}_t$", _DATA)),
        "f": (2.65, 1.95, (r"Generator $f_\gamma$", _NETWORK)),
        "estimate": (2.65, 1.35, (r"$\tilde{\mathbf{h}}_t$", _DATA)),
        "RG": (3.1, 0.75, ("$\\mathcal{L}_{RG}$: it\nis near $\\mathbf{h}_0$", _LOSS)),
        "g": (0.45, 1.35, (r"Denoiser $g_\theta$", _NETWORK)),
        "p": (0.45, 0.8, (r"Prediction $\tilde{p}$", _DATA)),
        "GG": (0.45, 0.2, (r"$\mathcal{L}_{GG}$: it is $G_0$", _LOSS)),
        "AG": (1.75, 0.55, ("$\\mathcal{L}_{AG}$: encoded,\nthe two agree", _LOSS)),
    }
    arrows = (
        "G0 encoder, encoder h0, G0 Gt noise, h0 ht noise, Gt AR, ht AR, ht f, f estimate, estimate RG, "
        "estimate g guides, Gt g, g p, p GG, p AG, estimate AG"
    )
    axes = _diagram(parts, arrows, positions, 4.05)
    for y, name in ((3.85, "$G_0$"), (2.85, "$G_t$")):
        axes.text(0.03, y, name, color=INK)
    return _card(axes, "Training, and its four losses", "After the paper's Figure 2")


@plot_style()
def sampling(frames: Sequence[nx.Graph], positions: graphs.Positions) -> Html:
    """`frames` are three graphs, from noise to the sample."""
    parts: dict = {}
    for k, (graph, name) in enumerate(zip(frames, "Tt0", strict=True)):
        y = 3.1 - 1.4 * k
        parts |= {f"G{k}": (2.8, y, graph), f"h{k}": (0.6, y, (rf"$\mathbf{{h}}_{name}$", _DATA))}
        if k:
            parts[f"f{k}"] = 0.6, y + 0.7, (r"Generator $f_\gamma$", _NETWORK)
            parts[f"g{k}"] = 2.8, y + 0.7, (r"Denoiser $g_\theta$", _NETWORK)
    step = "h{0} f{1}, f{1} h{1}, f{1} g{1} guides, G{0} g{1}, g{1} G{1}"
    axes = _diagram(parts, ", ".join(step.format(k, k + 1) for k in range(2)), positions, 3.45)
    for k, name in enumerate("Tt0"):
        axes.text(3.15, 3.1 - 1.4 * k, f"$G_{name}$", va="center", color=INK)
    return _card(axes, "Sampling: two chains, from noise at the top", "After the paper's Figure 3")


def _diagram(parts: Parts, arrows: str, positions: graphs.Positions, height: float) -> Axes:
    """`arrows` lists two names and perhaps a label for each arrow, with commas between arrows."""
    figure = canvas(3.7, height)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.05, 3.65), ylim=(0, height))
    axes.set_axis_off()
    outlines: dict[str, Patch | None] = {}
    for name, (x, y, content) in parts.items():
        if isinstance(content, nx.Graph):
            inset = axes.inset_axes((x - _HALF, y - _HALF, 2 * _HALF, 2 * _HALF), transform=axes.transData)
            graphs.draw(inset, content, _DATA, positions)
            inset.collections[-1].set_sizes([12])  # type: ignore[attr-defined]
            inset.margins(0.12)
            outlines[name] = inset.patch
        else:
            text, colour = content
            frame = dict(boxstyle="round,pad=0.4", facecolor=f"{colour}26", edgecolor=colour)
            outlines[name] = axes.text(x, y, text, ha="center", va="center", color=INK, bbox=frame).get_bbox_patch()
    for start, end, *label in map(str.split, arrows.split(",")):
        a, b = parts[start][:2], parts[end][:2]
        arrow = dict(arrowstyle="-|>", color=INK, patchA=outlines[start], patchB=outlines[end])
        axes.annotate("", b, a, arrowprops=arrow)
        place: dict = dict(xytext=(4, 0), va="center") if a[0] == b[0] else dict(xytext=(0, 4), ha="center")
        for word in label:
            axes.annotate(word, tuple(np.mean([a, b], 0)), textcoords="offset points", style="italic", **place)
    return axes


def _card(axes: Axes, title: str, detail: str) -> Html:
    return block(cards([Card(title, png(axes.figure), detail)], 400))  # type: ignore[arg-type]
