"""Input past a limit is refused before it is built, and input at the limit is taken."""

import gzip
import json

import networkx as nx
import pytest

from repro import data
from repro.data import files
from repro.data.formats import compression, graph6
from repro.data.given import as_graphset
from repro.errors import ReproError

N = 10_001


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("a.g6", "~~~~~~~~\n", "10,000 nodes"),
        ("a.s6", ":~~~~~~~~\n", "10,000 nodes"),
        ("a.g6", "~?]?" + "~" * (1920 * 1919 // 12), "1,000,000 edges"),
        ("a.jsonl", json.dumps({"nodes": [{}] * N, "edges": []}), "10,000 nodes"),
        ("a.graphml", "<graphml><graph>" + "<node/>" * N, "10,000 nodes"),
        ("a.gml", "graph [\n" + "node [ ]\n" * N, "10,000 nodes"),
        ("a.csv", "graph,u,v\n" + "".join(f"0,{k},{-k - 1}\n" for k in range(N)), "10,000 nodes"),
        ("a.edges", "".join(f"{k}\n" for k in range(N)), "10,000 nodes"),
        ("a.smi", "C\n" * 10_001_000, "10,000,000 lines"),
    ],
    ids=range(9),
)
def test_a_huge_graph_or_set_is_refused_on_reading(tmp_path, name, text, limit):
    (tmp_path / name).write_text(text)
    with pytest.raises(ReproError, match=f"{name}.* more than {limit}"):
        files.read(tmp_path / name)


def test_a_nodes_number_is_only_its_name(tmp_path):
    (tmp_path / "a.csv").write_text("graph,u,v\n999999999999,0,999999999999\n")
    assert as_graphset(tmp_path / "a.csv").sizes.tolist() == [2]


@pytest.mark.parametrize("name", ["a.g6", "a.graphml", "a.gml", "a.smi", "a.sdf", "a.csv", "a.edges"])
def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch, name):
    monkeypatch.setattr(compression, "MAX_BYTES", 100_000)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(b"graph,u,v\n" * 20_000))
    with pytest.raises(ReproError, match="GB, which is the limit"):
        files.read(tmp_path / f"{name}.gz")


def test_training_takes_1000_nodes_and_stops_at_the_first_larger_graph(tmp_path):
    path = tmp_path / "a.g6"
    path.write_bytes(graph6.dump(nx.path_graph(1_000)))
    assert nx.utils.graphs_equal(data.decode(as_graphset(path))[0], nx.path_graph(1_000))
    path.write_bytes(b"Ch\n" + graph6.dump(nx.path_graph(1_001)) + b"\nnever read\n")
    with pytest.raises(ReproError, match="Graph 2 has 1,001 nodes, and the limit is 1,000"):
        as_graphset(path)
    with pytest.raises(ReproError, match="Molecule 2 has 1,001 nodes"):
        as_graphset(["C" * 1_000, "C" * 1_001])
