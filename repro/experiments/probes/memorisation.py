"""How far a recorded run's samples are from their nearest training graphs, beside graphs that it never saw."""

from collections import Counter
from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from repro import data, runs
from repro.experiments import records
from repro.experiments.probes import subject
from repro.experiments.studies import Result

LOST = 0.01  # the share of a near copy's edges
_COPIES = 100


def nearest(graphs: Sequence[nx.Graph], known: Sequence[nx.Graph]) -> NDArray:
    """Each graph's distance to the nearest known one, from 0 to 1, whatever the numbering of their nodes.

    It is the share of the two graphs' nodes that cannot be paired with a node whose neighbours have the same degrees.
    """
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.metrics.pairwise import manhattan_distances

    def kinds(graph: nx.Graph) -> Counter[str]:
        degrees = dict(graph.degree)
        return Counter(str(sorted(degrees[other] for other in graph[node])) for node in graph)

    counts = DictVectorizer().fit_transform(map(kinds, [*graphs, *known]))
    nodes = np.add.outer(list(map(len, graphs)), list(map(len, known)))
    return (manhattan_distances(counts[: len(graphs)], counts[len(graphs) :]) / nodes).min(1)


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """Held out are validation and test graphs. Near copies of training graphs show what the distance can detect."""
    run, dataset, rng = subject.recorded_run(benchmark, preset), data.load(benchmark), np.random.default_rng(seed)
    known = data.decode(data.prepare(dataset)[0])
    copies = [known[k].copy() for k in rng.permutation(len(known))[:_COPIES]]
    for copy in copies:
        copy.remove_edges_from(rng.permutation(list(copy.edges))[: int(np.ceil(LOST * copy.size()))].tolist())
    sets = {"samples": records.samples_of(run), "held out": [*dataset.val, *dataset.test], "near copies": copies}
    distances = {name: nearest(graphs, known).round(3).tolist() for name, graphs in sets.items()}
    return {"model": subject.about(run, runs.SAMPLES["graph"]), "distances": distances}
