from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from repro import data
from repro.data.cascadeset import Cascades, Users, join
from repro.errors import ReproError
from repro.localisation.observations import SETTINGS, Crawl, Setting, observe, usable, view
from repro.localisation.times import in_time_order, with_borrowed_times


def copies(parents, delays=None, count=1):
    users = Users((), np.full(count, len(parents)), np.empty((count * len(parents), 0)))
    return Cascades(users, np.tile(parents, count), None if delays is None else np.tile(delays, count).astype(float))


def shuffled(cascades, rng):
    return cascades.reordered(cascades.users.order_by(rng.random(len(cascades.parents))))


def graphs(observed):
    """Each cascade as a locator sees it, with each user's first snapshot, and its source."""
    for k in range(len(observed)):
        one = observed.select([k])
        seen = view(one)
        graph = nx.Graph(seen.edges.T.tolist())
        nx.set_node_attributes(graph, dict(enumerate((seen.infected == 0).sum(1).tolist())), "snapshot")
        yield graph, one.parents.argmin()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def cascades():
    return usable(data.load("twitter15", stand_in=True).train)


def test_the_papers_setting_shows_the_whole_tree_and_its_earliest_tenth(rng):
    path = shuffled(copies(np.arange(40) - 1, np.arange(40)), rng)
    ((graph, source),) = graphs(observe(path, SETTINGS["paper"], rng))
    along = [graph.nodes[user]["snapshot"] for user in nx.dfs_preorder_nodes(graph, source)]
    assert nx.is_isomorphic(graph, nx.path_graph(40))
    assert along == [0] * 4 + [1] * 9 + [2] * 9 + [3] * 9 + [4] * 9


def test_a_crawl_follows_one_or_more_of_the_largest_branches(rng):
    # The source has a leaf, a branch of two users and a branch of three, in that order of time.
    tree = copies([-1, 0, 0, 2, 0, 4, 5], np.arange(7), 300)
    shapes = Counter(tuple(parents) for parents in Crawl(2, 30)(tree, rng).trees())
    assert set(shapes) == {(-1, 0, 1, 2), (-1, 0, 1, 0, 3, 4)}
    assert chisquare(list(shapes.values())).pvalue > 1e-3
    assert {tuple(parents) for parents in Crawl(2, 4)(tree, rng).trees()} == {(-1, 0, 1, 2), (-1, 0, 1, 0)}


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_snapshot_is_a_subtree_that_holds_the_source_but_never_alone(cascades, setting, rng):
    for graph, source in graphs(observe(cascades.select(range(60)), SETTINGS[setting], rng)):
        assert nx.is_tree(graph)
        for time in range(5):
            infected = [user for user, snapshot in graph.nodes(data="snapshot") if snapshot <= time]
            assert source in infected and len(infected) >= min(3, len(graph)) > 1
            assert nx.is_connected(graph.subgraph(infected))
        assert len(infected) == len(graph)


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_sources_row_is_random(setting, rng):
    observed = observe(copies(np.arange(16) - 1, np.arange(16), 500), SETTINGS[setting], rng)
    assert chisquare(np.bincount([tree.argmin() for tree in observed.trees()], minlength=16)).pvalue > 1e-3


def test_the_view_is_the_same_whichever_end_is_the_source():
    one, other = view(copies([-1, 0, 1, 1], [0, 0, 0, 3])), view(copies([1, 2, -1, 1], [0, 0, 0, 3]))
    assert all(a.equal(b) for a, b in zip(one, other, strict=True))


def test_ties_in_time_and_in_branch_size_do_not_follow_the_rows(rng):
    """Two branches of three users, a path and a fork, all at one instant."""
    tree = copies([-1, 0, 1, 2, 0, 4, 4], np.zeros(7), 400)
    counts = []
    for rows in (tree, tree.reordered(tree.users.order_by(-np.arange(2800)))):
        observed = observe(rows, Setting(0.5, Crawl(2, 4)), rng)
        counts.append(Counter(tuple(sorted(np.bincount(parents + 1, minlength=5))) for parents in observed.trees()))
    assert set(counts[0]) == set(counts[1]) and len(counts[0]) > 1
    assert chi2_contingency([[count[shape] for shape in counts[0]] for count in counts]).pvalue > 1e-3


def test_no_degree_gives_the_source_away_in_the_hard_setting(real_data, rng):
    """With a fixed number of branches, 'has exactly that degree' would."""
    observed = observe(usable(data.load("twitter15").val), SETTINGS["hard"], rng)
    seen = view(observed)
    degrees = np.bincount(seen.edges[0])[seen.candidates]
    sources = (observed.parents < 0)[seen.candidates]
    assert np.bincount(degrees, sources).max() < 0.4 * len(observed)


def test_equal_delays_keep_parents_first_and_siblings_in_random_order(rng):
    tree = copies([-1, 0, 0, 1], np.zeros(4), 300)
    orders = Counter(tuple(parents) for parents in in_time_order(tree, rng).trees())
    assert set(orders) == {(-1, 0, 0, 1), (-1, 0, 0, 2)} and chisquare(list(orders.values())).pvalue > 1e-3


def test_borrowed_times_add_up_the_waits_of_each_role(rng):
    # The waits are 0 for the source's leaf, 1 for its busy child, and 2 and 10 for the busy and idle users below.
    real = copies([-1, 0, 0, 2, 3], [0, 0, 1, 3, 13])
    real = join(real, replace(real, delays=real.delays * 60))
    generated = copies([4, 0, 5, 5, 2, -1])
    assert with_borrowed_times(generated, real, rng).delays * 3.4 == pytest.approx([5, 15, 1, 0, 3, 0])


def test_roles_that_no_real_user_has_borrow_from_all(rng):
    star, path = copies([-1, 0, 0], [0, 3, 3]), copies([-1, 0, 1, 2])
    assert with_borrowed_times(path, star, rng).delays == pytest.approx([0, 1.5, 3, 4.5])
    assert not with_borrowed_times(path, replace(star, delays=np.zeros(3)), rng).delays.any()


def test_joined_sets_keep_their_trees_and_only_delays_that_both_have():
    first, second = copies([-1, 0], [0, 1], 2), copies([1, -1, 1], [5, 0, 2])
    both = join(first, second)
    assert [tree.tolist() for tree in both.trees()] == [[-1, 0], [-1, 0], [1, -1, 1]]
    assert both.delays.tolist() == [0, 1, 0, 1, 5, 0, 2]
    assert join(first, replace(second, delays=None)).delays is None


def test_small_cascades_are_left_out():
    small, large = copies(np.arange(14) - 1), copies(np.arange(15) - 1)
    assert usable(join(small, large)).sizes.tolist() == [15]
    with pytest.raises(ReproError, match="at least 15 users"):
        usable(small)
