import numpy as np
import pytest
import torch

from repro.data.graphset import GraphSet, Vocabulary
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.settings import Settings

SMALL = Settings(layers=3, pair_layers=2, node_width=16, pair_width=8, heads=2, triangles=2, code_size=3, steps=6)


@pytest.fixture(params=[(1, 1), (3, 2)], ids=["plain", "typed"])
def graphs(request):
    """Random graphs of 1 to 12 nodes, without and with classes."""
    nodes, edges = request.param
    rng = np.random.default_rng(0)

    def one(n):
        i, j = np.triu_indices(n, 1)
        rows = np.stack([i, j, rng.integers(1, edges + 1, len(i))], axis=1)
        return rng.integers(nodes, size=n), rows[rng.random(len(i)) < 0.35]

    return GraphSet.pack(map(one, [9, 1, 2, 5, 12, 7]), Vocabulary("graph", tuple("abc"[:nodes]), tuple("xy"[:edges])))


@pytest.fixture
def model(graphs, request):
    """Random weights everywhere: as initialised, the zeroed outputs would satisfy any law. It takes settings."""
    torch.manual_seed(0)
    model = GraphRCG(graphs.vocabulary, 12, SMALL.but(**getattr(request, "param", {}))).requires_grad_(False)
    model.prior.fit(graphs)
    for parameter in model.parameters():
        parameter.normal_(std=0.2)
    return model
