import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from repro.errors import ReproError
from repro.localisation.simulators import SIMULATORS, Contagion, Threshold, contact_network, outbreak, simulate

KITE = nx.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)])


def outbreaks(graph, rule, most=None, runs=1500):
    rng, network = np.random.default_rng(0), nx.to_scipy_sparse_array(graph, sorted(graph))
    return [outbreak(network, rule, 0, most or len(graph), rng) for _ in range(runs)]


def assert_follows(draws, law):
    counts = Counter(draws)
    assert set(counts) <= set(law)
    assert chisquare([counts[key] for key in law], [len(draws) * p for p in law.values()]).pvalue > 1e-3


def assert_spreads_as_live_edges(rule, worlds):
    """Who is infected in which round must follow the distances from the source along randomly kept edges."""
    law = Counter()
    for edges, chance in worlds:
        live = nx.DiGraph(list(edges))
        live.add_node(0)
        law[frozenset(nx.shortest_path_length(live, 0).items())] += chance
    assert_follows([frozenset(zip(nodes, rounds)) for nodes, _, rounds in outbreaks(KITE, rule)], law)


def test_ic_is_bond_percolation():
    subsets = [edges for k in range(6) for edges in itertools.combinations(KITE.edges, k)]
    worlds = [(nx.Graph(edges).to_directed().edges, 0.4 ** len(edges) * 0.6 ** (5 - len(edges))) for edges in subsets]
    assert_spreads_as_live_edges(Contagion(0.4, 1), worlds)


def test_lt_is_each_user_listening_to_one_random_neighbour():
    choices = list(itertools.product(*(KITE[v] for v in range(4))))
    assert_spreads_as_live_edges(Threshold(1), [(zip(heard, range(4)), 1 / len(choices)) for heard in choices])


def test_si_on_a_path_takes_a_negative_binomial_time():
    law = {t: (t - 1) * 0.5**t for t in range(2, 8)}
    law[8] = 1 - sum(law.values())
    assert_follows([min(rounds[2], 8) for *_, rounds in outbreaks(nx.path_graph(3), Contagion(0.5, 0))], law)


def test_sir_shares_one_infectious_period_among_a_spreaders_contacts():
    law = Counter()
    for period in range(1, 60):
        chance, escape = 0.5**period, 0.7**period
        law.update({1: chance * escape**2, 2: chance * 2 * escape * (1 - escape), 3: chance * (1 - escape) ** 2})
    assert_follows([len(nodes) for nodes, *_ in outbreaks(nx.star_graph(2), Contagion(0.3, 0.5))], law)


def test_ties_between_parents_and_for_the_last_place_fall_evenly():
    certain = Contagion(1, 1)
    assert_follows([nodes[parents[3]] for nodes, parents, _ in outbreaks(KITE, certain, runs=300)], {1: 0.5, 2: 0.5})
    assert_follows([nodes[1] for nodes, *_ in outbreaks(KITE, certain, most=2, runs=300)], {1: 0.5, 2: 0.5})


def test_si_ends_when_nobody_is_left_in_reach():
    for nodes, *_ in outbreaks(nx.Graph([(0, 1), (2, 3)]), SIMULATORS["SI"], runs=5):
        assert nodes.tolist() == [0, 1]


@pytest.mark.parametrize("name", SIMULATORS)
def test_an_outbreak_is_a_tree_within_the_network(name):
    network, rng = contact_network(1000), np.random.default_rng(0)
    nodes, parents, rounds = outbreak(network, SIMULATORS[name], 0, 200, rng)
    assert len(set(nodes)) == 200
    assert network[nodes[1:], nodes[parents[1:]]].all()
    assert (rounds[parents[1:]] < rounds[1:]).all() and (np.diff(rounds) >= 0).all()


@pytest.mark.parametrize("name", SIMULATORS)
def test_simulated_cascades_have_the_sizes_asked_for_and_follow_the_seed(name):
    sizes = [1, 333, 2, 40]
    cascades = simulate(name, sizes, seed=0)
    assert cascades.sizes.tolist() == sizes
    for tree in cascades.trees():
        assert tree[0] == -1 and (tree[1:] >= 0).all() and (tree < np.arange(len(tree))).all()
    assert simulate(name, sizes, 0).fingerprint == cascades.fingerprint != simulate(name, sizes, 1).fingerprint


@pytest.mark.parametrize(
    ("name", "sizes", "seed", "message"),
    [
        ("SIS", [5], 0, "Choose from: SI, SIR, IC, LT"),
        ("SI", [], 0, "at least one"),
        ("SI", [5, 0], 0, "size of a cascade"),
        ("SI", [2.5], 0, "size of a cascade"),
        ("SI", [10**9], 0, "size of a cascade"),
        ("SI", [5], -1, "seed"),
    ],
)
def test_bad_requests_are_refused(name, sizes, seed, message):
    with pytest.raises(ReproError, match=message):
        simulate(name, sizes, seed)
