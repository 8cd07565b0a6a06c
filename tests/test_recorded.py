import json

import pytest

import repro
from repro import data, presets, runs
from repro.experiments import records, scoring

RUNS = [run for name in data.NAMES for run in records.recorded(name) if run.kind != "cascade"]
each_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: run.folder.name)


def test_the_documented_models_are_shipped_and_all_fit_in_40_megabytes():
    assert runs.shipped().keys() >= {"planar", "sbm", "tree", "ego", "qm9", "qm9h", "zinc250k", "weibo"}
    assert sum(path.stat().st_size for path in runs.RECORDED.glob("*/*")) < 40e6


@each_run
def test_a_recorded_run_is_the_full_model_on_real_data_and_samples_without_it(run):
    assert run.folder.name == f"{run.info['data']}-{run.info['preset']}"
    assert run.settings.code_size and run.settings.release
    assert run.settings.alignment or (run.info["data"], run.settings.code) == ("sbm", "census")
    assert len(records.samples_of(run)) == run.info["scores"]["samples"]
    samples = repro.load(run.folder.name).sample(2, steps=2, seed=0)
    assert (len(samples), data.kind_of(samples)) == (2, data.kind(run.info["data"]))


@each_run
def test_the_preset_gives_a_recorded_runs_settings(run):
    typical = data.encode(records.samples_of(run)[:50])
    job = presets.job("", run.info["benchmark"], typical, None, run.info["preset"])
    assert job.settings == run.settings
    assert job.budget.minutes == pytest.approx(run.info["minutes"], abs=0.1)


@each_run
def test_stored_samples_rescore_to_the_stored_figures(run, real_data):
    dataset, samples, stored = data.load(run.info["data"]), records.samples_of(run), run.info["scores"]
    if dataset.kind == "graph":
        assert data.prepare(dataset)[0].fingerprint == run.info["fingerprint"]
        assert scoring.Scorer(dataset).score(samples)["mean"] == pytest.approx(stored["mean"], abs=1e-5)
    else:  # ChemNet takes minutes over the test split and 10,000 samples, so FCD is left to `repro evaluate`
        found = repro.evaluate(samples, reference=dataset.test[:1])
        for name in ("valid", "connected", "unique"):
            assert found[name] == pytest.approx(stored["mean"][name], abs=1e-3)


def test_record_makes_a_scored_run_in_one_call(tmp_path, real_data):
    run = records.record("tree", tmp_path / "tree", "quick", minutes=0.01)
    assert {path.name for path in run.folder.iterdir()} == {"run.json", "weights.safetensors", "samples.g6.xz"}
    stored = json.loads((run.folder / "run.json").read_text())["scores"]["mean"]
    assert stored == pytest.approx(repro.evaluate(run.folder / "samples.g6.xz", "tree"))
