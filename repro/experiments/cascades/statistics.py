"""PDDM's Table 1: what the cascade benchmarks hold, in totals and means alone."""

import numpy as np

from repro import data
from repro.data.cascadeset import join
from repro.data.dataset import Dataset
from repro.experiments.cascades.studies import MOST_USERS
from repro.experiments.studies import Result
from repro.localisation.observations import LEAST_USERS
from repro.metrics import cascades

NAME = "pddm-statistics"
BENCHMARKS = tuple(name for name in data.NAMES if data.kind(name) == "cascade")


def measure() -> Result:
    return {"study": NAME, "sets": {name: describe(data.load(name)) for name in BENCHMARKS}}


def describe(dataset: Dataset) -> Result:
    """Over all three splits. A source alone has no shape, so the figures on shape leave such cascades out."""
    whole = join(join(dataset.train, dataset.val), dataset.test)
    trees = whole.select(np.flatnonzero(whole.sizes > 1))
    shapes, source = cascades.shapes(trees), trees.parents < 0
    degrees = cascades.out_degrees(trees) + ~source
    rivals = np.maximum.reduceat(np.where(source, 0, degrees), trees.users.starts)
    figures = {
        "cascades": len(whole),
        "users": whole.sizes.sum(),
        "median": np.median(whole.sizes),
        "largest": whole.sizes.max(),
        "small": np.mean(whole.sizes < LEAST_USERS),
        "narrow": np.mean(whole.sizes <= MOST_USERS),
        "depth": shapes.depth.mean(),
        "virality": shapes.virality.mean(),
        "on_root": degrees[source].sum() / (~source).sum(),
        "stars": np.mean(shapes.depth == 1),
        "hub": np.mean(degrees[source] > rivals),
        "distinct": len(np.unique(cascades.isomorphism_classes(trees))) / len(trees),
    }
    about = {"data": dataset.name, "benchmark": dataset.benchmark, "features": len(dataset.train.users.features)}
    return about | {name: float(figure) for name, figure in figures.items()}
