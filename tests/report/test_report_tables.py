"""Rows, tables and cards, from made-up runs whose figures are easy to recognise."""

from dataclasses import replace
from pathlib import Path

import networkx as nx
import pytest
from scipy.stats import binomtest

from repro import data
from repro.data import files
from repro.data.dataset import Dataset
from repro.experiments.published import PUBLISHED
from repro.report import rows, tables
from repro.report.benchmarks import BENCHMARKS, LABELS
from repro.report.results import Result
from repro.report.style import Kind
from repro.runs import Run

CURVES = [{"stage": "denoiser", "minutes": 1.0, "loss": 2.0, "validation": 2.5}]


def graph_run(folder=Path(), **changes):
    scores = dict(samples=200, draw=40, mean=dict(orbit=0.012345, valid=0.9, vun=0.85), spread=dict(orbit=0.0021))
    info = dict(data="planar", benchmark="planar", preset="cpu", minutes=20.0, compile_minutes=1.5, hardware="a box")
    info |= dict(
        model="graphrcg", vocabulary=dict(kind="graph", nodes=[""], edges=[""]), parameters=1_000, curves=CURVES
    )
    info |= dict(scores=scores, real=scores | dict(samples=128, mean=dict(orbit=0.0007, valid=1.0)))
    return Run(folder, info | changes)


def molecule_run(folder=Path(), **mean):
    scores = dict(samples=1_000, draw=1_000, mean=mean, spread={})
    histogram = dict(edges=[0, 1, 2], real=[0.5, 0.5], generated=[0, 0])
    return graph_run(
        folder,
        data="qm9",
        benchmark="qm9",
        vocabulary=dict(kind="molecule", nodes=["C"], edges=["1"]),
        scores=scores,
        real=scores,
        properties=dict.fromkeys(["weight", "logP", "QED", "rings"], histogram),
    )


@pytest.mark.parametrize(("hits", "count"), [(0, 40), (34, 40), (40, 40), (9_912, 10_000)])
def test_wilson_interval_matches_scipy(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert rows.wilson(hits / count, count) == pytest.approx((expected.low, expected.high), abs=1e-5)


def test_a_row_has_spread_counts_and_a_cost_that_includes_compiling():
    row = rows.run_row(graph_run(), Kind.RECORDED)
    assert row.cells["orbit"] == ("0.0123", "± 0.0021")
    assert row.cells["vun"] == ("85.0", "79.4–89.3")
    assert row.cells["samples"] == ("200", "40 a draw")
    assert row.training == ("21.5 min", "a box")


def test_molecule_shares_use_their_own_denominators_and_fcd_has_its_counts():
    run = molecule_run(valid=0.04, unique=0.85, fcd=1.234, fcd_samples=40, fcd_reference=13_082)
    cells = rows.run_row(run, Kind.BUILD).cells
    assert cells["unique"] == ("85.0", "70.9–92.9")  # of 40 valid draws, not of 1,000
    assert cells["fcd"] == ("1.23", "40 vs 13,082")


def test_a_stand_in_never_supplies_the_benchmarks_real_row():
    recorded = graph_run()
    build = graph_run(data="planar-recipe", preset="quick", real=recorded.info["scores"])
    ours = [row for row in rows.table_rows("planar", [recorded], build) if row.kind is not Kind.PUBLISHED]
    assert [(row.kind, row.name, row.cells["orbit"].value) for row in ours] == [
        (Kind.REAL, "Training split", "0.00070"),
        (Kind.RECORDED, "cpu preset", "0.0123"),
        (Kind.REAL, "Stand-in planar-recipe", "0.0123"),
        (Kind.BUILD, "Smoke run on planar-recipe", "0.0123"),
    ]


@pytest.mark.parametrize("recorded", [[], [graph_run()]])
def test_the_same_real_data_is_shown_once(recorded):
    assert [row.kind for row in rows.table_rows("planar", recorded, graph_run())].count(Kind.REAL) == 1


def test_text_is_escaped():
    row = replace(rows.run_row(graph_run(hardware="<i>&"), Kind.BUILD), name="<script>")
    markup = tables.score_table([row], ["orbit"]).markup
    assert "&lt;script&gt;" in markup and "&lt;i&gt;&amp;" in markup and "<script>" not in markup


def test_the_overview_works_with_some_runs_or_none():
    nothing = dict.fromkeys(data.NAMES, ())
    assert "no recorded run of Planar, SBM" in repr(tables.overview(nothing))
    text = repr(tables.overview(nothing | {"planar": [graph_run()]}))
    assert all(words in text for words in ("no recorded run of SBM", "21.5 min", "200 samples", "85.0", "valid only"))


@pytest.mark.parametrize("name", data.NAMES)
def test_every_published_figure_has_a_source_and_a_column(name):
    about = BENCHMARKS[name]
    assert set(about.headline) <= set(about.scores) <= set(LABELS)
    for row in PUBLISHED.get(name, ()):
        assert row.sources and set(row.figures) <= set(about.scores)
        assert all(0 < float(figure) <= 100 for figure in row.figures.values())


def test_a_graph_page_needs_no_recorded_run_and_names_its_stand_in(tmp_path):
    files.write([nx.complete_graph(5), nx.empty_graph(3)], tmp_path / "samples.g6.xz")
    dataset = Dataset("planar-recipe", "planar", "graph", [], [], [nx.wheel_graph(6)])
    result = Result(dataset, [], graph_run(tmp_path, data=dataset.name, preset="quick"))
    assert all(words in repr(result.table()) for words in ("no recorded run", "smoke run", "stand-in planar-recipe"))
    assert "Stand-in planar-recipe, not the real data" in repr(result.gallery())
    assert (result.gallery().markup.count("<img"), result.curves().markup.count("<img")) == (2, 1)


def test_a_molecule_page_survives_a_run_with_nothing_valid(tmp_path):
    files.write(["C(C)(C)(C)(C)C"], tmp_path / "samples.smi.xz")
    run = molecule_run(tmp_path, valid=0.0, connected=1.0)
    result = Result(Dataset("qm9", "qm9", "molecule", [], [], ["CCO"]), [run], run)
    assert "Connected" in repr(result.table())
    assert (result.gallery().markup.count("<img"), result.properties().markup.count("<img")) == (3, 2)
