import networkx as nx
import numpy as np
import pytest
import torch

from repro.graphrcg import resistance


def adjacency(graph):
    return torch.tensor(nx.to_numpy_array(graph), dtype=torch.float32)[None]


@pytest.mark.parametrize("graph", [nx.cycle_graph(7), nx.lollipop_graph(4, 9), nx.grid_2d_graph(3, 4)], ids=str)
def test_resistances_equal_networkxs(graph):
    expected = nx.resistance_distance(graph)
    found = resistance.resistance(adjacency(graph))[0]
    np.testing.assert_allclose(found, [[expected[u][v] for v in graph] for u in graph], rtol=1e-3, atol=1e-6)


def test_components_are_far_apart_and_a_gpus_inverse_is_the_cpus():
    A = adjacency(nx.disjoint_union_all([nx.path_graph(60), nx.complete_graph(30), nx.empty_graph(1)]))
    assert resistance.resistance(A)[0, :60, 60:].min() > 1_000
    K = torch.diag_embed(A.sum(-1).double() + 1e-5) - A
    torch.testing.assert_close(resistance.iterated_inverse(K), torch.linalg.inv(K), atol=1e-3, rtol=1e-6)
