"""Faults of data handling that users have reported to neighbouring projects, each as a check on this one."""

import networkx as nx
import pytest

from repro import data
from repro.data import files, molecule_graphs
from repro.data.dataset import Dataset
from repro.data.given import as_graphset
from repro.errors import ReproError
from repro.metrics.isomorphism import first_isomorphic

PATH = nx.DiGraph([(0, 1), (1, 2)])


def test_a_directed_path_is_refused_in_memory():
    with pytest.raises(ReproError, match="Graph 1 is directed"):
        as_graphset([PATH])


@pytest.mark.parametrize(("name", "write"), [("a.graphml", nx.write_graphml), ("a.gml", nx.write_gml)])
def test_a_directed_path_is_refused_in_a_file(tmp_path, name, write):
    write(PATH, tmp_path / name)
    with pytest.raises(ReproError, match=f"{name}.* is directed"):
        as_graphset(tmp_path)


@pytest.mark.parametrize("name", ["a.smi", "a.csv", "a.tsv", "a.sdf"])
def test_formal_charges_survive_a_graph_and_a_file(tmp_path, name):
    files.write(data.decode(data.encode(["C[N+](=O)[O-]"])), tmp_path / name)
    assert data.decode(as_graphset(tmp_path / name)) == ["C[N+](=O)[O-]"]


def test_a_changed_option_or_file_is_not_answered_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE", str(tmp_path))
    for hydrogens, size in [(False, 2), (True, 6), (False, 2)]:
        train, _ = data.prepare(Dataset("own", "own", "molecule", ["CO"], ["CO"], [], hydrogens=hydrogens))
        assert train.sizes.tolist() == [size]
    monkeypatch.setattr(molecule_graphs, "PARALLEL_FROM", 1)
    for smiles in ("CCO", "CCN"):
        (tmp_path / "a.smi").write_text(smiles)
        assert data.decode(as_graphset(tmp_path / "a.smi")) == [smiles]


@pytest.mark.parametrize("name", ["planar", "sbm", "tree"])
def test_splits_repeat_and_share_no_graph(name, real_data):
    from repro.data.graphs import load  # which, unlike `data.load`, remembers nothing

    first, second = ([getattr(one, split) for split in ("train", "val", "test")] for one in (load(name), load(name)))
    assert list(map(len, first)) == [128, 32, 40]
    assert [data.encode(split).fingerprint for split in first] == [data.encode(split).fingerprint for split in second]
    assert first_isomorphic([graph for split in first for graph in split]) == list(range(200))


@pytest.mark.parametrize("name", data.NAMES)
def test_a_missing_benchmark_says_how_to_get_it(name):
    with pytest.raises(ReproError, match="https://|repro data import"):
        data.load(name)


def test_an_unknown_benchmark_lists_the_known():
    with pytest.raises(ReproError, match=", ".join(data.NAMES)):
        data.load("protein")
