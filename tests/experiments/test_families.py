from random import Random

import networkx as nx
import pytest

from repro.experiments.probes.families import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_passes_its_own_test_and_fails_it_with_an_edge_fewer(family):
    make, is_member = FAMILIES[family]
    rng = Random(0)
    for graph in (make(rng) for _ in range(5)):
        assert is_member(graph)
        graph.remove_edge(*rng.choice(list(graph.edges)))
        assert not is_member(graph)


def test_a_deep_spider_is_no_lobster():
    spider = nx.Graph([edge for leg in (1, 4, 7) for edge in nx.utils.pairwise([0, leg, leg + 1, leg + 2])])
    assert not FAMILIES["lobster"][1](spider)
