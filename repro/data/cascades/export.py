"""From `Cascades` to a table, or to networkx."""

from itertools import islice

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from repro.data.cascadeset import FLAGS, Cascades


def to_frame(cascades: Cascades) -> pd.DataFrame:
    """Parents come before their children. Cascades and users keep any ids that they have, or else count from 0."""
    cascades = cascades.parents_first()
    users, count = cascades.users, len(cascades.parents)
    names = np.arange(len(users)) if users.cascade_ids is None else users.cascade_ids
    nodes = _narrow(users.places if users.node_ids is None else users.node_ids)
    parents = nodes[cascades.parent_rows]
    if nodes.dtype.kind == "i" and (nodes != -1).all():
        parents[cascades.parents < 0] = -1
    else:
        parents = pd.Series(pd.array(parents)).mask(cascades.parents < 0)
    delays = pd.Series(index=range(count), dtype="Int32") if cascades.delays is None else _narrow(cascades.delays)
    profile = {
        name: values > 0 if name in FLAGS else _narrow(values)
        for name, values in zip(users.features, users.profiles.T, strict=True)
    }
    labels = users.cascade_labels if cascades.labels is None else cascades.labels
    label = pd.array([None] * len(users) if labels is None else labels, dtype="string")[users.member]
    tree = {"cascade": _narrow(names)[users.member], "node": nodes, "parent": parents, "delay_s": delays}
    return pd.DataFrame(tree | profile | {"label": label})


def to_networkx(cascades: Cascades) -> list[nx.DiGraph]:
    """A graph's attributes are "cascade" and "label", and its nodes' are the delay and the profile."""
    frame = to_frame(cascades)
    empty = [name for name in ("delay_s", "label") if frame[name].isna().all()]
    rows = iter(frame.drop(columns=empty).to_dict("records"))
    graphs = []
    for size in cascades.sizes:
        graph = nx.DiGraph()
        for row in islice(rows, size):
            graph.graph.update({name: row.pop(name) for name in ("cascade", "label") if name in row})
            node, parent = row.pop("node"), row.pop("parent")
            graph.add_node(node, **row)
            if len(graph) > 1:
                graph.add_edge(parent, node)
        graphs.append(graph)
    return graphs


def _narrow(values: NDArray) -> NDArray:
    """Whole numbers in 32 bits if they fit, or else in 64. Anything else stays as it is."""
    if values.dtype.kind not in "iuf" or (np.floor(values) != values).any():
        return values
    return values.astype(np.int32 if (np.abs(values) < 2**31).all() else np.int64)
