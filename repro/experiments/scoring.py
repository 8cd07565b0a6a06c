"""A table row's scores: means and spreads over repeated draws of the protocol's size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from repro import data
from repro.data.dataset import Dataset, Items, select
from repro.metrics import cascades, graphs

Scores = dict[str, Any]  # {"samples": all that were scored, "draw": how many at a time, "mean": {}, "spread": {}}

GRAPH_DRAWS = 5
MOLECULE_DRAW = 10_000
_REAL_DRAWS = 20
_SMOKE_TEST = {"graph": 40, "molecule": 600, "cascade": 60}
_SMOKE_TRAIN = {"molecule": 4_000, "cascade": 200}
_SMOKE_USERS = 60


def sample_count(dataset: Dataset) -> int:
    """How many samples a full run is scored on."""
    return {"molecule": MOLECULE_DRAW, "graph": GRAPH_DRAWS * len(dataset.test)}.get(dataset.kind, len(dataset.test))


def up_to(dataset: Dataset, users: int) -> Dataset:
    """The cascades of each split that have at most this many users."""
    return replace(dataset, **{name: getattr(dataset, name).up_to(users) for name in ("train", "val", "test")})


def smoke(dataset: Dataset) -> Dataset:
    """Little enough of a data set for a smoke run to take seconds."""

    def some(items: Any, count: int) -> Any:
        return select(items, np.sort(np.random.default_rng(0).permutation(len(items))[:count]))

    if dataset.kind == "cascade":
        dataset = up_to(dataset, max(_SMOKE_USERS, int(np.quantile(dataset.train.sizes, 0.1))))
    dataset = replace(dataset, test=some(dataset.test, _SMOKE_TEST[dataset.kind]))
    if dataset.kind == "graph":
        return dataset
    train = some(dataset.train, _SMOKE_TRAIN[dataset.kind])
    if dataset.kind == "cascade":
        return replace(dataset, train=train, val=some(dataset.val, _SMOKE_TEST["cascade"]))
    held_out = tuple(range(0, len(train), 20))
    return replace(dataset, train=train, val=[train[k] for k in held_out], held_out=held_out)


@dataclass(frozen=True)
class Scorer:
    """Scores against one test split. What it works out about the real data serves every call."""

    dataset: Dataset

    def score(self, samples: Any) -> Scores:
        """An MMD's bias depends on the sample count, so graphs are cut into draws as large as the test split.

        The spread is the standard deviation over those draws. Shares are over all samples.
        """
        dataset, count = self.dataset, len(samples)
        if dataset.kind == "molecule":
            return _summary([self._molecules(samples, dataset.train)], count, count)
        if dataset.kind == "cascade":
            return _summary([cascades.evaluate(samples, dataset.test, dataset.train)], count, count)
        size = min(len(dataset.test), count)
        rows = self._mmds(graphs.describe(samples), np.arange(count // size * size).reshape(-1, size))
        return _summary(rows, count, size, graphs.vun(samples, dataset.train, dataset.benchmark))

    def real(self, count: int = MOLECULE_DRAW) -> Scores:
        """What a perfect generator scores: random draws from the training split. They cannot be novel.

        `count` is the number of molecules to draw; the rest are drawn as many at a time as the test split holds.
        """
        dataset, train, rng = self.dataset, self.dataset.train, np.random.default_rng(0)
        if dataset.kind == "molecule":
            # Independent draws, through a graph and back, since no graph model can express stereochemistry.
            drawn = [train[k] for k in rng.integers(len(train), size=count)]
            drawn = data.decode(data.encode(drawn, hydrogens=dataset.hydrogens))
            return _summary([self._molecules(drawn, None)], len(drawn), len(drawn))
        draws = np.stack([rng.permutation(len(train))[: len(dataset.test)] for _ in range(_REAL_DRAWS)])
        if dataset.kind == "cascade":
            rows = [cascades.evaluate(train.select(draw), dataset.test) for draw in draws]
            return _summary(rows, len(train), draws.shape[1])
        shares = graphs.vun(train, None, dataset.benchmark)
        return _summary(self._mmds(self._described[0], draws), len(train), draws.shape[1], shares)

    def _molecules(self, samples: Items, train: Items | None) -> dict[str, float]:
        from repro.metrics import molecules

        return molecules.evaluate(samples, self.dataset.test, train, hydrogens=self.dataset.hydrogens)

    @cached_property
    def _described(self) -> tuple[Any, Any, dict[str, float]]:
        """The training and test graphs' descriptors, and the MMDs between them."""
        train, test = graphs.describe(self.dataset.train), graphs.describe(self.dataset.test)
        return train, test, graphs.mmds(train, test)

    def _mmds(self, described: Any, draws: np.ndarray) -> list[dict[str, float]]:
        _, test, floor = self._described
        rows = [graphs.mmds(described.select(draw), test) for draw in draws]
        return [row | {"ratio": graphs.ratio(row, floor)} for row in rows]


def _summary(rows: Sequence[dict[str, float]], count: int, draw: int, shares: dict[str, float] | None = None) -> Scores:
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0] if all(name in row for row in rows)}
    return {
        "samples": count,
        "draw": draw,
        "mean": {name: float(column.mean()) for name, column in columns.items()} | (shares or {}),
        "spread": {name: float(column.std(ddof=1)) for name, column in columns.items() if len(column) > 1},
    }
