"""A graph as one line of JSON, in networkx's node-link layout, which keeps labels and other attributes."""

import json
from typing import Any

import networkx as nx
import numpy as np

from repro.data.limits import require_readable


def parse(line: bytes) -> nx.Graph:
    """One line's graph. A malformed line raises `ValueError`."""
    try:
        fields = json.loads(line)
        edges = "links" if "links" in fields else "edges"  # networkx wrote "links" before version 3.6
        require_readable(len(fields["nodes"]), len(fields[edges]))
        graph = nx.node_link_graph(fields, multigraph=False, edges=edges)
    except json.JSONDecodeError as error:
        raise ValueError(f"a line must be one JSON object ({error.msg}, at character {error.colno})") from None
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError('a node-link object has "nodes", and "edges" with a "source" and a "target"') from error
    if graph.number_of_edges() != len(fields[edges]):
        raise ValueError("an edge is listed twice")
    require_readable(len(graph))  # An edge may name nodes that the list lacks.
    return graph


def dump(graph: nx.Graph) -> bytes:
    """A graph's line, with no line ending."""
    return json.dumps(nx.node_link_data(graph, edges="edges"), separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
