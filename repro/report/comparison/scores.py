"""The scores of a comparison, beside those that real data gets at the same counts."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from repro.data.dataset import select
from repro.errors import ReproError
from repro.evaluation import Comparison
from repro.metrics.graphs import vun
from repro.progress import without_warnings


class Column(NamedTuple):
    real: bool
    title: str
    counts: tuple[int, int]  # of what was scored, and of what it was scored against
    scores: dict[str, float]


def columns(comparison: Comparison) -> list[Column]:
    """The samples' scores, and then those of as many random items of the training data.

    Without training data, up to half of the reference is scored against the rest of it. Distances fall as either count
    grows, so if real data cannot have the samples' counts, some of the samples are scored at its counts too.
    """
    counts = len(comparison.samples), len(comparison.reference)
    found = [Column(False, "Samples", counts, comparison.scores())]
    rng, against = np.random.default_rng(0), np.arange(counts[1])
    if comparison.train is None:
        source, title = "reference", "Part of the reference"
        rows, against = np.split(rng.permutation(against), [min(counts[0], counts[1] // 2)])
    else:
        source, title = "train", "Training data"
        rows = rng.permutation(len(comparison.train))[: counts[0]]
    if len(rows):
        if (matched := (len(rows), len(against))) != counts:
            some = rng.permutation(counts[0])[: len(rows)]
            found.append(Column(False, "At real data's counts", matched, _score(comparison, "samples", some, against)))
        found.append(Column(True, title, matched, _score(comparison, source, rows, against)))
    return found


def _score(comparison: Comparison, source: str, rows: np.ndarray, against: np.ndarray) -> dict[str, float]:
    """These rows of one of the three sets, against those of the reference. Novelty is left out."""
    items = select(getattr(comparison, source), rows)
    if comparison.kind == "graph":
        drawn, reference = _described(comparison, source, rows), _described(comparison, "reference", against)
        distances = comparison.graph_distances(drawn, reference) if len(drawn) and len(reference) else {}
        return distances | vun(items, None, comparison.benchmark)
    # The whole sets have had their warnings, which a part would repeat with counts that the user never gave.
    with without_warnings(), suppress(ReproError):  # a part may have nothing valid in it, although the whole has
        return replace(comparison, samples=items, reference=select(comparison.reference, against), train=None).scores()
    return {}


def _described(comparison: Comparison, source: str, rows: np.ndarray) -> Any:
    """A graph without nodes has no descriptors, which shifts those after it."""
    has_nodes = np.array([len(graph) > 0 for graph in getattr(comparison, source)])
    return comparison.described[source].select((has_nodes.cumsum() - 1)[rows[has_nodes[rows]]])
