"""GraphML, with any number of graphs in a file. networkx reads each one, but would stop after the first."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.sax.saxutils import escape, quoteattr

import networkx as nx
from networkx.readwrite.graphml import GraphMLReader

from repro.data.formats import node_names
from repro.data.formats.compression import located, reading, require_size
from repro.data.formats.schema import Schema, scalars
from repro.data.limits import require_readable
from repro.data.simple import Record, checked, edge_array, edge_records, node_records
from repro.data.survey import TELLING

_NAMESPACE = GraphMLReader.NS_GRAPHML
_GRAPH, _NODE, _EDGE = (f"{{{_NAMESPACE}}}{tag}" for tag in ("graph", "node", "edge"))
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(path: Path) -> Iterator[nx.Graph]:
    require_size(path)
    reader = GraphMLReader(force_multigraph=True)  # or it would add the edges' ids to their attributes
    with reading(path, "rb") as file, located(path):
        for number, (root, element) in enumerate(_elements(file), 1):
            with located(path, f"graph {number}"):
                graph = _parse(reader, root, element)
            yield node_names.doubted(graph, evidence=TELLING)


def require(schema: Schema) -> None:
    if text := next((text for _, name, _, value in schema for text in (name, str(value)) if _NOT_XML.search(text)), ""):
        raise ValueError(f"XML cannot hold a character of {text!r}. Use .jsonl, which can")


def dump(graphs: Iterable[nx.Graph], schema: Schema) -> Iterator[str]:
    """The file's text, with nodes numbered in each graph's own order."""
    mark = node_names.mark(schema)
    columns = dict.fromkeys([*(cell[:3] for cell in schema), *(("graph", name, str) for name in mark)])
    keys = {column: f"d{k}" for k, column in enumerate(columns)}

    def data(scope: str, record: Record) -> str:
        return "".join(
            f'<data key="{keys[scope, name, type(value)]}">{_text(value)}</data>'
            for name, value in scalars(record).items()
        )

    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="{_NAMESPACE}">\n'
    for (scope, name, kind), key in keys.items():
        yield f'<key id="{key}" for="{scope}" attr.name={quoteattr(name)} attr.type="{_TYPES[kind]}"/>\n'
    for graph in graphs:
        yield f'<graph edgedefault="undirected">{data("graph", mark)}\n'
        for i, record in enumerate(node_records(graph)):
            yield f'<node id="{i}">{data("node", record)}</node>\n'
        for (i, j), record in zip(edge_array(graph).tolist(), edge_records(graph), strict=True):
            yield f'<edge source="{i}" target="{j}">{data("edge", record)}</edge>\n'
        yield "</graph>\n"
    yield "</graphml>\n"


def _elements(file: IO[bytes]) -> Iterator[tuple[Element, Element]]:
    """The document's root, which holds the keys, with each graph in turn. Only one graph is in memory."""
    root, inside, counts = None, False, {_NODE: 0, _EDGE: 0}
    try:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                root = element if root is None else root
                if element.tag[0] != "{":  # Files written by hand often leave the namespace out.
                    element.tag = f"{{{_NAMESPACE}}}{element.tag}"
                if element.tag in counts:
                    counts[element.tag] += 1
                    require_readable(*counts.values())
                elif element.tag == _GRAPH:
                    if inside or element not in root:
                        raise ValueError("a graph is nested in something else. Ungroup its nodes")
                    inside = True
            elif element.tag == _GRAPH and root is not None:
                yield root, element
                root.remove(element)
                inside, counts = False, dict.fromkeys(counts, 0)
    except (ParseError, LookupError) as error:  # the latter for an unknown encoding
        raise ValueError(f"it is not well-formed XML ({error})") from None


def _parse(reader: GraphMLReader, root: Element, element: Element) -> nx.Graph:
    reader.edge_ids.clear()
    try:
        with warnings.catch_warnings(action="ignore"):  # about ports, and keys that leave their type to the default
            graph = reader.make_graph(element, *reader.find_graphml_keys(root))
    except (nx.NetworkXError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"it is not an undirected graph in GraphML ({error})") from None
    if any(edge.get("source") is None or edge.get("target") is None for edge in element.iter(_EDGE)):
        raise ValueError("an edge lacks its source or target")
    if not graph.is_directed() and (simple := nx.Graph(graph)).number_of_edges() == len(element.findall(_EDGE)):
        graph = simple
    checked(graph)
    for scope, records in (("node", node_records), ("edge", edge_records)):
        if defaults := graph.graph.pop(f"{scope}_default"):  # which networkx reads, but does not apply
            for record in records(graph):
                record |= defaults | record
    return graph


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else escape(str(value), {"\r": "&#13;"})
