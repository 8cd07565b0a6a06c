import copy
import itertools

import networkx as nx
import numpy as np
import pytest
import torch

from repro import data
from repro.data.graphset import GraphSet
from repro.graphrcg.batches import make_buckets, pad, padded_sizes
from repro.graphrcg.denoiser import Block, unit
from repro.graphrcg.features import describe
from repro.graphrcg.model import as_guide
from repro.graphrcg.noise import one_hot
from repro.graphrcg.objective import denoiser_loss
from repro.graphrcg.pairs import Layout, pair_slot
from repro.training import devices

CPU = torch.device("cpu")
each_network = pytest.mark.parametrize(
    "model",
    [
        {},
        dict(features="resistance"),
        dict(features="communities", code="census", alignment=0.0),
        dict(network="transformer", features="none"),
    ],
    indirect=True,
)


def batch(graphs, n=None, device=CPU):
    return pad(graphs, n or graphs.sizes.max(), device)


def outputs(model, graphs):
    """Node logits [K, B, n], edge logits [K, B, n, n] with a zero diagonal, and the representation."""
    count = len(graphs.sizes)
    alpha, guide = torch.full((count,), 0.7), as_guide(torch.full((count, 3), 0.5))
    x, e = model.predict(graphs, alpha.to(model.device), guide.to(model.device))
    return x, graphs.layout.unfold(e * graphs.layout.distinct), model.encode(graphs)


def close(a, b):
    torch.testing.assert_close(a, b, atol=5e-4, rtol=1e-4)


@each_network
@pytest.mark.parametrize("seed", range(3))
def test_permuting_nodes_permutes_outputs(model, graphs, seed):
    for nodes, edges in graphs:
        order = np.random.default_rng(seed).permutation(len(nodes))
        renamed = np.column_stack([order.argsort()[edges[:, :2]], edges[:, 2]])
        x, e, h = outputs(model, batch(GraphSet.pack([(nodes, edges), (nodes[order], renamed)], graphs.vocabulary)))
        close(x[:, 0, order], x[:, 1])
        close(e[:, 0][:, order][:, :, order], e[:, 1])
        close(h[0], h[1])


@each_network
def test_padding_and_the_other_graphs_of_a_batch_are_inert(model, graphs):
    padded = batch(graphs, 15)
    rubbish = model.prior.corrupt(padded, torch.zeros(1))
    padded = padded._replace(
        nodes=torch.where(padded.layout.mask > 0, padded.nodes, rubbish.nodes),
        edges=torch.where(padded.layout.edge_mask > 0, padded.edges, 1),
    )
    X, E, H = outputs(model, padded)
    for k, n in enumerate(graphs.sizes):
        x, e, h = outputs(model, batch(graphs.select([k])))
        close(X[:, k, :n], x[:, 0])
        close(E[:, k, :n, :n], e[:, 0])
        close(H[k], h[0])


def test_alignment_adds_a_loss_that_reaches_the_denoiser(model, graphs):
    model.denoiser.requires_grad_(True)
    found = []
    for alignment in (0, 1):
        model.settings = model.settings.but(alignment=alignment, code_dropout=0)
        with devices.seeded(0, CPU):
            loss = denoiser_loss(model, batch(graphs))
        found.append((loss, *torch.autograd.grad(loss, model.denoiser.pair_out.weight)))
    assert found[1][0] > found[0][0]
    assert not torch.allclose(found[0][1], found[1][1])


def test_fold_and_unfold_have_the_right_gradients():
    layout = Layout.of(torch.tensor([4]), 4)
    assert torch.autograd.gradcheck(layout.unfold, torch.randn(2, 10, dtype=torch.double, requires_grad=True))
    assert torch.autograd.gradcheck(layout.fold, torch.randn(2, 4, 4, dtype=torch.double, requires_grad=True))


@pytest.mark.parametrize(("dim", "scale"), [(0, 1), (-1, 1), (0, 0.01)])
def test_unit_has_the_right_gradient(dim, scale):
    e = scale * torch.randn(3, 2, 5, dtype=torch.double)
    assert torch.autograd.gradcheck(lambda e: unit(e, dim), e.requires_grad_())


def test_a_traced_block_has_the_gradients_of_the_plain_one(model):
    """The GPU trains compiled blocks. Tracing, where gradients have gone missing, is the same on a CPU."""
    block = model.denoiser.blocks[-1].requires_grad_(True)
    given = [torch.randn(shape) for shape in ((2, 6, 16), (8, 2, 21), (2, 64), (2, 6, 6))]

    def gradients(forward):
        _, e = forward(block, *given, Layout.of(torch.tensor([5, 6]), 6))
        return torch.autograd.grad((e**3).sum(), list(block.parameters()))

    close(gradients(torch.compile(Block.forward, backend="aot_eager", fullgraph=True)), gradients(Block.forward))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_predicts_what_a_cpu_does(model, graphs):
    found = outputs(copy.deepcopy(model).cuda(), batch(graphs.select([4]), device=torch.device("cuda")))
    expected = outputs(model, batch(graphs.select([4])))
    torch.testing.assert_close(found, expected, atol=0.2, rtol=0.05, check_device=False)


def test_features_tell_components_and_common_neighbours():
    graph = nx.disjoint_union_all([nx.wheel_graph(6), nx.path_graph(5), nx.empty_graph(1)])
    one = batch(data.encode([graph]))
    pairs = describe("walks", one_hot(one.nodes, 1), one_hot(one.edges, 2), one.layout).pairs
    for i, j in itertools.combinations(graph, 2):
        found = pairs[:, 0, pair_slot(i, j)]
        assert found[5].expm1() == pytest.approx(len(list(nx.common_neighbors(graph, i, j))), abs=1e-5)
        assert found[-2] > 0 if nx.has_path(graph, i, j) else found[-2] == pytest.approx(-1, abs=1e-3)


def test_buckets_hold_every_graph_unchanged(graphs):
    unpacked = [graph for bucket in make_buckets(graphs, 3, CPU) for graph in bucket.take(slice(None)).unpack()]
    found = sorted(data.decode(GraphSet.pack(unpacked, graphs.vocabulary)), key=len)
    assert all(map(nx.utils.graphs_equal, found, sorted(data.decode(graphs), key=len)))
    assert len(found) == len(graphs)


@pytest.mark.parametrize("seed", range(5))
def test_padded_sizes_waste_as_little_as_brute_force(seed):
    sizes = np.random.default_rng(seed).integers(1, 14, 30)

    def cost(chosen):
        return (np.array(chosen)[np.searchsorted(chosen, sizes)] ** 2).sum()

    best = min(cost([*lower, sizes.max()]) for lower in itertools.combinations(range(1, sizes.max()), 2))
    assert cost(padded_sizes(sizes, 3)) == best


def test_community_features_count_planted_blocks_whatever_the_padding():
    blocks = [20, 30, 40]
    graph = nx.empty_graph(90)
    graph.add_edges_from(nx.random_partition_graph(blocks, 0.4, 0.005, seed=0).edges)
    found = []
    for both in (batch(data.encode([graph])), batch(data.encode([graph, nx.path_graph(100)]))):
        edges = one_hot(both.edges, 2) * both.layout.edge_mask
        found.append(describe("communities", one_hot(both.nodes, 1), edges, both.layout).nodes[0, :90, -5])
    assert (found[0] + 3).exp().tolist() == pytest.approx([size for size in blocks for _ in range(size)], abs=2.5)
    torch.testing.assert_close(*found, atol=1e-3, rtol=0)
