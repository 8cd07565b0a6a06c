import bz2
import gzip
import json
import lzma

import networkx as nx
import numpy as np
import pytest

from repro.data import files
from repro.data.formats import graph6
from repro.data.graphset import Vocabulary
from repro.errors import ReproError

GRAPHS = [nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(4), nx.complete_graph(5)]
LABELLED = nx.Graph([("a", "b", {"label": "007"})])


def same(these, those):
    return all(list(a) == list(b) and nx.utils.graphs_equal(a, b) for a, b in zip(these, those, strict=True))


@pytest.mark.parametrize("n", [*range(14), 62, 63, 64, 130])
def test_graph6_agrees_with_networkx(n):
    for p in (0, 0.3, 1):
        graph = nx.gnp_random_graph(n, p, seed=n)
        line = nx.to_graph6_bytes(graph, header=False).strip()
        assert graph6.dump(graph) == line
        assert nx.utils.graphs_equal(graph6.parse(line), nx.from_graph6_bytes(line))


def test_graph6_parses_or_refuses_any_bytes():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        line = rng.choice(list(b"?@ABC_w~~ :\xff"), rng.integers(5)).astype(np.uint8).tobytes()
        try:
            graph = graph6.parse(line)
        except ValueError:
            continue
        assert nx.utils.graphs_equal(graph, (nx.from_sparse6_bytes if line[:1] == b":" else nx.from_graph6_bytes)(line))


@pytest.mark.parametrize("extension", [".g6", ".G6", ".s6", ".jsonl"])
@pytest.mark.parametrize(("packing", "module"), [("", None), (".gz", gzip), (".XZ", lzma), (".bz2", bz2)])
def test_what_is_written_is_read(tmp_path, extension, packing, module):
    path = tmp_path / f"new/graphs{extension}{packing}"
    files.write(GRAPHS, path)
    assert same(files.read(path), GRAPHS)
    assert len((module.decompress if module else bytes)(path.read_bytes()).splitlines()) == len(GRAPHS)
    assert list(path.parent.iterdir()) == [path]


def test_marks_headers_and_blank_lines_are_fine(tmp_path):
    (tmp_path / "a.g6").write_bytes(b"\xef\xbb\xbf>>graph6<<Ch\r\n\r\n>>graph6<<\r\n  B? ")
    assert same(files.read(tmp_path / "a.g6"), [nx.path_graph(4), nx.empty_graph(3)])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.g6", b"Ch\n\nChh\n", "line 3: .*4 nodes has 2 characters, not 3"),
        ("a.g6", b"0 1\n", "line 1"),
        ("a.g6", b"~~~~~~~~\n", "line 1"),
        ("a.g6", b"\n", "no graphs"),
        ("a.g6", None, "No such file"),
        ("a.g6.gz", gzip.compress(b"Ch\n")[:-6], "Cannot read"),
        ("a.g6.xz", b"this was never compressed", "Cannot read"),
        ("a.jsonl", b"{\n", "line 1"),
        ("a.jsonl", b"[1]\n", "line 1: a node-link object"),
        ("a.jsonl", b"1\n", "line 1: a node-link object"),
        ("a.jsonl", b'{"nodes": [], "edges": [{"source": 0, "target": 1}, {"source": 1, "target": 0}]}', "twice"),
        ("a.txt", b"Ch\n", ".g6, .jsonl, .smi, .csv, .sdf"),
        ("a.png", b"", "extension"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_explained(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ReproError, match=message):
        files.read(tmp_path / name)


def test_jsonl_keeps_labels_in_the_layout_of_networkx(tmp_path):
    graph = LABELLED.copy()
    graph.add_node("c", label=np.int64(3))
    files.write([graph], tmp_path / "a.jsonl")
    assert same(files.read(tmp_path / "a.jsonl"), [graph])
    assert same([nx.node_link_graph(json.loads((tmp_path / "a.jsonl").read_text()), edges="edges")], [graph])
    (tmp_path / "old.jsonl").write_text(json.dumps(nx.node_link_data(LABELLED, edges="links")))
    assert same(files.read(tmp_path / "old.jsonl"), [LABELLED])


@pytest.mark.parametrize(("graph", "message"), [(LABELLED, ".jsonl"), (nx.DiGraph([(0, 1)]), "directed")])
def test_graph6_refuses_to_lose_anything_and_the_old_file_stays(tmp_path, graph, message):
    (tmp_path / "a.g6").write_text("Ch\n")
    with pytest.raises(ReproError, match=message):
        files.write([*GRAPHS, graph], tmp_path / "a.g6")
    assert (tmp_path / "a.g6").read_text() == "Ch\n"


def test_a_bad_destination_is_known_before_sampling(tmp_path):
    (tmp_path / "folder.g6").mkdir()
    (tmp_path / "file").touch()
    labelled, molecules = Vocabulary(nodes=("a", "b")), Vocabulary("molecule", ("C",), ("1",))
    for name, vocabulary in [("new/a.g6.gz", Vocabulary()), ("a.jsonl", labelled), ("a.PNG", molecules)]:
        files.check_writable(tmp_path / name, vocabulary)
    for name, vocabulary, message in [
        ("a.g6", labelled, ".jsonl"),
        ("a.smi", Vocabulary(), ".g6, .jsonl"),
        ("a.g6", molecules, ".smi, .csv, .sdf, .png"),
        ("a.png.gz", molecules, "extension"),
        ("folder.g6", Vocabulary(), "is a folder"),
        ("file/a.g6", Vocabulary(), "not a folder"),
    ]:
        with pytest.raises(ReproError, match=message):
            files.check_writable(tmp_path / name, vocabulary)
    assert len(list(tmp_path.iterdir())) == 2


def test_molecules_go_to_their_own_formats(tmp_path):
    files.write(["CCO", "C=O"], tmp_path / "a.smi")
    assert files.read(tmp_path / "a.smi") == ["CCO", "C=O"]
