"""Verdicts on made-up results whose answers are known."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from repro import runs
from repro.experiments.ablations import TABLE_6_EGO, TABLE_6_PLANAR
from repro.experiments.cascades import localisation as cascade_localisation
from repro.experiments.cascades import studies as cascade_studies
from repro.experiments.contrasts import Estimate
from repro.report import ablations
from repro.report.claims import graphrcg, page, pddm, printed, probed
from repro.report.claims.verdicts import Check, Claim, Verdict, average, point

HOLDS, FAILS, UNTOLD = Verdict
ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def store(tmp_path, monkeypatch):
    """An empty folder of records, and a function that adds one."""
    monkeypatch.setattr(runs, "RECORDED", tmp_path)

    def add(name, result):
        (tmp_path / name).mkdir()
        (tmp_path / name / "study.json").write_text(json.dumps(result))

    return add


def made_up(study, score, default, wobble=0.01, preset="cpu", minutes=10, **means):
    """Three seeds of each variant, around the given means."""
    trials = [
        {"variant": name, "minutes": minutes, "steps": 9, "hardware": "a CPU", "settings": {"steps": 5}}
        | {"sampling": {"count": 80, "seconds": 1}}
        | {"scores": {"samples": 80, "draw": 20, "spread": {}, "mean": {"unique": 1, score: centre + k * wobble}}}
        for name, centre in (dict.fromkeys(study.variants, default) | means).items()
        for k in (-1, 0, 1)
    ]
    return {"preset": preset, "benchmark": study.benchmark, "real": {"mean": {"unique": 1}}, "trials": trials}


def verdict(paper, words):
    (claim,) = (claim for claim in paper.claims() if words in claim.text)
    return claim.verdict


@pytest.mark.parametrize(
    ("estimate", "above", "below"),
    [
        (Estimate(2, 1, 3, "seeds"), HOLDS, FAILS),
        (Estimate(-2, -3, -1, "seeds"), FAILS, HOLDS),
        (Estimate(2, -1, 5, "seeds"), UNTOLD, UNTOLD),
        (Estimate(0, 0, 0, "seeds"), UNTOLD, UNTOLD),  # as when no variant makes a valid sample
        (Estimate(2), UNTOLD, UNTOLD),
        (Estimate(math.nan), UNTOLD, UNTOLD),
        (point(2), HOLDS, FAILS),
        (None, UNTOLD, UNTOLD),
    ],
)
def test_the_whole_interval_must_clear_the_bar(estimate, above, below):
    checks = [Check("", estimate, side, 0) for side in ("above", "below")]
    assert [check.verdict for check in checks] == [above, below]
    assert "inf" not in page.finding(checks[0]) and "nan" not in page.finding(checks[0])


def test_a_claim_needs_every_check_and_our_shortfall_refutes_nothing():
    good, bad, absent = (Check("", one, "above", 0) for one in (point(1), point(-1), None))
    short = Check("", point(-1), "above", 0, refutes=False)
    cases = [good, good], [good, absent], [good, absent, bad], [good, short], []
    assert [Claim("", "", "", checks).verdict for checks in cases] == [HOLDS, UNTOLD, FAILS, UNTOLD, UNTOLD]


def test_an_average_has_an_interval_only_if_every_part_does():
    assert average([Estimate(1, 0, 2, "seeds"), Estimate(3, 2, 6, "seeds")]) == (2, 1, 4, "seeds")
    assert average([Estimate(1, 0, 2, "seeds"), Estimate(3)]) == Estimate(2)


def test_with_no_records_only_the_theorem_is_decided(store):
    claims = graphrcg.claims() + pddm.claims()
    assert [claim.source for claim in claims if claim.verdict is not UNTOLD] == ["Theorem 1"]
    assert "no recorded run" in repr(page.listing(claims))
    assert "too small to tell" in repr(ablations.budgets(TABLE_6_EGO))


def test_lower_distances_and_higher_shares_win(store):
    store("table6-ego", made_up(TABLE_6_EGO, "ratio", 5, none=9, fixed=3, gradient=9, minutes=2))
    store("table6-planar", made_up(TABLE_6_PLANAR, "valid", 0.6, none=0.3))
    assert verdict(graphrcg, "better graphs than none") is HOLDS
    assert verdict(graphrcg, "a fixed representation") is FAILS
    assert verdict(graphrcg, "by gradients") is UNTOLD  # on Ego alone
    assert "3 seeds of 2.0 min on a CPU, 80 samples" in repr(page.of_page("table6"))
    assert ["short of" in repr(ablations.budgets(one)) for one in (TABLE_6_EGO, TABLE_6_PLANAR)] == [True, False]


def test_a_smoke_run_is_no_evidence(store):
    store("table6-ego", made_up(TABLE_6_EGO, "ratio", 5, fixed=3, preset="quick"))
    assert verdict(graphrcg, "a fixed representation") is UNTOLD


@pytest.mark.parametrize(("ours", "expected"), [(0.5, HOLDS), (0.844, UNTOLD), (0.95, FAILS)])
def test_pddm_is_held_to_its_margin_over_the_best_baseline(store, ours, expected):
    for study in cascade_studies.COMPARISONS.values():
        assert verdict(pddm, "15.6%") is UNTOLD  # until both are there
        store(study.name, made_up(study, "mmd", 3, pddm=ours, dagg=1, star=0.1))
    assert (verdict(pddm, "15.6%"), verdict(pddm, "paper's own settings")) == (expected, FAILS)


def test_an_ablation_does_harm_if_it_raises_the_mmd(store):
    study = cascade_studies.ABLATIONS
    store(study.name, made_up(study, "mmd", 1, plain_ddpm=3, no_attention=0.5))
    words = "“Plain DDPM”", "“No attention”", "“No step embedding”", "the most harm"
    assert [verdict(pddm, one) for one in words] == [HOLDS, FAILS, UNTOLD, HOLDS]


def test_augmentation_is_judged_on_paired_hits(store):
    def groups(found, simulated):
        counts = dict.fromkeys(cascade_localisation.GROUPS, simulated) | dict(real=50, dava=50, grapharm=50, pddm=found)
        return {name: ["1" * count + "0" * (100 - count)] * 3 for name, count in counts.items()}

    hits = {"paper": groups(80, 80), "hard": groups(51, 20)}
    hits = {setting: dict.fromkeys(("GCNSI", "TGASI"), one) for setting, one in hits.items()}
    store(cascade_localisation.NAME, {"preset": "cpu", "steps": 9, "hits": hits})
    found = [claim.verdict for claim in pddm.claims() if claim.source == "Table 4"]
    assert found == [HOLDS, UNTOLD, HOLDS, UNTOLD, FAILS, HOLDS]


@pytest.mark.parametrize(("scale", "expected"), [(1, HOLDS), (1.3, FAILS)])
def test_printed_scores_far_below_those_of_real_graphs_are_implausible(store, scale, expected):
    draws = printed.paper_scores("planar") * np.random.default_rng(0).normal(scale, 0.1, (400, 4))
    store("floors", {"planar": {"draws": draws.tolist(), "test": 40}})
    assert printed.plausible("planar").verdict is expected


@pytest.mark.parametrize(("copies", "expected"), [(0, [HOLDS, HOLDS]), (80, [FAILS, UNTOLD]), (200, [FAILS, FAILS])])
def test_copies_among_400_samples_are_noticed(store, copies, expected):
    samples, held_out = np.random.default_rng(0).uniform(0.5, 1, (2, 400)).tolist()
    distances = {"samples": [0] * copies + samples[copies:], "held out": held_out, "near copies": [0.1, 0.2]}
    store("memorisation", {"sbm": {"distances": distances, "model": {"minutes": 1, "hardware": ""}}})
    assert [check("sbm").verdict for check in (probed.not_copied, probed.not_nearer)] == expected


@pytest.mark.parametrize(
    ("means", "expected"),
    [((0, 9, 18), HOLDS), ((18, 9, 0), HOLDS), ((0, 0, 0), UNTOLD), ((0, 30, 18), FAILS)],
)
def test_blends_must_lie_between_the_ends(store, means, expected):
    edges = np.array(means)[:, None] + np.random.default_rng(0).normal(size=(3, 12))
    store("figure4", {"ego": {"edges": edges.tolist(), "model": {"minutes": 1, "hardware": ""}}})
    assert Claim("", "", "", probed.moves("ego")).verdict is expected


def test_every_claim_links_to_a_page_of_the_book():
    for claim in graphrcg.claims() + pddm.claims():
        chapter = claim.page.removeprefix("../")
        assert (ROOT / (f"notebooks/{chapter}.ipynb" if chapter == claim.page else f"book/{chapter}.md")).is_file()
