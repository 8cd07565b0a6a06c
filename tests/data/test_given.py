"""Data in memory: any collection of graphs or molecules, and torch_geometric's `Data` in and out."""

import subprocess
import sys
import weakref

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem
from torch_geometric.data import Batch, Data, InMemoryDataset

from repro import data
from repro.data.geometric import to_data
from repro.data.given import as_graphset, as_items
from repro.errors import ReproError

INDEX = torch.tensor([[0, 1, 1, 2], [1, 2, 0, 1]])


@pytest.mark.parametrize("collect", [list, tuple, iter, pd.Series, lambda items: dict(enumerate(items))])
@pytest.mark.parametrize("items", [["CCO", "", "C1"], [nx.path_graph(2), nx.path_graph(3)]])
def test_any_collection_will_do(collect, items):
    assert as_items(collect(items)) == items


@pytest.mark.parametrize("dtype", [object, "string", None])
def test_gaps_in_a_column_are_counted(caplog, dtype):
    assert as_items(pd.Series([None, "CCO", np.nan, "CCN"], dtype=dtype)) == ["CCO", "CCN"]
    assert "2 entries" in caplog.text and "number 1, 3" in caplog.text


def test_a_molecule_that_rdkit_rejected_counts_as_invalid(caplog):
    given = [None, Chem.AddHs(Chem.MolFromSmiles("OCC")), Chem.MolFromSmiles("C(C)(C)(C)(C)C", sanitize=False)]
    assert data.decode(as_graphset(given)) == ["CCO"]
    assert "Excluded 2 of 3" in caplog.text


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "at least one"),
        (nx.path_graph(2), "list of networkx graphs"),
        (Data(edge_index=INDEX, num_nodes=3), "list of networkx graphs"),
        ([nx.path_graph(2), "CCO"], "Number 2 is a str"),
        (["CCO", 1], "Number 2 is a int"),
        (pd.DataFrame({"C": ["CCO"]}), "column"),
        (range(10**9), "10,000,000"),
        ([Data(edge_index=INDEX[:, :2], num_nodes=3)], "Graph 1 .* directed"),
        ([Data(edge_index=INDEX, edge_type=torch.arange(4), num_nodes=3)], "directed"),
        ([Data(edge_index=INDEX.repeat(1, 2), num_nodes=3)], "parallel"),
        ([Data(edge_index=INDEX[:, :1] * 0, num_nodes=3)], "self-loop"),
        ([Data(edge_index=INDEX, x=torch.eye(2))], "from 0 to 1"),
        ([Data(edge_index=INDEX, num_nodes=10**10)], "10,000 nodes"),
    ],
    ids=range(13),
)
def test_what_cannot_be_used_is_refused(given, message):
    with pytest.raises(ReproError, match=message):
        as_items(given)


@pytest.mark.parametrize(
    "fields",
    [
        dict(x=torch.eye(5)[[0, 3, 3]], edge_attr=torch.eye(3)[[0, 1, 0, 1]]),
        dict(x=torch.tensor([[4], [0], [4]]), edge_type=torch.tensor([2, 0, 2, 0])),
        dict(x=torch.tensor([[6, 0], [8, 1], [6, 1]]), edge_attr=torch.tensor([1, 2, 1, 2])),
        dict(x=torch.ones(3, 1)),
        dict(),
    ],
)
def test_data_comes_back_as_it_went_in(caplog, fields):
    lone = {name: value[: name == "x"] for name, value in fields.items()}
    originals = [Data(edge_index=INDEX, num_nodes=3, **fields), Data(edge_index=INDEX[:, :0], num_nodes=1, **lone)]
    dataset = InMemoryDataset()
    dataset.data, dataset.slices = dataset.collate(originals)
    for given in (originals, dataset, Batch.from_data_list(originals)):
        for back, original in zip(to_data(data.decode(as_graphset(given)), like=dataset), originals, strict=True):
            assert back.validate() and back.num_nodes == original.num_nodes
            for name in ("edge_index", *fields):
                torch.testing.assert_close(back[name], original[name], rtol=0, atol=0)
    assert not caplog.text


def test_features_that_are_no_labels_are_reported(caplog):
    x = torch.tensor([[0.3, 1], [0.1, 0], [0.2, 1]])
    (back,) = to_data(data.decode(as_graphset([Data(x, INDEX, pos=x, edge_weight=torch.ones(4))])))
    assert back.x.tolist() == [1, 0, 1]
    assert "lack: edge_weight, pos." in caplog.text and "lack: x_0." in caplog.text


def test_other_samples_become_data_too():
    graph = nx.Graph([(0, 1, {"kind": 2})])
    nx.set_node_attributes(graph, "red", "colour")
    (found,) = to_data([graph])
    assert (found.colour, found.edge_kind.tolist()) == (["red", "red"], [2, 2])
    assert to_data(["CCO"])[0].x[:, 0].tolist() == [6, 6, 8]


def test_molecules_are_packed_in_a_models_vocabulary():
    vocabulary = as_graphset(["C[N+](=O)[O-]", "CS"]).vocabulary
    packed = as_graphset(["SCO"], vocabulary)
    assert (packed.vocabulary, data.decode(packed)) == (vocabulary, ["OCS"])
    for given, message in [(["CF"], "knows no F"), ([nx.path_graph(2)], "for molecules")]:
        with pytest.raises(ReproError, match=message):
            as_graphset(given, vocabulary)


def test_packing_does_not_keep_the_graphs():
    alive = weakref.WeakSet()

    def graphs():
        for _ in range(2_000):
            alive.add(graph := nx.path_graph(3))
            yield graph
        assert len(alive) < 500  # Some wait for the garbage collector.

    assert len(as_graphset(graphs())) == 2_000


def test_graphs_in_memory_need_no_heavy_library():
    script = (
        "import sys, networkx; from repro.data.given import as_graphset; as_graphset([networkx.path_graph(2)]);"
        "assert not {'torch', 'rdkit', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
