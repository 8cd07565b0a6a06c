"""Nothing here depends on real time: the clock is replaced by one that counts the networks' work."""

import json
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch

from repro import ReproError, cli, data, presets, runs
from repro.experiments import catalogue, scoring, studies
from repro.experiments.probes import subject
from repro.experiments.speed import bench, clock, effort, rates, records, sampling, sizes, steps, training
from repro.experiments.speed import scoring as timed_scoring
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.sampler import levels

KEYS = ["train_planar", "train_sbm", "train_qm9", "sample_planar", "sample_qm9", "evaluate_sbm", "evaluate_ego"]
BRIEF = effort.Effort(0, (1, 1 / 2), 8_000, whole_draws=False)
WHEELS = data.encode([nx.wheel_graph(8)] * 4)
SECONDS = {"fast": 1, "transformer": 10}  # for each graph that a denoiser sees; a call costs 1 more


@pytest.fixture
def metered(monkeypatch):
    """The clock follows `SECONDS`, and `paper` is narrow enough to be cheap."""
    spent, predict = [], GraphRCG.predict

    def counted(model, noisy, *rest):
        spent.append(1 + len(noisy.sizes) * SECONDS[model.settings.network])
        return predict(model, noisy, *rest)

    monkeypatch.setattr(GraphRCG, "predict", counted)
    monkeypatch.setattr(clock, "_now", lambda device: sum(spent))
    narrow = dict(layers=1, node_width=8, pair_width=2, code_size=2, generator_blocks=1, generator_width=8)
    monkeypatch.setattr(presets, "_PAPER", presets._PAPER | narrow)


@pytest.fixture
def small(metered, monkeypatch):
    """Few small graphs in the stand-ins' place, and a QM9 that needs no reading."""
    graphs = [nx.gnm_random_graph(20, 50, seed) for seed in range(8)]
    monkeypatch.setitem(effort.EFFORTS, "cpu", BRIEF)

    def load(name, stand_in):
        items = ["CCCCCCCCO", "CCCCCCCCN"] if name == "qm9" else graphs
        return data.Dataset(f"{name}-small", name, data.kind(name), items, items[:2], items[4:])

    monkeypatch.setattr(data, "load", load)


def test_a_first_call_is_left_out_and_the_rest_are_averaged(monkeypatch):
    costs, spent = iter([100, 1, 2, 3, 50]), []
    monkeypatch.setattr(clock, "_now", lambda device: sum(spent))
    assert clock.repeated(lambda: spent.append(next(costs)), 5) == 2


def test_typical_graphs_have_the_mean_number_of_pairs():
    graphs = data.encode([nx.path_graph(n) for n in range(10, 170)])
    assert np.mean(training.typical(graphs).sizes ** 2) == pytest.approx(np.mean(graphs.sizes**2), rel=0.02)


def test_training_rates_count_graphs_and_the_baseline_gets_its_best_batch(metered):
    found = training.compare("planar", WHEELS, clock.CPU, replace(BRIEF, multiples=(1 / 2, 2, 1)))
    batch = found["ours"]["batch"]
    assert found["ours"]["rate"] == batch / (1 + batch)
    tried = found["baseline"]["tried"]
    assert [one["rate"] for one in tried] == [one["batch"] / (1 + 10 * one["batch"]) for one in tried]
    assert (tried[2]["batch"], found["baseline"]["batch"]) == (batch, tried[1]["batch"])


def test_a_timed_step_trains_the_denoiser(monkeypatch):
    made = []
    monkeypatch.setattr(training, "GraphRCG", lambda *given: made.append(GraphRCG(*given)) or made[0])
    step, _ = training.stepper(WHEELS, training.settings_of("quick", "", WHEELS), clock.CPU)
    before = made[0].denoiser.pair_out.weight.clone()
    step()
    assert not torch.equal(before, made[0].denoiser.pair_out.weight)


def test_a_scaled_sampling_rate_is_that_of_the_whole_sampler(metered):
    settings = training.settings_of("paper", "", WHEELS).but(steps=30)
    model, counts = GraphRCG(WHEELS.vocabulary, 8, settings).requires_grad_(False), torch.full((6,), 8)
    model.prior.fit(WHEELS)
    scaled, whole = sampling.scaled(model, counts, 100), sampling.whole(model, counts)
    assert len(levels(settings)) == 31
    assert scaled["rate"] == whole["rate"] == 6 / (30 * 2 * 31)  # two batches of three
    assert scaled["scaled_from_steps"] == 2 and "scaled_from_steps" not in whole


def test_the_default_model_has_the_plain_key_and_any_other_its_own(metered, monkeypatch, tmp_path):
    for name in ("planar-cpu", "planar-gpu"):
        (tmp_path / name).symlink_to(runs.RECORDED / "planar-cpu")
    monkeypatch.setattr(runs, "RECORDED", tmp_path)
    found = rates.measure("planar", WHEELS, clock.CPU, BRIEF)
    names = {key: one["ours"]["name"] for key, one in found.items()}
    assert names == {"train_planar": "cpu", "sample_planar": "planar-gpu", "sample_planar_cpu": "planar-cpu"}


def test_json_has_every_key_and_invents_no_scoring_ratio(small, monkeypatch, capsys):
    monkeypatch.setattr(timed_scoring, "PEER", "an-absent-scorer")
    monkeypatch.setattr(timed_scoring, "clock", type("Second", (), {"repeated": lambda work, _: work() or 1}))
    cli.app(["bench", "--json", "--device", "cpu"], standalone_mode=False)
    result = json.loads(capsys.readouterr().out)
    assert [key for key in result["speedup"] if key in KEYS] == KEYS
    assert [key for key, ratio in result["speedup"].items() if ratio is None] == KEYS[-2:]
    one = result["comparisons"]["train_sbm"]
    assert (result["speedup"]["train_sbm"], one["data"]) == (one["ours"]["rate"] / one["baseline"]["rate"], "sbm-small")
    notes = " ".join(result["notes"])
    assert all(words in notes for words in ("ego-small stands in for ego", "not installed", "paper is scaled"))


def test_the_table_shows_rates_and_what_was_scaled(small, capsys):
    cli.app(["bench", "--quick", "--device", "cpu"], standalone_mode=False)
    text = capsys.readouterr().out
    assert all(words in text for words in ("Speed-up", "graphs/s (paper)", "samples/s (paper, scaled)", "planar-small"))
    assert "MMD" not in text


def test_a_figure_on_which_the_scorers_differ_is_noted():
    ours = {"name": "a", "rate": 6, "figures": {"degree": 0.5, "orbit": 0.25}}
    theirs = {"name": "b", "rate": 2, "figures": {"degree": 0.500001, "orbit": 0.26}}
    result = bench.summary({"evaluate_sbm": {"ours": ours, "baseline": theirs}}, "a machine")
    (note,) = result["notes"]
    assert result["speedup"] == {"evaluate_sbm": 3} and "orbit MMD is 0.25" in note and "0.26" in note


@pytest.mark.skipif(not timed_scoring.peer(), reason="needs the extra bench")
@pytest.mark.filterwarnings("ignore")
def test_both_scorers_give_the_same_figures():
    dataset = data.load("sbm", stand_in=True)
    sets = dataset.train[:10], dataset.test[:10]
    assert timed_scoring.ours(*sets) == pytest.approx(timed_scoring.theirs(*sets), rel=1e-3)


def test_peak_memory_is_the_most_that_is_held_at_once():
    def work():
        for _ in range(3):
            held = [torch.empty(10**6, dtype=torch.uint8) for _ in range(2)]
            del held

    assert sizes.peak_bytes(work) == 2 * 10**6


def test_sizes_stop_before_memory_runs_out(metered, monkeypatch):
    monkeypatch.setattr(sizes, "_MOST_BYTES", 1e9)
    found = sizes.measure((16, 96, 100_000), seconds=0)
    for preset, seconds in (("cpu", 2), ("paper", 11)):
        assert [(row["nodes"], row["train_seconds"]) for row in found[preset]] == [(16, seconds), (96, seconds)]
        assert found[preset][0]["sample_seconds"] == pytest.approx(seconds)
        assert found[preset][0]["train_bytes"] < found[preset][1]["train_bytes"]


def test_steps_are_drawn_without_rdkit_or_data(tmp_path):
    script = f"""
import sys, pathlib, torch
sys.modules["rdkit"] = None
from repro.experiments.speed import records, steps
steps.draw(pathlib.Path({str(tmp_path)!r}), "cpu", torch.device("cpu"), counts={{"qm9": 3}}, steps=(2,))"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert len(data.GraphSet.open(tmp_path / "qm9-2.safetensors")) == 3


def test_drawn_steps_are_scored_by_the_protocol(tmp_path, monkeypatch):
    whole = data.load("planar", stand_in=True)
    dataset = replace(whole, train=whole.train[:4], test=whole.test[:2])
    monkeypatch.setattr(data, "load", lambda name: dataset)
    steps.draw(tmp_path / "drawn", "cpu", clock.CPU, counts={"planar": 2}, steps=(2, 3))
    studies.keep(tmp_path / "steps", lambda: steps.score(tmp_path / "drawn"))
    monkeypatch.setattr(runs, "RECORDED", tmp_path)
    rows = studies.recorded(records.STEPS)["planar"]["rows"]
    drawn = data.decode(data.GraphSet.open(tmp_path / "drawn/planar-3.safetensors"))
    assert [row["steps"] for row in rows] == [2, 3]
    assert rows[1]["scores"] == scoring.Scorer(dataset).score(drawn) != rows[0]["scores"]


def test_stored_steps_are_of_the_runs_that_are_shipped():
    if not (stored := studies.recorded(records.STEPS)):
        pytest.skip("steps is not recorded")
    for model in (found["model"] for found in stored.values()):
        assert subject.about(runs.Run.open(runs.RECORDED / model["run"]), model["file"]) == model


@pytest.mark.parametrize(("preset", "minutes", "message"), [("cpu", 1, "no minutes"), ("paper", None, "quick, cpu")])
def test_a_record_refuses_what_it_cannot_do_and_leaves_nothing(tmp_path, preset, minutes, message):
    with pytest.raises(ReproError, match=message):
        catalogue.record("speed", tmp_path / "out", preset, minutes, 0)
    assert not list(tmp_path.iterdir())
