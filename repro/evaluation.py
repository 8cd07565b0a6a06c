"""Scoring any model's samples, be they graphs, molecules or cascades, by one protocol."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from repro import data, out_of_memory
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import Cascades
from repro.data.dataset import Kind
from repro.data.given import Given, as_items
from repro.errors import ReproError


@dataclass(frozen=True)
class Comparison:
    """Samples, and the real data that they are scored against. Each is a list of graphs or SMILES, or `Cascades`."""

    samples: Any
    reference: Any
    train: Any = None
    benchmark: str | None = None
    hydrogens: bool = False

    def __post_init__(self) -> None:
        parts = [part for part in (self.samples, self.reference, self.train) if part is not None]
        if others := set(map(data.kind_of, parts)) - {self.kind}:
            raise ReproError(f"{self.kind.capitalize()}s cannot be scored against {others.pop()}s.")

    @classmethod
    def of(cls, samples: Any, dataset: str | None = None, reference: Any = None, train: Any = None) -> Self:
        """From the arguments of `evaluate`."""
        if (dataset is None) == (reference is None) or (dataset is not None and train is not None):
            raise ReproError("Score against either a data set, or a reference with, if you have it, the training data.")
        drawn, test, known = (
            None if given is None else as_cascades(given) or as_items(given) for given in (samples, reference, train)
        )
        if dataset is None:
            return cls(drawn, test, known)
        real = data.load(dataset)
        return cls(drawn, real.test, real.train, real.benchmark, real.hydrogens)

    @property
    def kind(self) -> Kind:
        return data.kind_of(self.samples)

    def scores(self) -> dict[str, float]:
        return dict(self._scores)

    @cached_property
    def _scores(self) -> dict[str, float]:
        if self.kind == "molecule":
            from repro.metrics import molecules

            return molecules.evaluate(self.samples, self.reference, self.train, hydrogens=self.hydrogens)
        if self.kind == "cascade":
            from repro.metrics import cascades

            return cascades.evaluate(self.samples, self.reference, self.train)
        from repro.metrics import graphs

        distances = self.graph_distances(self.described["samples"], self.described["reference"])
        return distances | graphs.vun(self.samples, self.train, self.benchmark)

    @cached_property
    def described(self) -> dict[str, Any]:
        """The `Descriptors` of each set of graphs. They are most of the work, and a report needs them again."""
        from repro.metrics.graphs import describe

        parts = {"samples": self.samples, "reference": self.reference, "train": self.train}
        return {name: describe(part) for name, part in parts.items() if part is not None}

    def graph_distances(self, drawn: Any, reference: Any) -> dict[str, float]:
        """The MMDs between two sets of `Descriptors` and, where it is defined, their ratio to the training data's."""
        from repro.metrics.graphs import distances

        return distances(drawn, reference, self._floor)

    @cached_property
    def _floor(self) -> dict[str, float]:
        from repro.metrics.graphs import mmds

        return {} if self.train is None else mmds(self.described["train"], self.described["reference"])


def evaluate(
    samples: Given | Cascades,
    dataset: str | None = None,
    *,
    reference: Given | Cascades | None = None,
    train: Given | Cascades | None = None,
    report: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> dict[str, float]:
    """Score `samples` against the test split of a named `dataset`, or against your own `reference`.

    Each set is a file, a folder, a list of graphs or of SMILES, or cascades. `train` is what the model learned from,
    for novelty and the MMD ratio. Shares run from 0 to 1.

    `report` names an `.html` file for one page that sets the scores, plots and samples beside those of real data.
    A file that exists is refused, unless `overwrite` is true.
    """
    with out_of_memory.explained():
        if report is None:
            return Comparison.of(samples, dataset, reference, train).scores()
        from repro.report.comparison.page import Report, check_writable

        check_writable(report, overwrite)
        comparison = Comparison.of(samples, dataset, reference, train)
        against = _name(reference, "the reference") if dataset is None else f"the test split of {dataset.lower()}"
        Report(comparison, f"{_name(samples, 'Samples')} against {against}").write(report, overwrite=overwrite)
        return comparison.scores()


def _name(given: Any, otherwise: str) -> str:
    """A file's name without its folders, since a report gets passed on."""
    return Path(given).absolute().name if isinstance(given, str | PathLike) else otherwise


def validity_test(kind: Kind, benchmark: str) -> Callable[[Any], bool] | None:
    """What makes a graph or a molecule valid. Ego and a user's own graphs have no such test."""
    if kind == "molecule":
        from repro.metrics.molecules import is_valid

        return is_valid
    from repro.metrics.validity import VALIDITY

    return VALIDITY.get(benchmark)


def as_cascades(given: Any) -> Cascades | None:
    """The cascades in a file or a DataFrame, or None if it holds something else."""
    if isinstance(given, str | PathLike):
        return cascade_files.read(Path(given)) if cascade_files.is_cascade_file(Path(given)) else None
    if "parent" in (str(name).strip().lower() for name in getattr(given, "columns", ())):
        return cascade_files.from_frame(given)
    if isinstance(given, Cascades) and not given:
        raise ReproError("There are no cascades in what was given.")
    return given if isinstance(given, Cascades) else None
