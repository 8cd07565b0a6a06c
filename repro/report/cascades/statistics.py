"""What the page of PDDM's Table 1 shows."""

from collections.abc import Sequence

import numpy as np

from repro.data.dataset import Dataset
from repro.experiments import studies
from repro.experiments.cascades import statistics as cascade_statistics
from repro.experiments.cascades.studies import MOST_USERS
from repro.localisation.observations import LEAST_USERS
from repro.report import tables
from repro.report.benchmarks import BENCHMARKS
from repro.report.cascades import pictures as cascade_pictures
from repro.report.markup import Html, block, note, tag
from repro.report.rows import Cell, Row
from repro.report.style import Kind, cards

# Each column's heading and format.
_SIZES = {
    "cascades": (Cell("Cascades"), ",.0f"),
    "users": (Cell("Users", "in all"), ",.0f"),
    "median": (Cell("Median", "users"), ",.0f"),
    "largest": (Cell("Largest", "users"), ",.0f"),
    "small": (Cell(f"Under {LEAST_USERS}", "users"), ".1%"),
    "narrow": (Cell(f"Up to {MOST_USERS}", "users"), ".1%"),
    "features": (Cell("Profile", "features"), "d"),
}
_SHAPES = {
    "depth": (Cell("Depth", "mean"), ".2f"),
    "virality": (Cell("Virality", "mean"), ".2f"),
    "on_root": (Cell("On the source", "of users"), ".1%"),
    "stars": (Cell("Stars"), ".1%"),
    "hub": (Cell("Source is the hub"), ".1%"),
    "distinct": (Cell("Distinct shapes"), ".1%"),
}


def table(datasets: Sequence[Dataset]) -> Html:
    """The stored figures of the benchmarks, then those of any data of this build that differ."""
    stored = _stored(datasets)
    built = [one for one in map(cascade_statistics.describe, datasets) if _row(one) not in map(_row, stored)]
    rows = [_row(one, Kind.RECORDED) for one in stored] + [_row(one, Kind.BUILD) for one in built]
    parts = (
        tables.table(rows, {name: heading for name, (heading, _) in columns.items()}, Cell("Data set"))
        for columns in (_SIZES, _SHAPES)
    )
    return block(*parts, *([] if stored else [note("This copy has no recorded statistics.")]))


def verdict(datasets: Sequence[Dataset]) -> Html:
    found = _stored(datasets) or [cascade_statistics.describe(one) for one in datasets if not one.stand_in]
    shares = ", ".join(f"{1 - one['small']:.1%} in {BENCHMARKS[one['benchmark']].title}" for one in found)
    text = f"Cascades with at least {LEAST_USERS} users: {shares}."
    return block(tag("p", text if found else "There is no verdict without the real data or its recorded statistics."))


def gallery(datasets: Sequence[Dataset], seed: int) -> Html:
    rng = np.random.default_rng(seed)
    drawn = ((one, one.train.select(rng.permutation(len(one.train))[:4])) for one in datasets)
    return block(cards(cascade_pictures.real_card(*pair, "At random from the training split") for pair in drawn))


def _stored(datasets: Sequence[Dataset]) -> list[studies.Result]:
    recorded = studies.recorded(cascade_statistics.NAME)
    return [recorded["sets"][one.benchmark] for one in datasets] if recorded else []


def _row(figures: studies.Result, kind: Kind = Kind.REAL) -> Row:
    real = figures["data"] == figures["benchmark"]
    cells = {name: Cell(format(figures[name], spec)) for name, (_, spec) in (_SIZES | _SHAPES).items()}
    return Row(kind, BENCHMARKS[figures["data"]].title if real else f"Stand-in {figures['data']}", cells, Cell(""))
