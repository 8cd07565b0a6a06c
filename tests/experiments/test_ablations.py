from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.stats import kstest

from repro import data, presets
from repro.data.dataset import Dataset
from repro.experiments import ablations, catalogue, code_sources, published, records, studies
from repro.graphrcg.settings import Settings
from repro.metrics import graphs

# Two clusters, far apart, in which the representation gives away the size.
SIZES = np.repeat([5, 9], [300, 100])
CODES = 10.0 * SIZES[:, None] + np.random.default_rng(0).normal(size=(400, 2))


@pytest.mark.parametrize("source", [code_sources.true, code_sources.mixed, code_sources.gaussian])
def test_a_source_keeps_the_sizes_frequencies_and_their_representations(source):
    codes, sizes = source(CODES, SIZES, 1_000, np.random.default_rng(1))
    assert np.abs(codes - 10 * sizes[:, None]).max() < 6
    assert (sizes[:500] == 9).mean() == pytest.approx(0.25, abs=0.07)
    assert np.isin(codes, CODES).mean() == pytest.approx(float(source is code_sources.true), abs=0.02)


def test_a_mixture_is_uniform_between_two_representations():
    codes, _ = code_sources.mixed(np.array([[0.0], [1.0]]), np.array([3, 3]), 2_000, np.random.default_rng(0))
    assert kstest(codes[(codes > 0) & (codes < 1)], "uniform").pvalue > 0.01


def test_stability_is_counted_by_hand():
    water, methyl, impossible = "[H]O[H]", "[H][C]([H])[H]", "[H]F[H]"
    scorer = ablations.Stability(Dataset("qm9h", "qm9h", "molecule", [], [], [], hydrogens=True))
    found = scorer.score([water, water, methyl, impossible])["mean"]
    assert found == pytest.approx(dict(valid=3 / 4, unique=2 / 3, mol_stable=2 / 4, atom_stable=11 / 13))


def test_small_draws_score_each_twenty_against_the_whole_test_split():
    train, test, samples = ([nx.gnp_random_graph(8, 0.5, 100 * k + j) for j in range(45)] for k in range(3))
    found = ablations.SmallDraws(Dataset("ego", "ego", "graph", train, [], test)).score(samples[:40])
    each = [graphs.evaluate(samples[k : k + 20], test)["degree"] for k in (0, 20)]
    assert (found["samples"], found["draw"]) == (40, 20)
    assert (found["mean"]["degree"], found["spread"]["degree"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))


@pytest.mark.parametrize("study", ablations.STUDIES.values(), ids=list(ablations.STUDIES))
def test_every_variant_is_a_distinct_model_or_draw_that_can_be_recorded(study):
    train, seen = data.encode([nx.path_graph(4)]), set()
    for variant in study.variants.values():
        job = presets.job("", study.benchmark, train, None, "cpu", changes=study.settings | variant.settings)
        seen.add((job.settings.but(**variant.sampler), variant.draw))
    assert len(seen) == len(study.variants)
    assert study.name in catalogue.RECORDERS and (study.name in published.ABLATIONS) == study.name.startswith("table")


@pytest.mark.parametrize("study", ablations.STUDIES.values(), ids=list(ablations.STUDIES))
def test_a_study_gives_the_settings_of_its_recorded_trials(study):
    trials = studies.recorded(study.name)["trials"]
    (run, *_) = records.recorded(study.benchmark)
    typical = data.encode(records.samples_of(run)[:50])
    for trial in trials:
        variant = study.variants[trial["variant"]]
        changes = study.shared("cpu") | variant.settings | variant.sampler
        job = presets.job("", study.benchmark, typical, None, "cpu", changes=changes)
        assert job.settings == Settings().but(**trial["settings"])


def test_a_source_draws_from_a_trained_model(monkeypatch):
    molecules = ["O", "N", "CO", "CC", "C=O"] * 12
    dataset = Dataset("qm9h", "qm9h", "molecule", molecules, molecules[:5], molecules[:8], hydrogens=True)
    monkeypatch.setattr(data, "load", lambda name, stand_in: dataset)
    study = replace(ablations.TABLE_4, variants={name: ablations.TABLE_4.variants[name] for name in ("true", "full")})
    true, full = studies.build(study, "quick")["trials"]
    assert true["scores"]["samples"] == full["scores"]["samples"] == 8
    assert true["minutes"] == full["minutes"]  # one run serves both
