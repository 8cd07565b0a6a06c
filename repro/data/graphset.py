"""Typed graphs packed into flat arrays: the only form of data that a model sees."""

import hashlib
import json
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from repro.storage import atomic

Kind = Literal["graph", "molecule"]
Integers = NDArray[np.integer]
_ARRAYS = ("sizes", "nodes", "edge_counts", "edges")


@dataclass(frozen=True)
class Vocabulary:
    """The names of the classes. Node class k is `nodes[k]`, edge class k is `edges[k - 1]`, and 0 is "no edge"."""

    kind: Kind = "graph"
    nodes: tuple[str, ...] = ("",)
    edges: tuple[str, ...] = ("",)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Vocabulary":
        """The inverse of `dataclasses.asdict`."""
        names = fields["kind"], tuple(fields["nodes"]), tuple(fields["edges"])
        if "node_attributes" not in fields:
            return Vocabulary(*names)
        return Attributes(*names, tuple(fields["node_attributes"]), tuple(fields["edge_attributes"]))


@dataclass(frozen=True)
class Attributes(Vocabulary):
    """Classes made of attributes other than "label". A name is a JSON list of their values, such as `["red", 3]`.

    These fields are kept out of `Vocabulary`, because its own are hashed into the fingerprints of stored runs.
    """

    node_attributes: tuple[str, ...] = ()
    edge_attributes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class GraphSet:
    """Simple undirected graphs with a class on each node and edge, one after another."""

    vocabulary: Vocabulary
    sizes: Integers  # [graphs]
    nodes: Integers  # [sum of sizes], the class of each node
    edge_counts: Integers  # [graphs]
    edges: Integers  # [sum of edge_counts, 3], rows (i, j, class) with i < j

    @classmethod
    def pack(cls, graphs: Iterable[tuple[ArrayLike, ArrayLike]], vocabulary: Vocabulary) -> Self:
        """Pack `(node classes, rows (i, j, class))` pairs, as iteration yields them."""
        # Growing buffers, since a million small arrays would take several times the room of their content.
        nodes, edges, sizes, counts = array("h"), array("h"), array("q"), array("q")
        for x, e in graphs:
            classes, triples = np.asarray(x, np.int16), np.asarray(e, np.int16)
            nodes.frombytes(classes.tobytes())
            edges.frombytes(triples.tobytes())
            sizes.append(len(classes))
            counts.append(triples.size // 3)
        rows = np.asarray(edges).reshape(-1, 3)
        rows[:, :2].sort(axis=1)
        return cls(vocabulary, np.asarray(sizes), np.asarray(nodes), np.asarray(counts), rows)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, k: int) -> tuple[Integers, Integers]:
        node, edge = self._starts[k]
        return self.nodes[node : node + self.sizes[k]], self.edges[edge : edge + self.edge_counts[k]]

    def __iter__(self) -> Iterator[tuple[Integers, Integers]]:
        return (self[k] for k in range(len(self)))

    def select(self, rows: Iterable[int]) -> Self:
        return self.pack((self[k] for k in rows), self.vocabulary)

    @cached_property
    def _starts(self) -> Integers:
        lengths = np.stack([self.sizes, self.edge_counts], axis=1)
        return lengths.cumsum(axis=0) - lengths

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, which tells whether a run was trained on these graphs."""
        digest = hashlib.sha256(json.dumps(asdict(self.vocabulary)).encode())
        for name in _ARRAYS:
            digest.update(getattr(self, name).astype("<i4", order="C").ravel())
        return digest.hexdigest()[:16]

    def arrays(self) -> dict[str, Integers]:
        """Everything but the vocabulary, as safetensors takes it."""
        return {name: np.ascontiguousarray(getattr(self, name)) for name in _ARRAYS}

    def save(self, path: Path) -> None:
        with atomic(path) as scratch:
            save_file(self.arrays(), scratch, metadata={"vocabulary": json.dumps(asdict(self.vocabulary))})

    @classmethod
    def open(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as file:
            vocabulary = Vocabulary.from_json(json.loads(file.metadata()["vocabulary"]))
            return cls(vocabulary, *(file.get_tensor(name) for name in _ARRAYS))
