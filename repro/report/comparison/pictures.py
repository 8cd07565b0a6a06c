"""The pictures of a comparison: distributions of real and generated items, and some of each, drawn.

No text of a user's is put in a picture, where a dollar sign would start a formula and a font may lack a letter.
"""

from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from repro.data.dataset import select
from repro.evaluation import Comparison, validity_test
from repro.report import graphs
from repro.report.cascades.pictures import as_graph, radial
from repro.report.style import INK, Card, Kind, canvas, plot_style, png

REAL, GENERATED = Kind.REAL, Kind.BUILD
MOST_NODES = 500  # in a graph that is drawn; past that, a layout takes long and shows little
_SHOWN = 6
_BINS = 25
_MOST_MOLECULES = 2_000  # whose properties are worked out


class Histogram(NamedTuple):
    title: str
    unit: str  # what is counted
    edges: np.ndarray
    real: np.ndarray
    generated: np.ndarray
    logarithmic: bool = False


def distributions(comparison: Comparison) -> list[Card]:
    return [Card(one.title, _plot(one)) for one in histograms(comparison)]


def histograms(comparison: Comparison) -> list[Histogram]:
    sides = comparison.reference, comparison.samples
    if comparison.kind == "molecule":
        from repro.metrics.molecules import properties

        tables = [properties(_spread(side, _MOST_MOLECULES)) for side in sides]
        titles = {"weight": "Weight (Da)", "logP": "logP", "QED": "Drug-likeness (QED)", "rings": "Rings"}
        return [_binned(titles[name], "Valid molecules", *(table[name] for table in tables)) for name in titles]
    if comparison.kind == "cascade":
        from repro.metrics.cascades import out_degrees, shapes

        trees = [_trees(side) for side in sides]
        shaped = [vars(shapes(side)) for side in trees]
        titles = {"size": "Users", "depth": "Depth", "breadth": "Share in the fullest level"}
        titles |= {"virality": "Mean distance between users", "on_root": "Share whose parent is the source"}
        found = [_binned(titles[name], "Cascades", *(side[name] for side in shaped)) for name in titles]
        return [*found, _binned("Children", "Users", *map(out_degrees, trees))]
    found = [
        _binned("Nodes", "Graphs", *([len(graph) for graph in side] for side in sides)),
        _binned("Edges", "Graphs", *([graph.number_of_edges() for graph in side] for side in sides)),
        _binned("Components", "Graphs", *(list(map(nx.number_connected_components, side)) for side in sides)),
        _binned("Degree", "Nodes", *([degree for graph in side for _, degree in graph.degree] for side in sides)),
    ]
    for name, title, unit, most in (
        ("clustering", "Clustering coefficient", "Nodes", 1),
        ("spectral", "Spectrum of the normalised Laplacian", "Eigenvalues", 2),
    ):
        vectors = (comparison.described[side].vectors[name] for side in ("reference", "samples"))
        real, generated = (rows.mean(0).reshape(_BINS, -1).sum(1) for rows in vectors)
        found.append(Histogram(title, unit, np.linspace(0, most, _BINS + 1), real, generated))
    return found


def gallery(comparison: Comparison) -> list[Card]:
    """The reference is taken evenly, since it may be sorted by size. The samples are the first, uncurated."""
    real, drawn = comparison.reference, comparison.samples
    if comparison.kind == "graph":
        real, drawn = ([graph for graph in side if 0 < len(graph) <= MOST_NODES] for side in (real, drawn))
    elif comparison.kind == "cascade":
        drawn = _trees(drawn)
    sides = (
        ("Reference", "Evenly spaced through it", REAL, _spread(real, _SHOWN)),
        ("Samples", "The first, uncurated", GENERATED, select(drawn, range(min(_SHOWN, len(drawn))))),
    )
    return [Card(title, _draw(comparison, items, kind.colour), how, kind) for title, how, kind, items in sides if items]


def _draw(comparison: Comparison, items: Any, colour: str) -> bytes:
    if comparison.kind == "molecule":
        from repro.data.formats import molecule_files

        return molecule_files.grid(items, columns=2)
    if comparison.kind == "cascade":
        return _cascade_grid(items, colour)
    # The drawing would take a user's weights for opacities.
    bare = [nx.from_dict_of_lists(nx.to_dict_of_lists(graph)) for graph in items]
    return graphs.grid(bare, colour, validity_test("graph", comparison.benchmark or ""))


@plot_style()
def _cascade_grid(cascades: Any, colour: str) -> bytes:
    lines = -(-len(cascades) // 2)
    figure = canvas(height=1.7 * lines)
    for k, parents in enumerate(cascades.trees(), 1):
        axes = figure.add_subplot(lines, 2, k)
        graphs.draw(axes, as_graph(parents), colour, radial(parents))
        axes.plot(0, 0, "o", color=INK, markersize=5)
        axes.set_title(f"{len(parents):,} user{'s' * (len(parents) > 1)}", pad=2)
    return png(figure)


def _binned(title: str, unit: str, *sides: Any) -> Histogram:
    """Whole numbers get bins of whole width, which widen if a few are far above the rest."""
    real, generated = (np.asarray(side, float) for side in sides)
    both = np.concatenate([real, generated])
    least, most = (both.min(), both.max()) if len(both) else (0, 0)
    whole = bool((both == both.round()).all())
    logarithmic = whole and least >= 0 and most > _BINS and most > 10 * np.median(both)
    if logarithmic:
        edges = np.unique(np.geomspace(least + 1, most + 2, _BINS).round()) - 1.5
    elif whole:
        width = (most - least) // _BINS + 1
        edges = np.arange(least, most + width + 1, width) - 0.5
    else:
        edges = np.histogram_bin_edges(both, _BINS)
    shares = (np.histogram(side, edges)[0] / max(len(side), 1) for side in (real, generated))
    return Histogram(title, unit, edges, next(shares), next(shares), logarithmic)


@plot_style()
def _plot(one: Histogram) -> bytes:
    figure = canvas(height=2.1)
    axes = figure.subplots()
    axes.stairs(100 * one.real, one.edges, fill=True, color=REAL.colour, alpha=0.3, label="reference")
    axes.stairs(100 * one.generated, one.edges, color=GENERATED.colour, linewidth=1.5, label="samples")
    if one.logarithmic:
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.xaxis.set_major_formatter(ScalarFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=bool((one.edges % 1 == 0.5).all()), min_n_ticks=1))
    axes.set_ylabel(f"{one.unit} (%)")
    figure.legend(loc="outside upper center", ncols=2)
    return png(figure)


def _spread(items: Any, count: int) -> Any:
    count = min(count, len(items))
    return select(items, [(2 * k + 1) * len(items) // (2 * count) for k in range(count)])


def _trees(cascades: Any) -> Any:
    from repro.metrics.cascades import is_tree

    return cascades.select(np.flatnonzero(is_tree(cascades)))
