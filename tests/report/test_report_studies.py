"""A study's table, from made-up results."""

import pytest

from repro.experiments.contrasts import Estimate
from repro.experiments.published import PUBLISHED
from repro.experiments.studies import Study, Variant
from repro.report import rows, studies
from repro.report.benchmarks import LABELS
from repro.report.style import Kind

STUDY = Study("made-up", "planar", {"full": Variant("Full"), "less": Variant("Less <b>")}, 1, 1)


def result(**changes):
    def scores(orbit):
        return dict(samples=200, draw=40, mean=dict(orbit=orbit, valid=0.85), spread=dict(orbit=0.01))

    cost = dict(seed=0, steps=1_200, minutes=0.75, hardware="a box", sampling=dict(count=200, seconds=2.0))
    values = [("full", 0.11), ("full", 0.12), ("full", 0.13), ("less", 0.5)]
    trials = [dict(variant=name, scores=scores(orbit), **cost) for name, orbit in values]
    return dict(data="planar", benchmark="planar", preset="cpu", real=scores(0.02), trials=trials) | changes


def test_several_seeds_get_students_interval_and_one_seed_its_own_spread():
    full, less = studies.variant_rows(STUDY, result(), Kind.RECORDED)
    assert full.cells["orbit"] == ("0.120", "0.095–0.145")  # 4.303 × 0.01 / √3 on each side
    assert full.training == ("3 seeds, each 45 s, 1,200 steps", "a box")
    assert (less.cells["orbit"], less.cells["valid"]) == (("0.500", "± 0.010"), ("85.0", "79.4–89.3"))
    assert less.cells["seconds"].value == "2.00"


def test_a_table_has_the_four_kinds_of_row_and_names_a_stand_in():
    build = result(data="planar-recipe", preset="quick")
    build["real"]["mean"]["orbit"] = 0.9
    table = studies.Shown(STUDY, result(), build).table(["orbit", "valid"], PUBLISHED["planar"])
    assert all(words in repr(table) for words in (*(kind.label for kind in Kind), "Stand-in planar-recipe", "smoke"))
    assert "Less &lt;b&gt;" in table.markup
    assert "no recorded run" in repr(studies.Shown(STUDY, None, build).table(["orbit"]))


def test_a_wide_table_is_cut_and_loses_no_column():
    shown = studies.Shown(STUDY, None, result())
    assert shown.table(["orbit", "valid"]).markup.count("<table") == 1
    wide = shown.table(list(LABELS)).markup
    assert wide.count("<table") > 1 and all(f">{label}<" in wide for label in LABELS.values())


def test_differences_are_never_shown_for_a_smoke_run():
    smoke = result(preset="quick")
    text = repr(studies.Shown(STUDY, result(), smoke).contrasts({"less": "full"}, ["orbit"]))
    assert "+0.380" in text and "over seeds" in text and "This build" not in text
    assert "<table" not in studies.Shown(STUDY, None, smoke).contrasts({"less": "full"}, ["orbit"]).markup


@pytest.mark.parametrize(
    ("estimate", "cell"),
    [
        (Estimate(-0.0123, -0.05, 0.03, "seeds"), ("−0.012", "−0.050 to +0.030")),
        (Estimate(2.5), ("+2.5", "")),
        (Estimate(float("nan")), ("undefined", "")),
    ],
)
def test_a_difference_keeps_its_sign(estimate, cell):
    assert rows.contrast_cell(estimate) == cell
