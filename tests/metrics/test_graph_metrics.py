import json
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from repro.data import files
from repro.errors import ReproError
from repro.metrics import orbits
from repro.metrics.graphs import METRICS, describe, evaluate, mmd, mmds, ratio, vun
from repro.metrics.spectra import Laplacian

# A connected graph of up to four nodes is known by its degrees, and a node's orbit in it by its own degree.
ORBIT_OF = {
    (1, 1): {1: 0},
    (1, 1, 2): {1: 1, 2: 2},
    (2, 2, 2): {2: 3},
    (1, 1, 2, 2): {1: 4, 2: 5},
    (1, 1, 1, 3): {1: 6, 3: 7},
    (2, 2, 2, 2): {2: 8},
    (1, 2, 2, 3): {1: 9, 2: 10, 3: 11},
    (2, 2, 3, 3): {2: 12, 3: 13},
    (3, 3, 3, 3): {3: 14},
}


@pytest.fixture
def golden(shared):
    return json.loads((shared / "golden/graph_metrics.json").read_text())


def random_graphs(count, seed):
    rng = np.random.default_rng(seed)
    return [nx.gnp_random_graph(int(rng.integers(1, 12)), rng.random(), rng) for _ in range(count)]


def assert_matches(scores, case, golden):
    tolerance = golden["abs_tolerance"] | case.get("abs_tolerance_override", {})
    for metric in METRICS:
        key = "spectral_clipped" if metric == "spectral" else metric
        assert scores[metric] == pytest.approx(case["mmd"][key], abs=tolerance[key])
    for ours, key in {"valid": "validity", "unique": "uniqueness", "novel": "novelty", "vun": "vun"}.items():
        if key in case:
            assert scores[ours] == pytest.approx(case[key], abs=tolerance[key])
    if "ratio" in case:
        assert scores["ratio"] == pytest.approx(case["ratio"], abs=tolerance["ratio"])


@pytest.mark.parametrize("name", ["planar", "sbm", "tree", "ego"])
def test_train_against_test_matches_the_reference(name, golden, shared):
    case = golden["cases"][f"{name}_train_vs_test"]
    train, test = (files.read(shared / "golden" / case[role]) for role in ("generated", "reference"))
    assert_matches(mmds(describe(train), describe(test)), case, golden)
    if name == "ego":
        assert vun(test, train, name)["novel"] == pytest.approx(1 - 26 / 151)


@pytest.mark.parametrize("name", ["planar", "sbm"])
def test_released_samples_score_as_in_the_reference(name, golden, shared):
    case = golden["cases"][f"{name}_digress_vs_test"]
    paths = case["generated"], case["reference"], f"splits/{name}/train.g6"
    assert_matches(evaluate(*(files.read(shared / "golden" / path) for path in paths), name), case, golden)


def test_orbits_match_the_reference(golden):
    for case in golden["orbit_counts"].values():
        counts = describe([nx.from_graph6_bytes(case["g6"].encode())]).vectors["orbit"][0]
        assert counts == pytest.approx(case["mean_orbit_counts"], abs=1e-9)


def test_orbits_match_brute_force(monkeypatch):
    monkeypatch.setattr(orbits, "_CHUNK", 7)
    graphs = random_graphs(60, seed=0) + nx.graph_atlas_g()[1:53]
    for graph, counts in zip(graphs, describe(graphs).vectors["orbit"], strict=True):
        expected = np.zeros(15)
        for nodes in (nodes for size in (2, 3, 4) for nodes in combinations(graph, size)):
            degrees = [sum(graph.has_edge(u, v) for v in nodes) for u in nodes]
            if orbit := ORBIT_OF.get(tuple(sorted(degrees))):
                np.add.at(expected, [orbit[degree] for degree in degrees], 1)
        assert counts == pytest.approx(expected / len(graph))


def test_histograms_match_networkx():
    for graph in random_graphs(40, seed=1):
        spectrum = nx.normalized_laplacian_spectrum(graph).clip(0, 2)
        expected = {
            "degree": np.array(nx.degree_histogram(graph)),
            "clustering": np.histogram(list(nx.clustering(graph).values()), 100, (0, 1))[0],
            "spectral": np.histogram(spectrum, 200, (-1e-5, 2))[0],
        }
        for metric, matrix in describe([graph], expected).vectors.items():
            assert matrix[0] == pytest.approx(expected[metric] / len(graph), abs=1e-5)


@pytest.mark.parametrize("graph", [nx.star_graph(9), nx.complete_multipartite_graph(2, 3, 4), nx.balanced_tree(3, 2)])
def test_merging_twins_changes_neither_spectrum_nor_wavelets(graph, monkeypatch):
    graph = nx.disjoint_union(graph, nx.empty_graph(3))
    merged = describe([graph]).vectors
    whole = Laplacian(nx.normalized_laplacian_matrix(graph).toarray(), np.ones(len(graph), int))
    monkeypatch.setattr(Laplacian, "of", lambda *given: whole)
    assert all(np.array_equal(merged[name], vector) for name, vector in describe([graph]).vectors.items())


@pytest.mark.parametrize("metrics", [METRICS, METRICS[:4], METRICS[:1]])
def test_a_graphs_row_depends_on_neither_the_other_graphs_nor_the_threads(metrics):
    sizes = np.random.default_rng(0).integers(1, 200, 40).tolist()
    graphs = [nx.gnm_random_graph(n, 3 * n // 2, seed=n) for n in sizes]
    with threadpool_limits(2):
        before = threadpool_info()
        with ThreadPoolExecutor(2) as callers:
            together, _ = (one.vectors for one in callers.map(describe, [graphs, graphs * 2], [metrics] * 2))
        assert threadpool_info() == before
    for k, graph in enumerate(graphs):
        alone = describe([graph]).vectors
        for metric in metrics:
            assert np.array_equal(np.trim_zeros(together[metric][k], "b"), np.trim_zeros(alone[metric][0], "b"))


def test_small_graphs_are_not_padded_to_a_large_one(monkeypatch):
    shapes, solve = [], np.linalg.eigvalsh
    monkeypatch.setattr(np.linalg, "eigvalsh", lambda stack: shapes.append(stack.shape) or solve(stack))
    describe([nx.path_graph(5)] * 100 + [nx.path_graph(400)], ["spectral"])
    assert shapes == [(1, 400, 400), (100, 5, 5)]


def test_mmd_matches_its_definition():
    rng = np.random.default_rng(0)
    x, y = rng.random((200, 3)), rng.random((70, 2))
    padded = np.pad(y, [(0, 0), (0, 1)])

    def mean_kernel(a, b):
        return np.exp(-((np.abs(a[:, None] - b).sum(axis=2) / 2) ** 2) / (2 * 0.3**2)).mean()

    expected = mean_kernel(x, x) + mean_kernel(padded, padded) - 2 * mean_kernel(x, padded)
    assert (mmd(x, y, 0.3), mmd(y, x, 0.3)) == pytest.approx((expected, expected))


def test_node_names_and_order_do_not_matter():
    graphs, rng = random_graphs(30, seed=2), np.random.default_rng(0)
    shuffled = [nx.empty_graph(map(str, rng.permutation(len(graph)))) for graph in graphs]
    for graph, copy in zip(graphs, shuffled, strict=True):
        copy.add_edges_from((str(u), str(v)) for u, v in graph.edges)
    assert max(mmds(describe(graphs), describe(shuffled)).values()) < 1e-9


def test_selecting_rows_equals_describing_them():
    graphs, other, rows = random_graphs(20, seed=3), describe(random_graphs(9, seed=4)), [5, 2, 2, 17]
    selected = describe(graphs).select(rows)
    assert len(selected) == 4
    assert mmds(selected, other) == pytest.approx(mmds(describe([graphs[k] for k in rows]), other))


def test_ratio_rounds_and_skips_denominators():
    scores = {"degree": 0.001, "clustering": 5.0, "orbit": 0.3}
    assert ratio(scores, {"degree": 0.00019, "clustering": 0.00004, "orbit": 0.1}) == pytest.approx(4)
    assert np.isnan(ratio(scores, dict.fromkeys(scores, 0.0)))


def test_every_sample_stays_in_the_denominator():
    path, star = nx.path_graph(4), nx.star_graph(3)
    samples = [path, nx.path_graph("dcba"), star, star, nx.cycle_graph(4), nx.Graph()]
    assert vun(samples, [star], "tree") == pytest.approx(
        {"valid": 4 / 6, "unique": 4 / 6, "novel": 4 / 6, "vun": 1 / 6}
    )


def test_scores_appear_only_where_they_apply():
    a, b, c = (random_graphs(5, seed) for seed in range(3))
    assert list(evaluate([*a, nx.Graph()], b)) == [*METRICS, "unique"]
    assert list(evaluate(a, b, benchmark="tree")) == [*METRICS, "valid", "unique"]
    assert list(evaluate(a, b, b)) == [*METRICS, "unique", "novel"]
    assert list(evaluate(a, b, c, "ego")) == [*METRICS, "ratio", "unique", "novel"]
    assert list(evaluate(a, b, c, "planar")) == [*METRICS, "ratio", "valid", "unique", "novel", "vun"]


@pytest.mark.parametrize("samples", [[], [nx.Graph()], [nx.DiGraph([(0, 1)])], ["CCO"]])
def test_what_cannot_be_scored_is_refused(samples):
    with pytest.raises(ReproError):
        evaluate(samples, [nx.path_graph(3)])
