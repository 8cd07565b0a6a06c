"""Pictures of cascades."""

import networkx as nx
import numpy as np

from repro.data.cascadeset import Cascades
from repro.data.dataset import Dataset
from repro.data.forests import depths
from repro.data.graphset import Integers
from repro.report import graphs
from repro.report.style import INK, Card, Kind, canvas, plot_style, png

_LEVELS = (0.4, 0.6, 0.75, 0.9)


def typical(cascades: Cascades) -> Cascades:
    """Four cascades, chosen by their rank in size alone, so two sets on the same users give the same four."""
    return cascades.select(cascades.sizes.argsort(kind="stable")[(np.array(_LEVELS) * len(cascades)).astype(int)])


def as_graph(parents: Integers) -> nx.DiGraph:
    graph = nx.empty_graph(len(parents), nx.DiGraph)
    graph.add_edges_from((parent, child) for child, parent in enumerate(parents.tolist()) if parent >= 0)
    return graph


def radial(parents: Integers) -> graphs.Positions:
    """The source is at the centre and each level is a ring. Leaves are evenly spaced, and a parent faces its own."""
    graph, depth = as_graph(parents), depths(parents)
    angles, leaves = np.zeros(len(parents)), 0
    for node in nx.dfs_postorder_nodes(graph, int(parents.argmin())):
        if children := list(graph[node]):
            angles[node] = (angles[children].min() + angles[children].max()) / 2
        else:
            angles[node], leaves = leaves, leaves + 1
    angles *= 2 * np.pi / leaves
    return dict(enumerate(np.sqrt(depth)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])))


@plot_style()
def card(cascades: Cascades, title: str, detail: str, kind: Kind) -> Card:
    """Four cascades, two to a line."""
    figure = canvas(height=3.4)
    for axes, parents in zip(figure.subplots(2, 2).flat, cascades.trees(), strict=True):
        graphs.draw(axes, as_graph(parents), kind.colour, radial(parents))
        axes.scatter(0, 0, s=22, color=INK, zorder=3)
        axes.set_title(f"{len(parents):,} users, depth {depths(parents).max()}", color=INK, pad=2)
    return Card(title, png(figure), detail, kind)


def real_card(dataset: Dataset, cascades: Cascades, detail: str) -> Card:
    title = f"Stand-in {dataset.name}, not the real data" if dataset.stand_in else f"{Kind.REAL.label}: {dataset.name}"
    return card(cascades, title, detail, Kind.REAL)
