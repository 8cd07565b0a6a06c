"""GraphRCG's ablations: where the representation comes from (its Table 4), and how it guides (its Table 6).

A third study asks whether it helps at all. Samples take fewer steps than a recorded run's, since trials are many.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from repro.data.dataset import Dataset, Items
from repro.experiments import code_sources
from repro.experiments.scoring import MOLECULE_DRAW, Scorer, Scores
from repro.experiments.studies import Study, Variant

DRAW = 20  # graphs
_MINUTES = 10


class Stability(Scorer):
    """Table 4's columns alone, since FCD would cost more than the sampling."""

    def _molecules(self, samples: Items, train: Items | None) -> dict[str, float]:
        from repro.metrics import molecules

        valid = molecules.canonical(samples)
        unique = {"unique": len(set(valid)) / len(valid)} if valid else {}
        return {"valid": len(valid) / len(samples)} | unique | molecules.stability(samples)


class SmallDraws(Scorer):
    """MMDs of `DRAW` graphs at a time against the whole test split, so that few samples still give a spread."""

    def score(self, samples: Any) -> Scores:
        return super().score(samples) | {"draw": DRAW}

    def real(self, count: int = MOLECULE_DRAW) -> Scores:
        return super().real(count) | {"draw": DRAW}

    def _mmds(self, described: Any, draws: np.ndarray) -> list[dict[str, float]]:
        return super()._mmds(described, draws[:, : draws.shape[1] // DRAW * DRAW].reshape(-1, DRAW))


def _on_validation(dataset: Dataset) -> Dataset:
    """For a study that chooses a default."""
    return replace(dataset, test=dataset.val)


_FULL = Variant("GraphRCG in full", seeds=3)
_NONE = Variant("No representation", dict(code_size=0), seeds=3)

TABLE_4 = Study(
    "table4",
    "qm9h",
    {
        "digress_plain": Variant("DiGress without its features (fast network)", dict(code_size=0, features="none")),
        "digress": Variant("DiGress with its features (fast network)", dict(code_size=0, features="digress")),
        "none": _NONE,
        "handmade": Variant("Hand-made features as h", dict(code="handmade", code_size=12, alignment=0.0)),
        "true": Variant("True representations", draw=code_sources.drawing(code_sources.true)),
        "mixture": Variant("Mixtures of true ones", draw=code_sources.drawing(code_sources.mixed)),
        "gmm": Variant("Gaussian mixture model", draw=code_sources.drawing(code_sources.gaussian)),
        "full": _FULL,
    },
    _MINUTES,
    quick_steps=30,
    count=1_000,
    settings=dict(steps=48, step_shape=(1, 5), settle=0.97),
    scorer=Stability,
    quick_settings=dict(steps=4),
)

TABLE_6_EGO = Study(
    "table6-ego",
    "ego",
    {
        "none": _NONE,
        "gradient": Variant("Gradient guidance (Eq. 14)", dict(guidance="gradient")),
        "unaligned": Variant("No alignment loss (Eq. 10)", dict(alignment=0.0)),
        "fixed": Variant("Fixed guidance (Eq. 15)", dict(guidance="fixed"), seeds=3),
        "full": _FULL,
    },
    _MINUTES,
    quick_steps=12,
    count=5 * DRAW,
    settings=dict(steps=18),
    scorer=SmallDraws,
    quick_settings=dict(steps=3),
)
TABLE_6_PLANAR = replace(
    TABLE_6_EGO,
    name="table6-planar",
    benchmark="planar",
    count=4 * DRAW,
    settings=dict(batch_nodes=192, steps=40, step_shape=(1, 3), eta=0.3, settle=0.93, doubt=0.0)
    | dict(noise_shape=(1, 2), emphasis=0.9),
    cpu_settings=dict(layers=10, pair_layers=10, pair_width=24, triangles=12, learning_rate=0.02),
)

_FEW, _RICH = dict(steps=12), dict(code_size=32)
CONDITIONING = replace(  # of Table 4, so that the two share their runs
    TABLE_4,
    name="conditioning",
    variants={
        "none": _NONE,
        "full": replace(_FULL, title="4 dimensions"),
        "throughout": Variant("4 dimensions, guiding to the end", sampler=dict(release=1.0), seeds=3),
        "rich": Variant("32 dimensions", _RICH),
        "none_few": replace(_NONE, title="No representation, 12 steps", sampler=_FEW),
        "full_few": Variant("4 dimensions, 12 steps", sampler=_FEW, seeds=3),
        "rich_few": Variant("32 dimensions, 12 steps", _RICH, _FEW),
    },
    count=1_200,
    narrow=_on_validation,
    scorer=Scorer,
)

STUDIES = {study.name: study for study in (TABLE_4, TABLE_6_EGO, TABLE_6_PLANAR, CONDITIONING)}
