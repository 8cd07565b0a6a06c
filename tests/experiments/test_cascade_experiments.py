import json
from dataclasses import replace

import numpy as np
import pytest

from repro import data, networks, runs
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import Cascades, Users
from repro.data.dataset import Dataset
from repro.errors import ReproError
from repro.experiments import catalogue, records, samples, scoring, studies
from repro.experiments.cascades import localisation as cascade_localisation
from repro.experiments.cascades import records as cascade_records
from repro.experiments.cascades import speed as cascade_speed
from repro.experiments.cascades import statistics as cascade_statistics
from repro.experiments.cascades import studies as cascade_studies
from repro.experiments.cascades.studies import ABLATIONS, COMPARISONS, FULL_MODEL, MOST_USERS, STUDIES
from repro.localisation import experiment
from repro.pddm import settings


def cascades(*trees):
    sizes = np.array([len(tree) for tree in trees], int)
    return Cascades(Users((), sizes, np.empty((sizes.sum(), 0))), np.concatenate(trees))


def assert_rescores(drawn, path, dataset, stored):
    assert scoring.Scorer(dataset).score(drawn)["mean"] == pytest.approx(stored["mean"], abs=1e-6)
    kept = cascade_files.read(path)
    assert (kept.users.features, kept.delays, kept.labels) == ((), None, None)


def test_the_comparison_has_every_model_and_the_ablations_every_row():
    models = {variant.model or networks.PDDM for variant in COMPARISONS["weibo"].variants.values()}
    assert models == set(networks.MODELS) - {networks.GRAPHRCG}
    for name, changes in settings.ABLATIONS.items():
        variant = ABLATIONS.variants[name]
        assert (variant.settings | variant.sampler, FULL_MODEL[name]) == (changes, "pddm")
        assert set(variant.sampler) <= set(settings.SAMPLER_SETTINGS)


def test_no_experiment_is_named_like_a_benchmarks_run():
    assert set(cascade_records.RECORDERS) <= set(catalogue.RECORDERS)
    assert not [name for name in set(cascade_records.RECORDERS) - {"weibo"} if name.split("-")[0] in data.NAMES]


def test_the_ablations_share_the_comparisons_runs():
    dataset = studies.prepared(ABLATIONS, data.load("weibo", stand_in=True), "quick")
    for ours, theirs in (("no_reverse", "pddm"), ("paper_gaussian_start", "paper")):
        first = studies.trained(ABLATIONS, ours, dataset, "quick", None, 0)
        assert first.folder == studies.trained(COMPARISONS["weibo"], theirs, dataset, "quick", None, 0).folder


def test_statistics_match_a_count_by_hand():
    star, path, fork = [-1, 0, 0, 0], [-1, 0, 1], [-1, 0, 1, 1]
    dataset = Dataset("few", "weibo", "cascade", cascades(star, path, [-1]), cascades(star), cascades(fork))
    found = cascade_statistics.describe(dataset)
    expected = dict(cascades=5, users=16, median=4, largest=4, small=1, depth=1.5, on_root=8 / 11, stars=0.5, hub=0.5)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert (found["distinct"], found["virality"]) == pytest.approx((0.75, (3 * 1.5 + 4 / 3) / 4))
    assert cascade_studies.Scorer(replace(dataset, test=cascades(fork, star))).real()["mean"]["novel"] == 0.5


def test_localisation_gives_every_group_the_same_training_sizes_and_is_stored(monkeypatch):
    calls = []

    def hits(locator, setting, train, extra, test, steps, seed):
        calls.append((train, extra, test))
        return np.array([True, extra is None, False])

    monkeypatch.setattr(experiment, "hits", hits)
    result = cascade_localisation.build("quick", seed=5)
    assert cascade_localisation.build("quick", seed=5) == result and len(calls) == 2 * (3 + 7 * 2)
    assert cascade_localisation.hits_of(result, "hard", "TGASI", "pddm").tolist() == [[True, False, False]]
    (sizes,) = {tuple(extra.sizes) for _, extra, _ in calls if extra}
    assert len(sizes) == result["extra"] and set(sizes) <= set(calls[0][0].sizes)


@pytest.mark.parametrize("name", sorted(set(cascade_records.RECORDERS) - {cascade_speed.NAME}))
def test_nothing_is_recorded_on_a_stand_in(name, tmp_path):
    with pytest.raises(ReproError, match="repro data import"):
        catalogue.record(name, tmp_path / "out", "quick", None, 0)
    assert not list(tmp_path.iterdir())


def test_speed_is_measured_in_seconds_and_bytes():
    found = cascade_speed.measure(trained=4, generated=30)
    assert found["generation"]["seconds"] > 0 and 5e7 < found["generation"]["bytes"] < 1e12
    assert json.loads(json.dumps(found))["training"]["speedup"] > 0


def test_a_smoke_run_of_localisation_finds_enough_real_cascades(monkeypatch, real_data):
    monkeypatch.setattr(experiment, "hits", lambda locator, setting, train, extra, test, *_: test.sizes > 0)
    result = cascade_localisation.measure("quick")
    assert result["train"] >= 20 and cascade_localisation.hits_of(result, "paper", "GCNSI", "real").size >= 10


def test_a_new_record_rescores_and_holds_only_trees(tmp_path, real_data):
    study = replace(COMPARISONS["pheme"], variants={"pddm": cascade_studies.VARIANTS["pddm"]})
    (trial,) = studies.record(study, tmp_path / "out", "quick")["trials"]
    path, dataset = tmp_path / "out" / trial["samples"], studies.prepared(study, data.load("pheme"), "quick")
    assert_rescores(samples.read(path), path, dataset, trial["scores"])


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_a_stored_studys_samples_rescore_to_its_figures(study, real_data):
    if not (result := studies.recorded(study.name)):
        pytest.skip(f"{study.name} has not been recorded")
    dataset = studies.prepared(study, data.load(study.benchmark), result["preset"])
    assert {trial["variant"] for trial in result["trials"]} == set(study.variants)
    # One trial of each variant, the seeds in turn: all would take a minute.
    for k, name in enumerate(study.variants):
        trials = [trial for trial in result["trials"] if trial["variant"] == name]
        trial = trials[k % len(trials)]
        path = runs.RECORDED / study.name / trial["samples"]
        assert_rescores(studies.samples_of(study.name, trial), path, dataset, trial["scores"])


def test_the_shipped_weibo_models_samples_rescore_to_both_its_rows(real_data):
    if not (recorded := records.recorded("weibo")):
        pytest.skip("weibo has not been recorded")
    for run in recorded:
        drawn, path, dataset = records.samples_of(run), run.folder / runs.SAMPLES["cascade"], data.load("weibo")
        dataset = scoring.smoke(dataset) if run.info["preset"] == "quick" else dataset
        assert_rescores(drawn, path, dataset, run.info["scores"])
        assert_rescores(drawn.up_to(MOST_USERS), path, cascade_studies.narrow(dataset), run.info["narrow"])


def test_the_stored_statistics_are_those_of_the_data(real_data):
    if not (result := studies.recorded(cascade_statistics.NAME)):
        pytest.skip("the statistics have not been recorded")
    for name, figures in cascade_statistics.measure()["sets"].items():
        assert figures == pytest.approx(result["sets"][name])


@pytest.mark.parametrize("variant", ["pddm", "paper", "dava", "attachment"])
def test_nothing_is_fitted_or_stopped_on_the_test_split(variant, monkeypatch, tmp_path):
    study, dataset, weights = COMPARISONS["pheme"], data.load("pheme", stand_in=True), []
    for k, test in enumerate([dataset.test, dataset.train]):
        monkeypatch.setenv("REPRO_CACHE", str(tmp_path / str(k)))
        given = studies.prepared(study, replace(dataset, test=test), "quick")
        weights.append(studies.trained(study, variant, given, "quick", None, 0).info["weights_sha256"])
    assert weights[0] == weights[1]
