import itertools
import json
import shutil
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
from filelock import FileLock

import repro
from repro import ReproError, data, presets
from repro.data import files
from repro.training import loop
from repro.training.optimiser import Optimiser

GRAPHS = [nx.cycle_graph(n) for n in (4, 5, 6)]
TINY = dict(preset="quick", steps=4)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    repro.train(GRAPHS, folder, **TINY)
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def edges(graphs):
    return [sorted(graph.edges) for graph in graphs]


def test_training_repeats_with_its_seed_and_a_loaded_run_samples_the_same(run):
    stored = edges(repro.load(run).sample(8, seed=1))
    assert stored == edges(repro.train(GRAPHS, **TINY).sample(8, seed=1))
    assert stored != edges(repro.load(run).sample(8))


def test_the_same_call_leaves_a_finished_run_alone_and_a_larger_budget_goes_on(run):
    before = repro.load(run).info
    assert repro.train(GRAPHS, run, **TINY).info == before
    after = repro.train(GRAPHS, run, preset="quick", steps=7).info
    assert after["steps"] == 7
    assert after["curves"][: len(before["curves"])] == before["curves"]


def interrupted(monkeypatch, folder, steps, stop):
    calls, step = itertools.count(), Optimiser.step

    def until_the_stop(self, loss):
        if next(calls) == stop:
            raise KeyboardInterrupt
        step(self, loss)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(Optimiser, "step", until_the_stop)
        repro.train(GRAPHS, folder, preset="quick", steps=steps)


@pytest.fixture(scope="module")
def straight():
    return repro.train(GRAPHS, preset="quick", steps=45).network.state_dict()


@pytest.mark.parametrize("stop", [2, 5, 12], ids=["encoder", "representation", "denoiser"])
def test_a_run_interrupted_in_any_stage_ends_with_the_same_weights(monkeypatch, tmp_path, straight, stop):
    interrupted(monkeypatch, tmp_path, 45, stop)
    resumed = repro.train(GRAPHS, tmp_path, preset="quick", steps=45).network.state_dict()
    torch.testing.assert_close(resumed, straight, atol=0, rtol=0)


def test_a_short_trial_leaves_no_mark_on_the_full_run(run, straight):
    torch.testing.assert_close(repro.train(GRAPHS, run, preset="quick", steps=45).network.state_dict(), straight)


def test_a_budget_below_what_an_unfinished_run_has_spent_is_refused(monkeypatch, tmp_path):
    interrupted(monkeypatch, tmp_path, 45, 6)
    with pytest.raises(ReproError, match="6 steps"):
        repro.train(GRAPHS, tmp_path, **TINY)


def test_the_least_budget_trains_every_network_and_numpy_numbers_are_numbers():
    info = repro.train(GRAPHS, steps=np.int64(1), seed=np.int64(1), settings={"layers": np.int64(1)}).info
    assert [point["stage"] for point in info["curves"]] == ["encoder", "representation", "denoiser"]


@pytest.mark.parametrize(
    ("graphs", "change", "named"),
    [(GRAPHS[:2], {}, "data"), (GRAPHS, {"seed": 1}, "seed"), (GRAPHS, {"settings": {"layers": 4}}, "layers")],
)
def test_another_job_is_not_resumed_by_mistake(run, graphs, change, named):
    with pytest.raises(ReproError, match=f"differs in {named}"):
        repro.train(graphs, run, **TINY, **change)


def test_a_run_keeps_its_settings_when_its_preset_has_been_retuned(run, monkeypatch):
    before = repro.load(run).info["settings"]
    monkeypatch.setitem(presets._QUICK, "layers", 2)
    after = repro.train(GRAPHS, run, preset="quick", steps=5).info
    assert (after["steps"], after["settings"]) == (5, before)


def test_settings_that_were_chosen_must_be_repeated(tmp_path):
    repro.train(GRAPHS, tmp_path, settings={"layers": 2}, **TINY)
    with pytest.raises(ReproError, match="differs in layers"):
        repro.train(GRAPHS, tmp_path, **TINY)


def test_a_short_budget_gets_a_smaller_network_which_a_longer_one_keeps(tmp_path, caplog):
    short = repro.train(GRAPHS, tmp_path, preset="cpu", minutes=1e-5).info["settings"]
    full = presets.job("", "", data.encode(GRAPHS), None, "cpu").settings
    assert short["layers"] < full.layers and short["batch_nodes"] < full.batch_nodes
    assert repro.train(GRAPHS, tmp_path, preset="cpu", steps=4).info["settings"] == short
    assert "keeps its own layers" in caplog.text


def test_a_folder_with_a_benchmarks_name_is_not_taken_for_the_benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files.write(GRAPHS, tmp_path / "tree")
    with pytest.raises(ReproError, match=r"write \./tree"):
        repro.train("tree", **TINY)
    assert repro.train("./tree", **TINY).info["graphs"] == len(GRAPHS)


def test_little_memory_means_fewer_layers_that_update_pairs(monkeypatch):
    def pair_layers(gigabytes):
        monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9))
        return presets.job("", "", data.encode([nx.path_graph(1000)]), None, "cpu").settings.pair_layers

    assert (pair_layers(2), pair_layers(64)) == (1, 2)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(ReproError, match="not a run"):
        repro.train(GRAPHS, tmp_path, **TINY)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_two_processes_cannot_train_one_run(run):
    with FileLock(run / ".lock"), pytest.raises(ReproError, match="Another process"):
        repro.train(GRAPHS, run, **TINY)


def test_a_run_from_a_later_format_is_refused(run):
    (run / "run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ReproError, match="format 2"):
        repro.load(run)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(preset="fast"), "quick, cpu, gpu"),
        (dict(model="gan"), "graphrcg"),
        (dict(settings={"layer": 2}), "Unknown setting 'layer'"),
        (dict(settings={"heads": 5}), "must divide node_width"),
        (dict(settings={"learning_rate": "1e-3"}), "learning_rate must be a number"),
        (dict(settings={"code_lead": -1}), "code_lead must be a number"),
        (dict(settings={"step_shape": 2}), "two numbers"),
        (dict(seed=-1), "seed"),
        (dict(minutes=1), "not both"),
        (dict(data="protein"), "planar, sbm"),
        (dict(data=[]), "at least one"),
        (dict(data=GRAPHS[0]), "list of networkx graphs"),
        (dict(data=[nx.path_graph(3, nx.DiGraph)]), "directed"),
        (dict(data=[nx.path_graph(1001)]), "limit is 1,000"),
    ],
)
def test_bad_training_input_is_refused_before_anything_is_written(tmp_path, given, message):
    with pytest.raises(ReproError, match=message):
        repro.train(**dict(data=GRAPHS, out=tmp_path / "run", **TINY) | given)
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_missing_gpu_is_reported():
    with pytest.raises(ReproError, match="no CUDA GPU"):
        repro.train(GRAPHS, device="cuda")


@pytest.mark.parametrize(
    ("given", "message"),
    [(dict(n=0), "samples"), (dict(steps=0), "steps"), (dict(layers=1), "eta"), (dict(valid_only=True), "no validity")],
)
def test_bad_sampling_input_is_refused(run, given, message):
    with pytest.raises(ReproError, match=message):
        repro.load(run).sample(**dict(n=1) | given)


@pytest.mark.parametrize("graphs", [[nx.empty_graph(1)], [nx.empty_graph(4)], [nx.complete_graph(4)]], ids=str)
def test_graphs_with_nothing_to_learn_come_back(graphs):
    samples = repro.train(graphs, preset="quick", steps=20).sample(5, seed=0)
    assert all(nx.is_isomorphic(sample, graphs[0]) for sample in samples)


def test_a_library_of_any_elements_trains_and_valid_only_draws_until_it_has_enough():
    model = repro.train(["C[Se]C", "CB(O)O", "C[Si](C)(C)C", "C[N+](=O)[O-]"], **TINY)
    assert not all(map(model.is_valid, model.sample(40, seed=0)))
    chosen = model.sample(40, seed=0, valid_only=True)
    assert len(chosen) == 40
    assert all(map(model.is_valid, chosen))
    assert {"Se", "Si"} <= {element for element in ("Se", "Si") for smiles in chosen if element in smiles}


def test_attributes_that_are_not_learned_are_named(caplog):
    repro.train([nx.karate_club_graph()], **TINY)
    assert "Samples will lack: weight." in caplog.text
