import networkx as nx
import numpy as np
import pytest
import torch

import repro
from repro import ReproError, data
from repro.graphrcg import communities, sampler
from repro.graphrcg.batches import pad
from repro.graphrcg.encoder import Census
from repro.graphrcg.noise import one_hot
from repro.graphrcg.pairs import Layout
from repro.graphrcg.sampler import Steering
from repro.graphrcg.settings import Settings
from repro.metrics.blockmodel import BlockModel

CPU = torch.device("cpu")
counted = pytest.mark.parametrize("model", [dict(code="census", alignment=0.0)], indirect=True)


def found(graph, n, most=5):
    padded = pad(data.encode([graph]), n, CPU)
    A = padded.layout.unfold(padded.edges * padded.layout.edge_mask)
    return Census(1 + most).found(A, padded.layout)[0]


@pytest.mark.parametrize("blocks", [[20, 30, 40], [21, 38], [22, 26, 31, 35, 39]], ids=str)
def test_planted_blocks_are_found_and_counted_in_any_node_order(blocks):
    order = np.random.default_rng(0).permutation(sum(blocks))
    graph = nx.empty_graph(sum(blocks))
    graph.add_edges_from(order[[*nx.random_partition_graph(blocks, 0.4, 0.005, seed=0).edges]].tolist())
    seats = found(graph, 160)
    block = np.repeat(range(len(blocks)), blocks)
    np.testing.assert_array_equal(seats[order] @ seats[order].T, block[:, None] == block)
    assert not seats[sum(blocks) :].any()
    count, *quantiles = communities.census(seats[None])[0].tolist()
    assert count == len(blocks)
    assert quantiles == pytest.approx(np.quantile(blocks, [1, 0.75, 0.5, 0.25, 0]))


@pytest.mark.parametrize(
    "graph", [nx.empty_graph(1), nx.empty_graph(9), nx.star_graph(8), nx.ring_of_cliques(7, 6)], ids=str
)
def test_every_node_has_one_seat_even_without_communities_or_with_too_many(graph):
    assert found(graph, 48, most=3).sum(-1).tolist() == [1] * len(graph) + [0] * (48 - len(graph))


@pytest.mark.parametrize(
    "blocks", [[7], [40, 20], [33, 32, 20], [40, 20, 20, 20], [40, 40, 40, 20], [40, 40, 31, 22, 20]], ids=str
)
def test_the_seats_for_a_census_have_the_sizes_that_it_counted(blocks):
    census = torch.tensor([[len(blocks), *np.quantile(blocks, [1, 0.75, 0.5, 0.25, 0])]]).float()
    seats = communities.seat(census, Layout.of(torch.tensor([sum(blocks)]), 160))
    assert seats[0].sum(0).tolist() == blocks + [0] * (5 - len(blocks))


def test_any_census_however_wild_seats_each_node_once():
    torch.manual_seed(0)
    layout = Layout.of(torch.randint(1, 50, (200,)), 50)
    assert torch.equal(communities.seat(10 * torch.randn(200, 6), layout).sum(-1), layout.mask)


@counted
def test_only_free_samples_are_seated_and_only_while_they_are_guided(model, graphs):
    seen = []
    model.denoiser.register_forward_pre_hook(
        lambda _, given: seen.append((given[3][0] < 0.6, given[5] is not None and given[5].any()))
    )
    settings, sizes = model.settings.but(steps=10, release=0.6), torch.as_tensor(graphs.sizes)
    list(sampler.denoise(model, sizes, settings))
    assert [seated for _, seated in seen] == [guided for guided, _ in seen]
    for steering in (Steering(like=graphs, strength=0.1), Steering(keep=graphs)):
        seen.clear()
        list(sampler.denoise(model, sizes, settings, steering))
        assert seen[0][0] and not any(seated for _, seated in seen)


@counted
def test_seats_change_the_prediction_but_their_names_and_the_padding_do_not(model, graphs):
    def edges(n, classes):
        padded, alpha = pad(graphs, n, CPU), torch.full((len(graphs),), 0.5)
        seats = one_hot(classes[:n].expand(len(graphs), -1), 2).permute(1, 2, 0) * padded.layout.mask[..., None]
        logits = model.predict(padded, alpha, None, seats)[1] * padded.layout.edge_mask
        return padded.layout.unfold(logits)[..., :12, :12]

    alternate = torch.arange(16) % 2
    torch.testing.assert_close(edges(12, alternate), edges(16, 1 - alternate), atol=5e-4, rtol=1e-4)
    assert not torch.allclose(edges(12, alternate), edges(12, 0 * alternate), atol=1e-2)


def test_the_shipped_model_draws_the_blocks_that_it_is_asked_for():
    network = repro.load("sbm", device="cpu").network
    h = (torch.tensor([[[3.0, 39, 35, 31, 26, 21]]]) - network.encoder.mean) / network.encoder.std
    torch.manual_seed(0)
    made = sampler.sample(network, torch.tensor([91]), network.settings.but(steps=20), Steering(codes=h))
    blocks = BlockModel(data.decode(made)[0])
    assert sorted(blocks.counts(blocks.fit())[0]) == pytest.approx([21, 31, 39], abs=1)


@pytest.mark.parametrize("changes", [dict(code_size=1), dict(network="transformer")], ids=str)
def test_a_census_that_could_seat_nobody_is_refused(changes):
    with pytest.raises(ReproError, match="code=census needs"):
        Settings(code="census", alignment=0.0, **changes)
