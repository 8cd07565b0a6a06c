"""From torch_geometric's `Data` to networkx graphs, and back.

A one-hot or one-column `x`, `node_type`, `edge_attr` or `edge_type` becomes an attribute of that name, whose value
is the class. One with several other columns becomes `x_0`, `x_1` and so on, each to be judged like any attribute.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import networkx as nx
import numpy as np
import torch
from torch_geometric.data import Data  # type: ignore[import-untyped]
from torch_geometric.utils import from_smiles  # type: ignore[import-untyped]

from repro.data.limits import require_readable
from repro.data.simple import Record, each_simple, edge_array, edge_records, node_records
from repro.errors import ReproError

FIELDS = {"node": ("x", "node_type", "z"), "edge": ("edge_attr", "edge_type")}
_MAX_COLUMNS = 64  # more are an embedding, or a bag of words

log = logging.getLogger("repro")


def from_data(items: Sequence[Data]) -> Iterator[nx.Graph]:
    """Simple undirected graphs, which `Data` holds with each edge both ways."""
    if odd := [k for k, item in enumerate(items) if not isinstance(item, Data)]:
        raise ReproError(f"Graph {odd[0] + 1} is a {type(items[odd[0]]).__name__}, not a Data like the first.")
    one_hot = {}
    for name in (*FIELDS["node"], *FIELDS["edge"]):
        found = [matrix for item in items if (matrix := _matrix(item, name)) is not None]
        hot = all(map(_is_one_hot, found))
        if found and (hot or found[0].shape[1] <= _MAX_COLUMNS):
            one_hot[name] = hot
    present = {name for item in items for name, value in item if not torch.is_tensor(value) or value.numel()}
    if others := present - {*one_hot, "edge_index", "num_nodes"}:
        log.warning("Only labels are read from Data. Samples will lack: %s.", ", ".join(sorted(others)))
    for k, item in enumerate(items, 1):
        try:
            graph = _graph(item, one_hot)
        except ValueError as error:
            raise ReproError(f"Graph {k} cannot be used: {error}.") from None
        yield graph


def to_data(samples: Iterable[Any], like: Iterable[Data] = ()) -> list[Data]:
    """Samples as `Data`, with each edge both ways. SMILES get the features of `torch_geometric.utils.from_smiles`.

    Labels are a number for each node or edge or, given `like`, the data that was trained on, laid out as they were
    there. An attribute that is not a number becomes a list, and an edge's starts with `edge_`.
    """
    samples, like = list(samples), [like] if isinstance(like, Data) else list(like)
    if samples and isinstance(samples[0], str):
        return [from_smiles(smiles) for smiles in samples]
    nodes = [node_records(graph) for graph in each_simple(samples)]
    edges = [edge_records(graph) * 2 for graph in samples]
    pairs = (torch.from_numpy(np.vstack([rows, rows[:, ::-1]]).T.copy()) for rows in map(edge_array, samples))
    items = [Data(edge_index=index, num_nodes=len(graph)) for index, graph in zip(pairs, samples, strict=True)]
    for scope, records in (("node", nodes), ("edge", edges)):
        names = {name for rows in records for record in rows for name in record}
        for field in FIELDS[scope]:
            columns = [name for name in [field, *(f"{field}_{k}" for k in range(_MAX_COLUMNS))] if name in names]
            examples = [item[field] for item in like if _matrix(item, field) is not None]
            hot = (
                columns == [field]
                and bool(examples)
                and all(_is_one_hot(one.reshape(len(one), -1)) for one in examples)
            )
            for item, rows in zip(items, records, strict=True) if columns else ():
                item[field] = _laid_out(rows, columns, examples[0] if examples else None, hot)
            names -= set(columns)
        for name in names:
            numbers = all(isinstance(record.get(name), int | float) for rows in records for record in rows)
            for item, rows in zip(items, records, strict=True):
                values = [record.get(name) for record in rows]
                key = name if scope == "node" else f"edge_{name.removeprefix('edge_')}"
                item[key] = torch.from_numpy(np.array(values or np.empty(0, int))) if numbers else values
    return items


def _graph(item: Data, one_hot: dict[str, bool]) -> nx.Graph:
    index = torch.empty(2, 0) if item.edge_index is None else item.edge_index
    n = item.num_nodes or 0
    if index.ndim != 2 or len(index) != 2 or (index.numel() and not 0 <= index.min() <= index.max() < n):
        raise ValueError(f"edge_index must have two rows, of nodes from 0 to {n - 1}")
    require_readable(n, index.shape[1] // 2)
    edges = dict(zip(zip(*index.tolist(), strict=True), _records(item, "edge", index.shape[1], one_hot), strict=True))
    if len(edges) < index.shape[1]:
        raise ValueError("it has parallel edges. To merge them, use data.coalesce()")
    if any(u == v for u, v in edges):
        raise ValueError("it has a self-loop. To remove it, use the transform RemoveSelfLoops()")
    if any(edges.get((v, u)) != record for (u, v), record in edges.items()):
        raise ValueError(
            "it is directed, as an edge's reverse is missing or has other attributes. "
            'If direction does not matter, use the transform ToUndirected(reduce="max")'
        )
    graph = nx.Graph()
    graph.add_nodes_from(enumerate(_records(item, "node", n, one_hot)))
    graph.add_edges_from((u, v, record) for (u, v), record in edges.items() if u < v)
    return graph


def _records(item: Data, scope: str, count: int, one_hot: dict[str, bool]) -> list[Record]:
    records: list[Record] = [{} for _ in range(count)]
    for name in FIELDS[scope]:
        if name in one_hot and (matrix := _matrix(item, name)) is not None:
            if len(matrix) != count:
                raise ValueError(f"{name} has {len(matrix)} rows, for {count} {scope}s")
            rows = (matrix.byte().argmax(1, keepdim=True) if one_hot[name] else matrix).tolist()
            keys = [name] if len(rows[0]) == 1 else [f"{name}_{k}" for k in range(len(rows[0]))]
            for record, row in zip(records, rows, strict=True):
                record.update(zip(keys, row, strict=True))
    return records


def _matrix(item: Data, name: str) -> torch.Tensor | None:
    """[rows, columns], if the field is a tensor with something in it."""
    value = getattr(item, name, None)
    return value.to_dense().reshape(len(value), -1) if torch.is_tensor(value) and value.ndim and value.numel() else None


def _is_one_hot(matrix: torch.Tensor) -> bool:
    return matrix.shape[1] > 1 and bool(((matrix == 1).sum(1) == 1).all() and ((matrix != 0).sum(1) == 1).all())


def _laid_out(records: list[Record], columns: list[str], example: torch.Tensor | None, one_hot: bool) -> torch.Tensor:
    try:
        values = torch.tensor([[record[name] for name in columns] for record in records]).reshape(-1, len(columns))
    except (KeyError, TypeError, ValueError):
        raise ReproError(f"To make a tensor, {', '.join(columns)} must be a number everywhere.") from None
    if example is None:
        return (values if len(records) else values.long()).squeeze(1)
    if one_hot:
        return torch.eye(example.shape[1], dtype=example.dtype)[values[:, 0].long()]
    return values.to(example.dtype).squeeze(1) if example.ndim == 1 else values.to(example.dtype)
