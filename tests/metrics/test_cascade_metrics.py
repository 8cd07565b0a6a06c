from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from repro import data
from repro.data.cascadeset import Cascades, Users
from repro.errors import ReproError
from repro.metrics import cascades, trees
from repro.metrics.cascades import evaluate, shapes


def pack(forest):
    parents = np.concatenate(forest).astype(np.int64)
    return Cascades(Users((), np.array(list(map(len, forest))), np.empty((len(parents), 0))), parents)


def shuffled(given, seed=0):
    return given.reordered(given.users.order_by(np.random.default_rng(seed).random(len(given.parents))))


def random_trees(count, most, seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, most + 1, count)
    return shuffled(pack([np.r_[-1, rng.random(n - 1) ** rng.uniform(0.3, 4) * np.arange(1, n)] for n in sizes]))


def stars(users):
    return Cascades(users, np.where(np.isin(np.arange(users.sizes.sum()), users.starts), -1, 0))


def degrees(graph):
    return np.array([d for _, d in graph.out_degree])


def form(graph, node=0):
    """Nested tuples that sort by size, and then by the children from the highest down."""
    children = sorted((form(graph, child) for child in graph[node]), reverse=True)
    return 1 + sum(size for size, _ in children), tuple(children)


def names(tree):
    return {()} | {(k, *name) for k, child in enumerate(tree[1]) for name in names(child)}


def edit_bound(g, h):
    return 2 * len(names(form(g)) ^ names(form(h)))


def plain_mmd(xs, ys, kernel):
    xx, yy, xy = (np.mean([[kernel(p, q) for p in a] for q in b]) for a, b in [(xs, xs), (ys, ys), (xs, ys)])
    return xx + yy - 2 * xy


def test_shapes_equal_networkx():
    given = random_trees(40, 25, 0)
    found = shapes(given)
    for k, graph in enumerate(given.to_networkx()):
        levels, n = list(nx.bfs_layers(graph, 0)), len(graph)
        virality = nx.average_shortest_path_length(graph.to_undirected())
        expected = n, len(levels) - 1, max(map(len, levels)) / n, virality, len(graph[0]) / max(n - 1, 1)
        assert [figures[k] for figures in vars(found).values()] == pytest.approx(expected)


def test_mmds_equal_their_definitions(monkeypatch):
    monkeypatch.setattr(trees, "_CHUNK", 7)
    monkeypatch.setattr(trees, "_COMMON", 5)
    a, b = random_trees(13, 30, 1), random_trees(10, 20, 2)
    xs, ys = a.to_networkx(), b.to_networkx()
    degree = plain_mmd(xs, ys, lambda g, h: np.exp(-(wasserstein_distance(degrees(g), degrees(h)) ** 2) / 2))
    edit = plain_mmd(xs, ys, lambda g, h: np.exp(-edit_bound(g, h) / (2 * len(g) + 2 * len(h) - 2) / 0.5))
    scores = evaluate(a, b)
    assert [scores[key] for key in ("degree", "edit", "mmd")] == pytest.approx([degree, edit, (degree + edit) / 2])
    assert list(scores) == ["degree", "edit", "mmd", "depth", "breadth", "virality", "valid", "unique"]


def test_the_edit_bound_is_never_below_the_true_distance():
    given = random_trees(8, 5, 3)
    ((_, d),) = trees.edit_distances(given.parent_rows, given.sizes)
    for (i, g), (j, h) in combinations(enumerate(given.to_networkx()), 2):
        assert d[i, j] * (2 * len(g) + 2 * len(h) - 2) >= nx.graph_edit_distance(g, h) - 1e-9
        assert (d[i, j] == 0) == nx.is_isomorphic(g, h)


def test_there_are_as_many_classes_as_rooted_trees():
    """Every way to attach 8 nodes to earlier ones, in shuffled rows, gives the 115 rooted trees on 8 nodes."""
    every = shuffled(pack([(-1, *parents) for parents in np.ndindex(*range(1, 8))]))
    assert len(set(cascades.isomorphism_classes(every))) == 115


def test_the_paired_mmd_equals_its_definition_in_any_order():
    real = data.load("pheme", stand_in=True).val
    drawn, expected = stars(real.users), []
    for g, h in zip(drawn.to_networkx(), real.to_networkx(), strict=True):
        x, y = degrees(g), degrees(h)
        expected.append(plain_mmd(x, y, lambda p, q: np.exp(-10 * (p - q) ** 2)) + 0.02 * wasserstein_distance(x, y))
    backwards = np.arange(len(real))[::-1]
    assert evaluate(shuffled(drawn.select(backwards)), real)["degree_paired"] == pytest.approx(np.mean(expected))
    assert evaluate(shuffled(real.select(backwards)), real)["degree_paired"] == 0
    assert "degree_paired" not in evaluate(stars(replace(real.users, profiles=real.users.profiles + 1)), real)


def test_shares():
    path, star, fork = [-1, 0, 1, 2], [-1, 0, 0, 0], [-1, 0, 1, 1]
    broken = [[-1, -1], [1, 0], [-1, 2, 1], [-1, 2]]
    scores = evaluate(pack([path, [1, 2, 3, -1], star, fork, *broken]), pack([star]), pack([[2, 2, -1, 2]]))
    assert [scores[key] for key in ("valid", "unique", "novel", "depth")] == [4 / 8, 3 / 8, 3 / 8, 5 / 4]
    for samples, reference in [(broken, [star]), ([star], broken)]:
        with pytest.raises(ReproError, match="tree"):
            evaluate(pack(samples), pack(reference))
    with pytest.raises(ReproError, match="no samples"):
        evaluate(pack([star]).up_to(1), pack([star]))


def test_extreme_trees():
    n = 5000
    scores = evaluate(shuffled(pack([np.arange(n) - 1])), pack([[-1]]))
    assert (scores["depth"], scores["virality"]) == pytest.approx((n - 1, (n + 1) / 3))
    assert evaluate(pack([[-1]]), pack([[-1], [-1]]))["mmd"] == 0


def test_simple_models_score_as_was_measured_independently(real_data):
    """The figures are from another random split of Weibo's cascades of up to 500 users, so they agree loosely."""
    dataset = data.load("weibo")
    test = dataset.test.up_to(500)
    star = stars(test.users)
    place = np.arange(len(test.parents)) - test.users.starts[test.users.member]
    uniform = Cascades(test.users, np.where(place, np.random.default_rng(0).random(len(place)) * place, -1).astype(int))
    floor = evaluate(dataset.train.up_to(500).select(range(len(test))), test)
    for samples, expected in [(star, [3.16, 0.261, 0.86]), (uniform, [5.27, 0.502, 4.44])]:
        scores = evaluate(samples, test)
        assert [scores[key] for key in ("depth", "breadth", "virality")] == pytest.approx(expected, rel=0.08)
        assert scores["degree"] > 30 * floor["degree"] and scores["edit"] > 30 * floor["edit"]
