"""Verdicts and pictures of cascades, from made-up results whose outcomes are plain."""

import numpy as np
import pytest

from repro import data
from repro.experiments import studies
from repro.experiments.cascades import statistics
from repro.experiments.cascades.localisation import GROUPS
from repro.experiments.cascades.studies import ABLATIONS, VARIANTS
from repro.localisation.experiment import LOCATORS
from repro.report.cascades import localisation as cascade_localisation
from repro.report.cascades import pictures as cascade_pictures
from repro.report.cascades import results as cascade_results
from repro.report.cascades import statistics as cascade_statistics
from repro.report.cascades import verdicts as cascade_verdicts

ABOUT = dict(data="weibo", benchmark="weibo", preset="cpu")


def result(variants, **mmds):
    def trial(name, luck):
        mean = dict(mmd=mmds.get(name, 1.0) * luck, unique=0.5, novel=0.25)
        return dict(variant=name, scores=dict(mean=mean, spread={}), sampling=dict(seconds=2.0))

    real = dict(mean=dict(mmd=0.05, unique=0.9, novel=0.8), spread=dict(mmd=0.01))
    return ABOUT | dict(real=real, trials=[trial(name, luck) for name in variants for luck in (0.99, 1, 1.01)])


@pytest.mark.parametrize(
    ("mmd", "words"),
    [
        (0.25, "It is better, and the claimed 15.6% is exceeded"),
        (0.422, "It is better, and the claimed 15.6% is within the interval"),
        (0.46, "It is better, and the claimed 15.6% is not reached"),
        (0.5, "do not tell the two apart"),
        (0.7, "It is worse"),
    ],
)
def test_the_verdict_follows_the_figures(mmd, words):
    best, ours, *_ = cascade_verdicts.comparison(result(VARIANTS, pddm=mmd, dagg=0.5, star=0.1))
    assert "DAGG" in best and words in ours and f"{mmd / 0.5:.2f}"[:3] in ours


def test_each_ablation_is_judged_against_its_own_full_model():
    found = result(ABLATIONS.variants, plain_ddpm=3, paper_closed=9, paper_gaussian_start=9, paper_no_reverse=4)
    raises, lowers, same, worst, _ = cascade_verdicts.ablations(found)
    assert (raises, lowers) == (
        "Raises the mean MMD: Plain DDPM.",
        "Lowers the mean MMD: No reverse chain, paper's settings.",
    )
    assert "Gaussian start, paper's settings" in same and "“Plain DDPM”: 3.0" in worst


def test_only_a_full_run_on_real_data_gives_a_verdict():
    full = result(VARIANTS)
    for build in (full | dict(preset="quick"), full | dict(data="weibo-simulated")):
        assert "No verdict" in repr(cascade_verdicts.verdict(cascade_verdicts.diversity, None, build))
        assert "90.0% of real" in repr(cascade_verdicts.verdict(cascade_verdicts.diversity, full, build))
    assert "from this build" in repr(cascade_verdicts.verdict(cascade_verdicts.diversity, None, full))


def test_localisation_names_who_helps_and_who_hurts():
    found = dict.fromkeys(["real", *GROUPS], 50) | dict(pddm=70, SI=30, dava=51)
    groups = {group: ["1" * count + "0" * (100 - count)] * 3 for group, count in found.items()}
    hits = dict.fromkeys(["paper", "hard"], dict.fromkeys(LOCATORS, groups))
    made = ABOUT | dict(hits=hits, extra=1_000, train=9, steps=9, minutes=1, hardware="a box", generators={})
    for sentence in cascade_localisation.sentences(made):
        assert "+20.0 points" in sentence
        assert sentence.endswith("ahead of 6 of the other 6 groups. Clearly helping: PDDM. Clearly hurting: SI.")
    assert all(words in repr(cascade_localisation.table("hard", None, made)) for words in ("1,000 from LT", "−20.0"))


def test_statistics_show_a_stand_in_apart_and_the_recorded_data_once(monkeypatch):
    dataset = data.load("pheme", stand_in=True)
    monkeypatch.setattr(studies, "recorded", lambda name: None)
    assert "no verdict" in repr(cascade_statistics.verdict([dataset]))
    assert "Stand-in pheme-simulated" in repr(cascade_statistics.table([dataset]))
    assert "no recorded timings" in repr(cascade_results.speed())
    stored = statistics.describe(dataset)
    monkeypatch.setattr(studies, "recorded", lambda name: {"sets": {"pheme": stored}})
    assert "This build" not in repr(cascade_statistics.table([dataset]))
    stored |= dict(data="pheme", small=0.25)
    assert "75.0% in PHEME" in repr(cascade_statistics.verdict([dataset]))
    assert all(words in repr(cascade_statistics.table([dataset])) for words in ("Recorded", "This build"))


@pytest.mark.parametrize(("parents", "depths"), [([-1], [0]), ([2, 2, -1, 0, 0, 3], [1, 1, 0, 2, 2, 3])])
def test_each_level_is_a_ring_on_which_no_two_users_meet(parents, depths):
    points = np.array(list(cascade_pictures.radial(np.array(parents)).values()))
    assert (points**2).sum(1) == pytest.approx(depths)
    assert len(np.unique(points.round(6), axis=0)) == len(parents)
