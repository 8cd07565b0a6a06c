import networkx as nx
import numpy as np
import pytest
import torch
from scipy.stats import energy_distance, mannwhitneyu

from repro import ReproError, data, runs
from repro.experiments import catalogue, studies
from repro.experiments.probes import collapse, floors, interpolation, memorisation, subject, two_sample
from repro.experiments.probes.recorders import PROBES
from repro.graphrcg.settings import Settings


def test_energy_agrees_with_scipy_in_one_dimension():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=1_000), rng.normal(1, 2, 900)
    expected = energy_distance(x, y) ** 2 / (2 * np.abs(x[:, None] - y).mean())
    assert two_sample.energy(x[:, None], y[:, None]).value == pytest.approx(expected, abs=0.002)  # scipy's is biased


def test_the_energy_interval_covers_the_truth_and_a_small_shift_is_the_bar_of_the_claim():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 200_000, 8))
    truth = 1 - np.linalg.norm(x - y, axis=1).mean() / np.linalg.norm(x - y + 0.3, axis=1).mean()
    found = [two_sample.energy(rng.normal(size=(128, 8)), rng.normal(0.3, size=(128, 8))) for _ in range(200)]
    assert truth == pytest.approx(0.02, abs=0.003)
    assert np.mean([one.low < truth < one.high for one in found]) > 0.92


def test_the_permutation_test_has_its_level_and_power():
    rng = np.random.default_rng(0)
    same, shifted = (
        np.array(
            [two_sample.energy_test(rng.normal(size=(20, 2)), rng.normal(by, size=(30, 2)), rng) for _ in range(100)]
        )
        for by in (0, 1)
    )
    assert (same < 0.05).mean() < 0.11 and same.mean() == pytest.approx(0.5, abs=0.09)
    assert (shifted < 0.05).mean() > 0.9


def test_chance_below_is_the_mann_whitney_statistic_with_its_known_spread():
    x, y = np.random.default_rng(0).integers(20, size=(2, 300))
    found = two_sample.chance_below(x, y)
    assert found.value == pytest.approx(mannwhitneyu(y, x).statistic / 300**2)
    assert found.high - found.value == pytest.approx(1.96 * (601 / 12 / 300**2) ** 0.5, rel=0.05)


def test_nearest_ignores_numbering_and_counts_unpaired_nodes():
    graph = nx.gnp_random_graph(20, 0.3, 0)
    renumbered = nx.relabel_nodes(graph, {k: 7 * k % 20 for k in graph})
    found = memorisation.nearest([renumbered, nx.path_graph(6), nx.star_graph(3)], [nx.path_graph(5), graph])
    assert found[:2] == pytest.approx([0, 1 / 11]) and found[2] > 0.7


def test_the_two_paths_are_those_that_end_farthest_apart():
    paths = torch.tensor([[9.0, 0, 0, -9], [0, 3, -2, 1]])[..., None]
    assert sorted(interpolation.farthest(paths)[-1, :, 0].tolist()) == [-2, 3]


def test_the_printed_loss_collapses_the_encoder_and_the_repair_does_not():
    train = data.encode([nx.gnp_random_graph(8, 0.2 + k / 60, k) for k in range(30)])
    printed, repaired = (collapse.spread(train, train, Settings(code_size=2, whitening=w), 100, 0) for w in (0, 1))
    assert printed < 0.2 and repaired > 0.5


def test_floors_give_the_papers_training_row_and_the_stored_draws(real_data):
    found = floors.measure("planar", "cpu", 0)
    assert np.round([*found["whole"][:3], found["truncated"][3]], 4).tolist() == [0.0002, 0.0310, 0.0005, 0.0052]
    assert np.allclose(found["draws"], studies.recorded("floors")["planar"]["draws"], rtol=0.01)


@pytest.mark.parametrize("name", PROBES)
def test_a_stored_probe_is_of_the_run_that_is_shipped(name):
    stored = studies.recorded(name)
    assert tuple(stored) == PROBES[name][1]
    for model in (found["model"] for found in stored.values() if "model" in found):
        now = subject.about(runs.Run.open(runs.RECORDED / model["run"]), model["file"])
        assert now == model, f"{model['run']} has changed: record {name} again"


@pytest.mark.parametrize(("preset", "minutes", "message"), [("cpu", 1, "no minutes"), ("quick", None, "sbm-cpu")])
def test_a_probe_refuses_what_it_cannot_do_and_leaves_nothing(tmp_path, preset, minutes, message):
    with pytest.raises(ReproError, match=message):
        catalogue.record("figure5", tmp_path / "out", preset, minutes, 0)
    assert not list(tmp_path.iterdir())
