"""Categories come back under their own names, and whatever else a graph carries is reported."""

import json
from dataclasses import asdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repro import data
from repro.data import graphs
from repro.data.graphset import GraphSet, Vocabulary
from repro.data.simple import edge_labels, node_labels
from repro.data.survey import categories
from repro.errors import ReproError


def paths(count, n, **attributes):
    """Paths whose node i in graph k has the value `attribute(k, i)`."""
    found = [nx.path_graph(n) for _ in range(count)]
    for k, graph in enumerate(found):
        graph.add_nodes_from((i, {name: value(k, i) for name, value in attributes.items()}) for i in range(n))
    return found


RECORDS = st.fixed_dictionaries(
    {}, optional={"colour": st.text(min_size=1, max_size=2), "kind": st.sampled_from([-1, 3, "3"]), "on": st.booleans()}
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(RECORDS, RECORDS, RECORDS), min_size=1, max_size=3))
def test_any_categories_come_back_with_their_names_and_types(triples):
    originals = [nx.Graph([(0, 1, edge)]) for *_, edge in triples]
    for graph, (a, b, _) in zip(originals, triples, strict=True):
        graph.add_nodes_from([(0, a), (1, b)])
    packed = data.encode(originals)
    assert Vocabulary.from_json(json.loads(json.dumps(asdict(packed.vocabulary)))) == packed.vocabulary
    found = [(graph.nodes[0], graph.nodes[1], graph[0][1]) for graph in data.decode(packed)]
    assert json.dumps(found, sort_keys=True) == json.dumps(triples, sort_keys=True)


def test_the_label_attribute_keeps_the_vocabulary_and_fingerprint_of_format_1():
    graph = nx.path_graph(3)
    graph.nodes[0]["label"], graph.nodes[2]["label"], graph[1][2]["label"] = '["a"]', 7, "x"
    packed = data.encode([graph])
    assert asdict(packed.vocabulary) == {"kind": "graph", "nodes": ("", "7", '["a"]'), "edges": ("", "x")}
    assert packed.fingerprint == "8d07fe2c134010d7"


def test_a_packed_set_keeps_its_attributes_on_disk(tmp_path):
    data.encode(paths(1, 2, kind=lambda k, i: np.int64(i))).save(tmp_path / "a")
    assert dict(data.decode(GraphSet.open(tmp_path / "a"))[0].nodes(data="kind")) == {0: 0, 1: 1}


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        (dict(pos=lambda k, i: (i % 2, 0)), "lists"),
        (dict(pos=lambda k, i: np.zeros(2)), "lists"),
        (dict(height=lambda k, i: i % 2 + 0.5), "fractions"),
        (dict(weight=lambda k, i: i % 2), "measurement"),
        (dict(x=lambda k, i: i % 4, y=lambda k, i: i // 4), "coordinate"),
        (dict(person=lambda k, i: f"p{i}"), "never repeats"),
        (dict(uid=lambda k, i: i if i < 3 else None), "never repeats"),
        (dict(year=lambda k, i: 6 * k + i // 2), "over 100 values"),
        (dict(city=lambda k, i: f"{k} {i}" if i < 2 else np.nan), "hardly repeats"),
    ],
)
def test_what_is_no_category_is_reported(caplog, attributes, reason):
    packed = data.encode(paths(20, 12, colour=lambda k, i: "rb"[i % 2], **attributes))
    assert packed.vocabulary.nodes == ('["b"]', '["r"]')
    assert f"Samples will lack: {', '.join(attributes)}." in caplog.text and reason in caplog.text


def test_too_many_combinations_cost_the_attribute_with_most_values(caplog):
    found = paths(20, 40, a=lambda k, i: k, b=lambda k, i: i % 15, c=lambda k, i: i % 2)
    assert categories(found) == (("b", "c"), ()) and len(data.encode(found).vocabulary.nodes) == 30
    assert "'a' would make over 255 combinations" in caplog.text


def test_the_karate_club_keeps_its_clubs_and_reports_its_weights(caplog):
    graph = nx.karate_club_graph()
    (back,) = data.decode(data.encode([graph]))
    assert back.nodes(data=True) == graph.nodes(data=True) and "Samples will lack: weight." in caplog.text
    nodes, edges = categories([graph, back])
    assert node_labels(back, nodes) == node_labels(graph, nodes) and len(set(node_labels(graph, nodes))) == 2
    assert edge_labels(graph, edges) == [""] * 78


def test_a_models_vocabulary_decides_what_is_read(caplog):
    vocabulary = data.encode(paths(1, 24, kind=lambda k, i: i % 12)).vocabulary
    examples = paths(2, 12, kind=lambda k, i: str(i), colour=lambda k, i: "red")
    (back, _) = data.decode(graphs.encode(examples, vocabulary))
    assert [kind for _, kind in back.nodes(data="kind")] == list(range(12)) and "lack: colour." in caplog.text
    examples[1].nodes[0]["kind"] = 12
    with pytest.raises(ReproError, match="Graph 2 has the unknown label {'kind': 12}"):
        graphs.encode(examples, vocabulary)


def test_values_that_look_alike_are_kept_apart_and_reported(caplog):
    assert len(data.encode(paths(1, 3, colour=lambda k, i: ["red", "Red ", "blue"][i])).vocabulary.nodes) == 3
    assert "'red' and 'Red ' of 'colour' look alike" in caplog.text


def test_too_many_labels_are_refused():
    with pytest.raises(ReproError, match="256 different .* limit is 255"):
        data.encode(paths(1, 256, label=lambda k, i: i))
