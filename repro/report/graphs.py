"""Pictures of graphs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from repro.report.style import INK, INVALID, canvas, plot_style, png

Positions = dict[Any, np.ndarray]
_FEW_NODES = 80  # up to here, fitting all distances is quick and untangles sparse graphs better than springs


def layout(graph: nx.Graph) -> Positions:
    """A triangulation is drawn without crossings. Otherwise, nodes that are few steps apart lie close together."""
    planar, embedding = nx.check_planarity(graph)
    if planar and len(graph) > 2 and nx.is_biconnected(graph):
        return _tutte(graph, embedding)
    if len(graph) <= _FEW_NODES and nx.is_connected(graph):
        return nx.kamada_kawai_layout(graph)
    return nx.spring_layout(graph, seed=0, method="energy")  # its gravity keeps loose components in view


def draw(axes: Axes, graph: nx.Graph, colour: str, positions: Positions | None = None) -> None:
    """An edge's weight, from 0 to 1, sets how opaque it is."""
    positions = positions or layout(graph)
    lines = [(positions[i], positions[j]) for i, j in graph.edges]
    width = min(1.0, 6 / math.sqrt(len(lines) + 1))
    colours = [to_rgba(INK, 0.75 * weight) for *_, weight in graph.edges(data="weight", default=1)]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=width))
    x, y = np.array([positions[node] for node in graph]).T
    axes.scatter(x, y, s=min(30, 450 / len(graph)), color=colour, linewidths=0, zorder=2, clip_on=False)
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()


@plot_style()
def picture(graph: nx.Graph, colour: str = INK, positions: Positions | None = None, inches: float = 1.2) -> bytes:
    """One graph, as a square PNG."""
    figure = canvas(inches, inches)
    draw(figure.subplots(), graph, colour, positions)
    return png(figure)


@plot_style()
def grid(graphs: Sequence[nx.Graph], colour: str, is_valid: Callable[[nx.Graph], bool] | None) -> bytes:
    """Graphs two to a line, as a PNG, with the invalid ones marked."""
    lines = math.ceil(len(graphs) / 2)
    figure = canvas(height=1.7 * lines)
    for k, graph in enumerate(graphs, 1):
        axes = figure.add_subplot(lines, 2, k)
        invalid = is_valid is not None and not is_valid(graph)
        draw(axes, graph, INVALID if invalid else colour)
        axes.set_title(f"{len(graph)} nodes" + ", invalid" * invalid, color=INVALID if invalid else INK, pad=2)
    return png(figure)


def _tutte(graph: nx.Graph, embedding: nx.PlanarEmbedding) -> Positions:
    """Pin the largest face to a circle, and put every other node at the mean of its neighbours (Tutte, 1963)."""
    face = max((embedding.traverse_face(i, j) for i, j in embedding.edges), key=len)
    nodes = face + [node for node in graph if node not in face]
    angles = np.linspace(0, 2 * np.pi, len(face), endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles)])
    inner = nx.laplacian_matrix(graph, nodes).toarray()[len(face) :]
    inside = np.linalg.solve(inner[:, len(face) :], -inner[:, : len(face)] @ rim)
    return dict(zip(nodes, np.vstack([rim, inside]), strict=True))
