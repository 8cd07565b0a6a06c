"""Every format gives back what was written to it, and agrees with networkx's own readers and writers."""

import shutil

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repro import data
from repro.data import files
from repro.data.given import as_graphset
from repro.data.graphset import Vocabulary
from repro.errors import ReproError

LABELLED = ["a.jsonl", "a.graphml", "a.GML", "a.csv", "a.tsv.gz", "a.graphml.xz", "folder"]
PLAIN = [
    nx.empty_graph(1),
    nx.empty_graph(3),
    nx.path_graph(4),
    nx.disjoint_union(nx.empty_graph(1), nx.cycle_graph(3)),
]

TEXT = st.one_of(
    st.sampled_from(
        ["007", "1.50", "NA", "nan", "None", "()", "[]", "=1+1", "'=1", "-", "&amp;", "]]>", "# a", "true"]
    ),
    st.text("a =+-@'\",;|#[]<>&\\\t\r\né\xa0\u2028😀", min_size=1, max_size=4),
)
ATTRIBUTES = {
    "label": TEXT | st.sampled_from(["1", "True"]),
    "colour": TEXT,
    "Level": st.sampled_from([-1, 0, 1, 2**40]),
    "ring": st.booleans(),
    "mass": st.sampled_from([0.5, 1.0, -1e-7, 1e30]),
}


@st.composite
def labelled_graphs(draw):
    n, records = draw(st.integers(1, 4)), st.fixed_dictionaries({}, optional=ATTRIBUTES)
    graph = nx.Graph()
    graph.add_nodes_from((i, draw(records)) for i in range(n))
    graph.add_edges_from((i, j, draw(records)) for j in range(n) for i in range(j) if draw(st.booleans()))
    return graph


def content(graphs):
    """What a format must keep. GraphML's node names are text."""
    return [
        (
            {str(node): record for node, record in graph.nodes(data=True)},
            {frozenset(map(str, ends)): record for *ends, record in graph.edges(data=True)},
        )
        for graph in graphs
    ]


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(labelled_graphs(), min_size=1, max_size=3))
def test_any_labels_survive_each_format(tmp_path_factory, graphs):
    folder = tmp_path_factory.getbasetemp() / "any"
    shutil.rmtree(folder, ignore_errors=True)
    for name in LABELLED:
        files.write(graphs, folder / name)
        assert content(files.read(folder / name)) == content(graphs), name


@pytest.mark.parametrize("name", [*LABELLED, "a.g6", "a.s6"])
def test_isolated_nodes_and_edgeless_graphs_survive_the_model_and_a_file(tmp_path, name):
    packed = data.encode(PLAIN)
    files.check_writable(tmp_path / name, packed.vocabulary)
    files.write(iter(data.decode(packed)), tmp_path / name, packed.vocabulary)
    assert content(files.read(tmp_path / name)) == content(PLAIN)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", LABELLED)
def test_samples_keep_their_vocabulary_through_a_file(tmp_path, name):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: {"colour": "red", "kind": 7}, 1: {"colour": "=red", "kind": 7}})
    nx.set_edge_attributes(graph, {(0, 1): {"kind": "bond"}, (1, 2): {"order": 2}})
    packed = data.encode([graph])
    files.write(iter(data.decode(packed)), tmp_path / name, packed.vocabulary)
    assert data.encode(files.read(tmp_path / name)).vocabulary == packed.vocabulary


@pytest.mark.parametrize(
    ("name", "write", "read"), [("a.graphml", nx.write_graphml, nx.read_graphml), ("a.gml", nx.write_gml, nx.read_gml)]
)
def test_files_are_shared_with_networkx(tmp_path, caplog, name, write, read):
    graph = nx.karate_club_graph()
    graph.add_node(34, club="é & <b>")
    write(graph, tmp_path / name)
    assert content(files.read(tmp_path / name)) == content([graph]) and not caplog.text
    files.write([graph], tmp_path / name)
    assert content([read(tmp_path / name)]) == content([graph])


def test_graphml_as_people_write_it(tmp_path):
    (tmp_path / "a.graphml").write_text(
        '\ufeff<?xml version="1.0"?>\r\n<graphml><key id="c" for="node" attr.name="colour"><default>red</default></key>'
        '<graph><node id="a"/><node id="b"><data key="c">blue</data></node><edge id="e" source="a" target="b"/></graph>'
        '<!-- next --><graph id="G"><node id="a"/></graph></graphml>',
        encoding="utf-8",
    )
    red, blue = {"colour": "red"}, {"colour": "blue"}
    expected = [({"a": red, "b": blue}, {frozenset("ab"): {}}), ({"a": red}, {})]
    assert content(files.read(tmp_path / "a.graphml")) == expected


def test_gml_as_people_write_it(tmp_path):
    (tmp_path / "a.gml").write_text(
        '\ufeffCreator "me ]"\r\n# a " and a [\ngraph\n[\n comment "two [\n\nlines"\n node\n[ id 1 colour "é" ]\n]\n\n'
        "graph [ node [ id 5 ] node [ id 6 ] edge [ source 6 target 5 ] ] # the end\n",
        encoding="utf-8",
    )
    expected = [({"1": {"colour": "é"}}, {}), ({"5": {}, "6": {}}, {frozenset("56"): {}})]
    assert content(files.read(tmp_path / "a.gml")) == expected


def test_a_gml_label_is_a_name_unless_one_repeats_within_a_graph(tmp_path, caplog):
    def read(*graphs):
        nodes = (" ".join(f'node [ id {i} label "{one}" ]' for i, one in enumerate(labels)) for labels in graphs)
        (tmp_path / "a.gml").write_text("".join(f"graph [ {text} ]\n" for text in nodes))
        return data.encode(files.read(tmp_path / "a.gml")).vocabulary

    assert read("CO", "CCN") == Vocabulary(nodes=("C", "N", "O")) and not caplog.text
    assert read("CO", "CN") == Vocabulary() and "'name' never repeats" in caplog.text


@pytest.mark.parametrize(
    ("known", "labels", "expected"),
    [
        (("C", "N", "O"), "OC", [2, 0]),
        (("", "C", "O"), "OC", [2, 1]),
        (("", "C", "O"), "ab", [0, 0]),
        (("",), "OC", [0, 0]),
        (("C", "N", "O"), "CS", "unknown label 'S'"),
    ],
)
def test_a_model_tells_whether_the_labels_of_a_small_gml_graph_are_its_categories(tmp_path, known, labels, expected):
    nodes = " ".join(f'node [ id {i} label "{one}" ]' for i, one in enumerate(labels))
    (path := tmp_path / "scaffold.gml").write_text(f"graph [ {nodes} edge [ source 0 target 1 ] ]")
    if isinstance(expected, str):
        with pytest.raises(ReproError, match=expected):
            as_graphset(path, Vocabulary(nodes=known))
    else:
        assert as_graphset(path, Vocabulary(nodes=known)).nodes.tolist() == expected


NODES = '<node id="a"/><node id="b"/>'
EDGE = '<edge id="e" source="a" target="b"/>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.graphml",
            f'<graphml><graph/><graph edgedefault="directed">{EDGE}</graph></graphml>',
            "graph 2: .*directed",
        ),
        ("a.graphml", f"<graphml><graph>{NODES}{EDGE}{EDGE}</graph></graphml>", "multigraph"),
        ("a.graphml", '<graphml><graph><edge source="a" target="a"/></graph></graphml>', "self-loop"),
        ("a.graphml", '<graphml><graph><edge source="a"/></graph></graphml>', "lacks"),
        ("a.graphml", '<graphml><graph><edge directed="true" source="a" target="b"/></graph></graphml>', "directed"),
        ("a.graphml", '<graphml><graph><node id="a"><graph/></node></graph></graphml>', "nested"),
        ("a.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("a.graphml", "<graphml>\n<graph>", "line 2"),
        ("a.graphml", "<html/>", "no graphs"),
        ("a.gml", "graph [ ]\ngraph [ directed 1 ]", "from line 2: .*directed"),
        ("a.gml", "graph [ node [ id 0 ] edge [ source 0 target 0 ] ]", "self-loop"),
        ("a.gml", "graph [ node [ id 0 ] node [ id 1 ]" + " edge [ source 0 target 1 ]" * 2 + " ]", "duplicated"),
        ("a.gml", "graph [ node [ id 0 ]", "never closed"),
        ("a.gml", "graph [ node 1 ]", "line 1"),
        ("a.s6", ":Ab\n", "line 1: .*multigraph"),
        ("a.g6", "&DI?AO?\n", "undirected"),
    ],
    ids=range(16),
)
def test_what_cannot_be_kept_is_refused_and_located(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ReproError, match=f"{name}.*{message}"):
        files.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.g6", {"colour": "red"}),
        ("a.s6", {"colour": "red"}),
        ("a.gml", {"my colour": "red"}),
        ("a.graphml", {"colour": "\0"}),
        ("a.jsonl", {"source": "red"}),
        ("a.csv", {"Graph": "red"}),
    ],
)
def test_a_format_that_cannot_hold_the_labels_is_refused_before_sampling(tmp_path, name, record):
    graph = nx.Graph([(0, 1, record)])
    with pytest.raises(ReproError, match="Cannot write .* Use "):
        files.check_writable(tmp_path / name, data.encode([graph]).vocabulary)
    with pytest.raises(ReproError, match="Cannot write .* Use "):
        files.write([graph], tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_weights_do_not_leave_graph6_unannounced(tmp_path, caplog):
    files.write([nx.Graph([(0, 1, {"weight": 2})])], tmp_path / "a.g6")
    assert "cannot hold the attributes weight" in caplog.text


@pytest.mark.parametrize("name", ["a.csv", "a.gml", "folder"])
def test_a_failure_while_sampling_leaves_nothing(tmp_path, name):
    with pytest.raises(ReproError, match="Graph 5 is directed"):
        files.write([*PLAIN, nx.DiGraph()], tmp_path / name, Vocabulary())
    assert not list(tmp_path.iterdir())
