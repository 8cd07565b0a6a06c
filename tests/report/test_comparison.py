"""The report of `evaluate`, and the notebook that shows it."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import repro
from repro import ReproError
from repro.data import files
from repro.data.cascades import files as cascade_files
from repro.data.cascades.simulation import simulate
from repro.evaluation import Comparison, as_cascades
from repro.metrics import descriptors, graphs
from repro.report.comparison import pictures
from repro.report.comparison.page import Report
from repro.report.comparison.scores import columns

NOTEBOOK = Path(__file__).parents[2] / "notebooks/your_data.ipynb"
GRAPHS = [nx.gnp_random_graph(6 + k % 5, 0.4, seed=k) for k in range(30)]
MOLECULES = [start + end for start in ("C", "CC", "OC", "NC", "c1ccccc1") for end in ("C", "O", "N", "F")]
CASCADES = simulate("pheme").up_to(15).select(range(30))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_users_text_stays_text_and_the_page_loads_nothing(tmp_path):
    label, name = "<script>alert(1)</script> $x^$ 酶", "<i>a&amp;b.jsonl"
    graph = nx.karate_club_graph()  # with weights above 1
    nx.set_node_attributes(graph, label, "label")
    files.write([graph], tmp_path / name)
    reference = [nx.empty_graph(0), nx.empty_graph(1), nx.path_graph(501)]
    scores = repro.evaluate(tmp_path / name, reference=reference, report=tmp_path / "out.html")
    page = Page(tmp_path / "out.html")
    assert {label, f"{name} against the reference", f"{scores['degree']:.3g}", "Real data"} <= set(page.texts)
    assert page.tags.isdisjoint({"script", "i", "link"}) and str(tmp_path) not in "".join(page.texts)
    assert len(page.sources) == 8 and all(source.startswith("data:image/png") for source in page.sources)


def test_the_scores_are_the_protocols_and_each_graph_is_described_once(monkeypatch):
    sets, described, describe = (GRAPHS[:10], GRAPHS[10:20], GRAPHS[20:]), [], descriptors._describe
    expected, real = graphs.evaluate(*sets, "planar"), graphs.evaluate(sets[2], sets[1], sets[2], "planar")
    monkeypatch.setattr(descriptors, "_describe", lambda some, names: described.extend(some) or describe(some, names))
    comparison = Comparison(*sets, "planar")
    ours, theirs = columns(comparison)
    pictures.histograms(comparison)
    assert ours.scores == comparison.scores() == expected
    assert theirs.scores == pytest.approx({name: real[name] for name in real if name not in ("novel", "vun")})
    assert len(described) == len(GRAPHS)


@pytest.mark.parametrize(
    ("samples", "reference", "train", "counts"),
    [
        (5, 10, 20, [(5, 10), (5, 10)]),
        (25, 10, 20, [(25, 10), (20, 10), (20, 10)]),
        (3, 10, None, [(3, 10), (3, 7), (3, 7)]),
        (25, 11, None, [(25, 11), (5, 6), (5, 6)]),
        (2, 1, None, [(2, 1)]),
    ],
)
def test_real_data_always_has_a_column_of_samples_at_its_counts(samples, reference, train, counts):
    comparison = Comparison(GRAPHS[:samples], GRAPHS[-reference:], train and GRAPHS[:train])
    assert [column.counts for column in columns(comparison)] == counts
    assert ("too small" in repr(Report(comparison, "").scores)) == (len(counts) == 1)


def test_a_split_reference_is_never_scored_against_itself():
    star, ring = nx.star_graph(5), nx.cycle_graph(5)
    real = columns(Comparison([star], [star, ring]))[-1]
    assert real.scores["degree"] == pytest.approx(graphs.evaluate([star], [ring])["degree"])


def test_histograms_hold_the_shares_that_networkx_counts():
    found = {one.title: one for one in pictures.histograms(Comparison([nx.star_graph(3)], [nx.complete_graph(3)]))}
    assert found["Degree"].edges.tolist() == [0.5, 1.5, 2.5, 3.5]
    assert (found["Degree"].generated.tolist(), found["Degree"].real.tolist()) == ([0.75, 0, 0.25], [0, 1, 0])
    clustering = found["Clustering coefficient"]
    assert (clustering.generated[0], clustering.real[-1]) == pytest.approx((1, 1), abs=1e-5)
    for one in pictures.histograms(Comparison(CASCADES, simulate("weibo"))):
        assert (one.real.sum(), one.generated.sum()) == pytest.approx((1, 1)) and (np.diff(one.edges) > 0).all()


def test_molecules_of_which_none_is_valid_get_a_page_even_where_rdkit_cannot_draw(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.Chem.Draw", None)
    assert repro.evaluate(["C(C)(C)(C)(C)C"], reference=MOLECULES[:4], report=tmp_path / "out.html")["valid"] == 0
    assert all(words in "".join(Page(tmp_path / "out.html").texts) for words in ("0.0%", "Nothing can be drawn"))


def test_a_file_that_appears_during_the_work_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "distributions", lambda _: [][: (tmp_path / "out.html").write_text("mine")])
    with pytest.raises(ReproError, match="exists"):
        repro.evaluate(GRAPHS[:1], reference=GRAPHS[:1], report=tmp_path / "out.html")
    assert (tmp_path / "out.html").read_text() == "mine"


def run_notebook(**parameters):
    """Its cells in this process, with the parameters put in as papermill does."""
    names = {"In": ["# Parameters\n" + "".join(f"{name} = 0\n" for name in parameters)]}
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)  # noqa: S102
            names |= parameters if "parameters" in cell["metadata"].get("tags", ()) else {}
    return names


def test_the_notebook_does_the_whole_job_on_molecules_under_papermill(tmp_path):
    files.write(MOLECULES, tmp_path / "mine.smi")
    given = dict(data="mine.smi", out="new.sdf", report="out.html", run="run", n=8, preset="quick", minutes=0.01)
    options = [str(word) for pair in given.items() for word in ("-p", *pair)]
    command = [sys.executable, "-m", "papermill", NOTEBOOK, "out.ipynb", *options]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "mine.smi: 16 to train on, and 4 held out" in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
    assert len(files.read(tmp_path / "new.sdf")) == 8
    assert {"Valid ↑", "Training data", "Rings"} <= set(Page(tmp_path / "out.html").texts)
    assert repro.load(tmp_path / "run").info["graphs"] == 16


def test_the_notebook_takes_cascades_and_holds_its_reference_out(tmp_path):
    cascade_files.write(CASCADES, tmp_path / "mine.csv")
    out = tmp_path / "new.parquet"
    names = run_notebook(data=tmp_path / "mine.csv", out=out, n=4, preset="quick", minutes=0.005)
    train, reference = (names[part].users.cascade_ids.tolist() for part in ("train", "reference"))
    assert len(reference) == 6 and len({*train, *reference}) == len(train) + 6 == 30
    assert len(as_cascades(out)) == 4 and "Virality" in repr(names["page"].scores)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(dataset="mine.g6"), "Unknown parameter 'dataset'. Choose from: data, out"),
        (dict(data="absent.g6"), "absent.g6"),
        (dict(data="kept.g6"), "at least 5"),
        (dict(out="kept.g6"), "exists"),
        (dict(out="kept.g6", overwrite="false"), "True or False"),
        (dict(out="new.g6"), "would lose the labels"),
        (dict(report="out.pdf"), "must be .html"),
        (dict(n="many"), "number of samples"),
    ],
)
def test_the_notebook_refuses_a_mistake_before_it_trains(tmp_path, monkeypatch, given, message):
    monkeypatch.chdir(tmp_path)
    Path("kept.g6").write_text("Ch\n")
    with pytest.raises(ReproError, match=message):
        run_notebook(run="run", **given)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.g6", "Ch\n")]
