"""A data set as users and metrics see it: named splits of graphs, of SMILES or of cascades."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

Kind = Literal["graph", "molecule", "cascade"]
Items = list[Any]  # networkx graphs, or SMILES strings
Split = TypeVar("Split")  # Items, or Cascades


@dataclass(frozen=True, eq=False)
class Dataset(Generic[Split]):
    """The published splits of a benchmark, or those of its stand-in.

    Where the benchmark has no validation split apart from `train`, `val` is a part of it and
    `held_out` gives its rows, which training leaves out.
    """

    name: str  # a stand-in has its own, such as "planar-recipe"
    benchmark: str  # the benchmark that this is or stands in for, such as "planar"
    kind: Kind
    train: Split
    val: Split
    test: Split
    held_out: tuple[int, ...] = ()
    hydrogens: bool = False  # whether hydrogen atoms are nodes

    @property
    def stand_in(self) -> bool:
        return self.name != self.benchmark


def select(split: Any, rows: Iterable[int]) -> Any:
    """These rows of graphs, of SMILES or of cascades."""
    return split.select(rows) if hasattr(split, "select") else [split[k] for k in rows]
