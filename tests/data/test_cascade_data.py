from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from repro import data
from repro.data import cascades, forests
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import PROFILE, Cascades, Users
from repro.data.sources import Unavailable
from repro.metrics.cascades import is_tree, shapes

NAMES = list(cascades.RELEASES)


def splits(dataset):
    return dataset.train, dataset.val, dataset.test


def contents(part):
    return {(tuple(part.parents[rows]), tuple(part.delays[rows])) for rows in map(part.users.rows, np.c_[: len(part)])}


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_set_says_how_to_get_it_and_has_a_stand_in(name):
    with pytest.raises(Unavailable, match=f"https://.*repro data import {name} PATH"):
        data.load(name)
    dataset = data.load(name, stand_in=True)
    assert (dataset.name, dataset.benchmark, dataset.stand_in) == (f"{name}-simulated", name, True)
    assert (data.status(name), data.kind(name), data.kind_of(dataset.test)) == ("missing", "cascade", "cascade")
    assert data.prepare(dataset) == (dataset.train, dataset.val)
    assert dataset.train.users.features == (() if name.startswith("twitter") else PROFILE)
    assert dataset.train.fingerprint == cascades.stand_in(name).train.fingerprint
    for part in splits(dataset):
        assert is_tree(part).all() and part.parents_first() is part
        assert (part.users.order_by(part.delays) == np.arange(len(part.parents))).all()


def test_followers_matter_in_the_stand_in():
    train = data.load("weibo", stand_in=True).train
    followers = train.users.profiles[:, PROFILE.index("followers")]
    reposted = np.isin(np.arange(len(followers)), train.parent_rows)
    assert np.median(followers[reposted & (train.parents >= 0)]) > 3 * np.median(followers[~reposted])


def test_the_split_goes_by_content_alone():
    whole = data.load("pheme", stand_in=True).train
    parts = cascades.split(whole.select([*range(len(whole)), 0]))
    assert len(parts[0]) == len(whole) + 1  # they were all on the training side, and stay there
    twins = replace(whole.select([0, 0]), labels=np.array(["a", "b"]))
    assert cascades.split(twins)[0].fingerprint == cascades.split(twins.select([1, 0]))[0].fingerprint
    shuffled = whole.select(np.random.default_rng(0).permutation(len(whole)))
    assert cascades.split(shuffled)[0].fingerprint == whole.fingerprint


def test_repro_data_comes_before_the_cache(tmp_path, monkeypatch):
    some = data.load("pheme", stand_in=True).train
    monkeypatch.setenv("REPRO_CACHE", str(tmp_path / "cache"))
    cascade_files.write(some.select(range(3)), tmp_path / "cache/cascades/pheme.parquet")
    cascade_files.write(some.select(range(5)), tmp_path / "data/cascades/pheme.parquet")
    assert (data.status("pheme"), len(data.load("pheme").train)) == ("present", 3)
    monkeypatch.setenv("REPRO_DATA", str(tmp_path / "data"))
    assert len(data.load("pheme").train) == 5 and data.load("pheme").train.users.node_ids is None


@pytest.mark.parametrize(
    ("name", "counts", "users", "small", "depth", "virality", "on_root"),
    [
        ("weibo", (3150, 459, 904), 2_061_132, 3312, 4.58, 2.86, 0.70),
        ("pheme", (4468, 673, 1284), 69_249, 6425, 1.70, 1.91, 0.84),
        ("twitter15", (1048, 152, 290), 599_196, 1153, 3.66, 2.51, 0.76),
        ("twitter16", (567, 75, 176), 347_828, 623, 3.82, 2.57, 0.72),
    ],
)
def test_real_sets_have_the_independently_measured_shapes(
    real_data, name, counts, users, small, depth, virality, on_root
):
    parts = splits(data.load(name))
    assert (tuple(map(len, parts)), sum(len(part.up_to(500)) for part in parts)) == (counts, small)
    found = [shapes(part) for part in parts]
    n, *figures = (
        np.concatenate([getattr(one, key) for one in found]) for key in ("size", "depth", "virality", "on_root")
    )
    means = figures[0][n > 1].mean(), figures[1][n > 1].mean(), np.average(figures[2], weights=n - 1)
    assert n.sum() == users and means == pytest.approx((depth, virality, on_root), abs=0.006)


def test_what_the_twitter_sets_share_is_on_one_side(real_data):
    a, b = (list(map(contents, splits(data.load(name)))) for name in ("twitter15", "twitter16"))
    common = np.array([[len(x & y) for x in a] for y in b])
    assert common.trace() == common.sum() == 169


@pytest.mark.parametrize("seed", range(30))
def test_tree_arithmetic_equals_networkx(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 35)
    parents = np.arange(n) - 1 if seed < 8 else rng.integers(-1, n, n)
    values = rng.random(n)
    graph = nx.DiGraph([(parent, k) for k, parent in enumerate(parents)])
    depth = nx.shortest_path_length(graph, -1) if -1 in graph else {}
    assert forests.depths(parents).tolist() == [depth.get(k, 0) - 1 for k in range(n)]
    assert set(np.flatnonzero(forests.on_cycles(parents))) == set().union(*nx.simple_cycles(graph))
    sizes, maxima = forests.subtree_sizes(parents), forests.path_maxima(parents, values)
    for k in set(depth) - {-1}:
        assert sizes[k] == 1 + len(nx.descendants(graph, k))
        assert maxima[k] == max(values[j] for j in nx.ancestors(graph, k) - {-1} | {k})


def test_ids_follow_their_users():
    users = Users(
        (), np.array([1, 2]), np.empty((3, 0)), np.array(["a", "b"]), np.array([7, 8, 9]), np.array(["x", "y"])
    )
    moved = Cascades(users, np.array([-1, 1, -1])).select([1, 0]).parents_first()
    assert (moved.parents.tolist(), moved.users.node_ids.tolist()) == ([-1, 0, -1], [9, 8, 7])
    assert (moved.users.cascade_ids.tolist(), moved.users.cascade_labels.tolist()) == (["b", "a"], ["y", "x"])
