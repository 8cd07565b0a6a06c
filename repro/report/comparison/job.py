"""The steps of the notebook `your_data` that differ between graphs, molecules and cascades."""

from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from repro import data
from repro.data import files
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import Cascades
from repro.data.given import as_graphset
from repro.data.graphset import GraphSet
from repro.errors import ReproError, require_whole
from repro.evaluation import as_cascades
from repro.model import MAX_SAMPLES
from repro.report.comparison import page as comparison
from repro.storage import require_free
from repro.training.devices import MAX_SEED

Packed = GraphSet | Cascades
_MOST_HELD_OUT = 2_000


def example() -> list[nx.Graph]:
    """Made-up networks of two close-knit teams, whose leaders alone know each other."""
    rng, graphs = np.random.default_rng(0), []
    for sizes in rng.integers(5, 9, (200, 2)).tolist():
        graph = nx.disjoint_union_all(nx.gnp_random_graph(size, 0.75, seed=rng) for size in sizes)
        nx.set_node_attributes(graph, "member", "role")
        for leader, size in zip((0, sizes[0]), sizes, strict=True):
            graph.add_node(leader, role="leader")
            graph.add_edges_from((leader, leader + k) for k in range(1, size))
        graph.add_edge(0, sizes[0])
        graphs.append(graph)
    return graphs


def split(given: Any, seed: int) -> tuple[Packed, Packed]:
    """The data to train on, and a random fifth as the reference. Both hold only what a model can learn."""
    rng = np.random.default_rng(require_whole("seed", seed, 0, MAX_SEED))
    packed = as_cascades(given) or as_graphset(given)
    if len(packed) < 5:
        raise ReproError(f"The data hold {len(packed)} items, and holding out a fifth takes at least 5.")
    held_out, kept = np.split(rng.permutation(len(packed)), [min(len(packed) // 5, _MOST_HELD_OUT)])
    return packed.select(np.sort(kept)), packed.select(np.sort(held_out))


def unpacked(packed: Packed) -> Any:
    return packed if isinstance(packed, Cascades) else data.decode(packed)


def check_outputs(train: Packed, n: int, out: str | None, report: str | None, overwrite: bool) -> None:
    """Refuse before training what would be refused after it."""
    require_whole("number of samples", n, 1, MAX_SAMPLES)
    if overwrite not in (True, False):  # papermill leaves `false` as text, which is true
        raise ReproError(f"overwrite must be True or False, not {overwrite!r}.")
    if report is not None:
        comparison.check_writable(str(report), overwrite)
    if out is not None:
        require_free(Path(str(out)), overwrite)
        if isinstance(train, Cascades):
            cascade_files.check_writable(str(out))
        else:
            files.check_writable(str(out), train.vocabulary)


def write(samples: Any, train: Packed, out: str, overwrite: bool) -> None:
    require_free(Path(str(out)), overwrite)
    if isinstance(train, Cascades):
        cascade_files.write(samples, str(out))
    else:
        files.write(samples, str(out), train.vocabulary)
