"""Named data sets, and the way from a user's graphs or SMILES to what a model sees and back.

Each kind of data has a module with `load`, `stand_in` and `prepare`. It is imported on first use, so that graphs
need no RDKit.
"""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from repro.data.cascadeset import Cascades
from repro.data.dataset import Dataset, Items, Kind
from repro.data.graphset import GraphSet
from repro.data.sources import Unavailable, folders, is_present
from repro.errors import require_known

_KINDS: dict[str, Kind] = {
    "planar": "graph",
    "sbm": "graph",
    "tree": "graph",
    "ego": "graph",
    "qm9": "molecule",
    "qm9h": "molecule",
    "zinc250k": "molecule",
    "weibo": "cascade",
    "pheme": "cascade",
    "twitter15": "cascade",
    "twitter16": "cascade",
}
NAMES = tuple(_KINDS)


def load(name: str, *, stand_in: bool = False) -> Dataset:
    """A benchmark's splits. The result is shared within the process, so copy it before changing it.

    If the benchmark's files cannot be had, this raises `Unavailable` or, given `stand_in=True`, falls back to
    the stand-in, which has a name of its own.
    """
    return _load(_known(name), stand_in, folders())


def forget() -> None:
    """Make `load` read the files again, as it must after an import."""
    _load.cache_clear()


def kind(name: str) -> Kind:
    """Whether a benchmark holds graphs, molecules or cascades."""
    return _KINDS[_known(name)]


def status(name: str) -> Literal["present", "missing"]:
    """Whether a benchmark's files are on this machine, intact. Nothing is downloaded."""
    module, name = _module(kind(name)), _known(name)
    found = module.find(name) if kind(name) == "cascade" else all(map(is_present, module.SOURCES[name]))
    return "present" if found else "missing"


def kind_of(items: Sequence[Any] | Cascades) -> Kind:
    """Whether these are cascades, SMILES or graphs."""
    if isinstance(items, Cascades):
        return "cascade"
    return "molecule" if len(items) and isinstance(items[0], str) else "graph"


def encode(items: Sequence[Any], *, hydrogens: bool = False) -> GraphSet:
    """Pack networkx graphs or SMILES. With `hydrogens`, a molecule's hydrogen atoms are nodes."""
    return _module(kind_of(items)).encode(items, hydrogens=hydrogens)


def decode(graphset: GraphSet) -> Items:
    """Networkx graphs or SMILES, whichever the set was made from."""
    return _module(graphset.vocabulary.kind).decode(graphset)


def prepare(dataset: Dataset) -> tuple[Any, Any]:
    """The training split less its held-out rows, and the validation split: two `GraphSet`s, or two `Cascades`."""
    return _module(dataset.kind).prepare(dataset)


def _known(name: str) -> str:
    name = name.lower() if isinstance(name, str) else name
    require_known("data set", name, NAMES)
    return name


def _module(kind: Kind) -> ModuleType:
    return import_module(f"repro.data.{kind}s")


@cache
def _load(name: str, stand_in: bool, searched: tuple[Path, ...]) -> Dataset:
    """`searched` is in the key so that a change of REPRO_DATA or REPRO_CACHE is not answered from memory."""
    if not stand_in:
        return _module(kind(name)).load(name)
    try:
        return _load(name, False, searched)
    except Unavailable:
        return _module(kind(name)).stand_in(name)
