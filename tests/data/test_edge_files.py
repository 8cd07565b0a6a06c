"""Edge tables, edge lists and folders, as people save them."""

import gzip

import networkx as nx
import pytest

from repro.data import files
from repro.errors import ReproError

ROWS = [("b", 1, 2), ("a", 1, 2), ("b", 2, 3), ("a", 7, "")]


def shapes(graphs):
    return [(sorted(graph), sorted(map(sorted, graph.edges))) for graph in graphs]


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return files.read(tmp_path / name)


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("graph,source,target\n", "{},{},{}\n"),
        ("\ufeffGraph ID;From;To\r\n", "{};{};{}\r\n;;\r\n"),
        ("Edges, by graph\n\ngraph_id\tsrc\tdst\n", "{}\t{}\t{}\n"),
        ("v,u,Network\n", "{2}, {1}.0, {0}\n"),
        (",graph,node1,node2,Type\n", '9,"{}",{},{},\n'),
    ],
)
def test_edge_tables_as_people_save_them(tmp_path, caplog, head, row):
    graphs = read(tmp_path, "a.CSV", head + "".join(row.format(*cells) for cells in ROWS))
    assert shapes(graphs) == [([1, 2, 3], [[1, 2], [2, 3]]), ([1, 2, 7], [[1, 2]])]
    assert not caplog.text


def test_columns_label_edges_and_nodes(tmp_path):
    (graph,) = read(
        tmp_path,
        "a.csv",
        "graph,source,target,Kind,label,source_colour,target_colour,Type\n"
        "0,1,2,3,7,red,blue,Undirected\n0,2,1,3,7,blue,red,Undirected\n0,5,NA,007,,,,\n",
    )
    assert dict(graph.nodes(data=True)) == {1: {"colour": "red"}, 2: {"colour": "blue"}, 5: {"Kind": "007"}}
    assert list(graph.edges(data=True)) == [(1, 2, {"Kind": 3, "label": "7"})]


def test_rows_without_a_graph_are_counted_and_located(tmp_path, caplog):
    assert shapes(read(tmp_path, "a.csv", "graph,u,v\n0,1,2\n\n,2,3\nTotal,,\nNA,1,2\n")) == [([1, 2], [[1, 2]])]
    assert "Skipped 3 rows" in caplog.text and "lines 4, 5, 6" in caplog.text


def test_a_doubtful_name_is_located(tmp_path, caplog):
    assert len(read(tmp_path, "a.csv", "graph,u,v\n0,1,2\n0,2,3\n0,#REF!,3\n")[0]) == 4
    assert "line 4: '#REF!'" in caplog.text
    assert len(read(tmp_path, "a.edges", "Friends\nann bob\n")[0]) == 3
    assert "starts with 'Friends'" in caplog.text


def test_the_header_tells_edges_from_molecules(tmp_path, caplog):
    assert read(tmp_path, "a.csv", "sample,source,target,SMILES\n1,ChEMBL,EGFR,CCO\n") == ["CCO"]
    assert shapes(read(tmp_path, "a.csv", "source,target\nC,N\n")) == [(["C", "N"], [["C", "N"]])]
    assert "one graph" in caplog.text
    with pytest.raises(ReproError, match='"graph", "source" and "target"'):
        read(tmp_path, "a.csv", "graph,left,right\n0,1,2\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1,2\n0,2,2\n", "line 3: .*self-loop"),
        ("0,1,2\n1,1,2\n0,1,2\n", "line 4: .*line 2 too"),
        ("0,1,2\n0,2,3\n0,3,2\n", "line 3: .*directed"),
        ("0,1,2,a\n0,2,1,b\n", "line 3: .*directed"),
        ("0,1,2,Directed\n", "line 2: .*directed"),
        ("0,1,,a\n0,1,,b\n", "line 3: .*other attributes"),
        ("", "no graphs"),
    ],
)
def test_what_an_edge_table_would_lose_is_refused_and_located(tmp_path, rows, message):
    with pytest.raises(ReproError, match=message):
        read(tmp_path, "a.csv", "graph,source,target,type\n" + rows)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n7\n",
        "\ufeff1\t2\r\n\r\n2\t3\r\n7\t\r\n",
        "# by me\n% and you\n1,2\n2, 3 # last\n7,\n",
        "source target\n1 2\n2 3\n7\n",
        "My graph\n1;2\n;\n2;3\n7\n",
        "The graph that I like\nFrom,To\n1,2\n2,3\n7\n",
        "1 2 {}\n2 1 {}\n2 3 {}\n3 2 {}\n7\n",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.edgelist", "a.csv"])
def test_edge_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert shapes(files.read(tmp_path)) == [([1, 2, 3, 7], [[1, 2], [2, 3]])]


@pytest.mark.parametrize(
    ("text", "edge"),
    [
        ("a b 0.5\n", ("a", "b", {"weight": 0.5})),
        ("New York\tSan José\troad\n", ("New York", "San José", {"label": "road"})),
        ("(0, 0) (0, 1) {'kind': 'a, b', 'n': 2}\n", ("(0, 0)", "(0, 1)", {"kind": "a, b", "n": 2})),
        ("u v kind n\n1 2 a 2\n", (1, 2, {"kind": "a", "n": 2})),
    ],
)
def test_an_edge_lists_further_fields_are_attributes(tmp_path, text, edge):
    assert list(read(tmp_path, "a.edges", text)[0].edges(data=True)) == [edge]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Id,Label\n0,red\n", "line 1: .*list of nodes"),
        ("0\n1\n0\n", "line 3: .*list of nodes"),
        ("0 1 1 0\n", "line 1: .*header"),
        ("0 1 {'a': b}\n", "line 1: .*dictionary"),
    ],
)
def test_what_is_no_edge_list_is_refused(tmp_path, text, message):
    with pytest.raises(ReproError, match=message):
        read(tmp_path, "a.edges", text)


def test_edge_lists_are_shared_with_networkx(tmp_path):
    graph = nx.karate_club_graph()
    nx.write_edgelist(graph, tmp_path / "a.edgelist")
    assert nx.utils.edges_equal(files.read(tmp_path / "a.edgelist")[0].edges(data=True), graph.edges(data=True))
    files.write([nx.Graph(graph.edges)], tmp_path / "new")
    assert nx.is_isomorphic(nx.read_edgelist(*(tmp_path / "new").iterdir()), graph)


def test_a_folder_is_read_in_order_and_what_is_skipped_is_named(tmp_path, caplog):
    nx.write_gml(nx.path_graph(5), tmp_path / "g10.gml")
    (tmp_path / "g2.txt.gz").write_bytes(gzip.compress(b"0 1\n"))
    (tmp_path / "g9.g6").write_text("B?\nCh\n")
    for name in ("README.txt", "plot.png", ".DS_Store", "g3.txt"):
        (tmp_path / name).touch()
    assert list(map(len, files.read(tmp_path))) == [2, 3, 4, 5]
    assert "README.txt, plot.png." in caplog.text and "hold no graph: g3.txt" in caplog.text


def test_a_folder_holds_one_kind_and_is_never_overwritten(tmp_path):
    with pytest.raises(ReproError, match="no file"):
        files.read(tmp_path)
    (tmp_path / "a.smi").write_text("CCO\n")
    (tmp_path / "b.csv").write_text("smiles\nCCN\n")
    assert files.read(tmp_path) == ["CCO", "CCN"]
    (tmp_path / "c.txt").write_text("0 1\n")
    with pytest.raises(ReproError, match=r"graphs \(c.txt\) and molecules \(b.csv\)"):
        files.read(tmp_path)
    with pytest.raises(ReproError, match="new or empty folder"):
        files.write([nx.path_graph(2)], tmp_path)
