import networkx as nx
import numpy as np
import pytest
import torch

from repro.graphrcg import digress


def padded(graph, n=12):
    A = torch.zeros(1, n, n)
    A[0, : len(graph), : len(graph)] = torch.tensor(nx.to_numpy_array(graph))
    return A, (torch.arange(n) < len(graph)).float()[None]


@pytest.mark.parametrize("seed", range(6))
def test_cycle_counts_equal_enumeration(seed):
    graph = nx.gnp_random_graph(9, 0.25 + 0.1 * seed, seed=seed)
    found = list(nx.simple_cycles(graph, length_bound=6))
    through, total = digress.cycles(padded(graph)[0])
    assert total[0].tolist() == [sum(len(cycle) == k for cycle in found) for k in range(3, 7)]
    expected = [[sum(len(cycle) == k and node in cycle for cycle in found) for k in range(3, 6)] for node in graph]
    assert through[0, :9].tolist() == expected


def test_the_spectrum_is_the_laplacians_and_ignores_padding():
    graph = nx.disjoint_union(nx.path_graph(2), nx.lollipop_graph(3, 1))
    components, values, largest, vectors = digress.spectrum(*padded(graph))
    assert components == 2
    np.testing.assert_allclose(values[0].expm1(), [*nx.laplacian_spectrum(graph)[2:], 0], atol=1e-5)
    assert largest[0].tolist() == [0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0]
    found = vectors[0, :6].numpy()
    np.testing.assert_allclose(nx.laplacian_matrix(graph) @ found, found * [1, 2], atol=1e-5)
