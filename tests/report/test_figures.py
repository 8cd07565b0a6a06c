from xml.etree import ElementTree

import networkx as nx

from repro.experiments import records, studies
from repro.report import figures
from repro.report.markup import text_table
from repro.report.slider import slider
from repro.report.style import Card


def test_a_slider_has_a_stop_for_each_frame_and_opens_on_the_first():
    markup = slider([Card(f"<{k}>", b"") for k in range(4)], "Step").markup
    for void in ('margin:0">', 'aria-label="Step">'):  # XML wants these closed
        markup = markup.replace(f"100%;{void}", f"100%;{void[:-1]}/>").replace(f" {void}", f" {void[:-1]}/>")
    frames, (_, handle) = ElementTree.fromstring(markup)
    assert ["hidden" in frame.attrib for frame in frames] == [False, True, True, True]
    assert [frame.findtext(".//figcaption") for frame in frames] == ["<0>", "<1>", "<2>", "<3>"]
    assert (handle.get("min"), handle.get("max")) == ("0", "3")


def test_a_text_table_keeps_text_as_text():
    table = text_table(["<b>"], [["a & b", "<i>"]])
    assert "<b>" not in table.markup and repr(table).split() == ["<b>", "|", "a", "&", "b", "|", "<i>", "|"]


def test_the_gallery_is_the_first_samples_with_the_invalid_ones_marked():
    text = " ".join(repr(figures.first_samples("planar")).split())
    for k, graph in enumerate(records.samples_of(records.recorded("planar")[0])[:12], 1):
        invalid = not (nx.is_planar(graph) and nx.is_connected(graph))
        assert f"Sample {k}{', invalid' * invalid} 64 nodes, {graph.size()} edges" in text


def test_figure_4_shows_the_first_of_the_samples_that_it_measures():
    for found in studies.recorded("figure4").values():
        sizes = [nx.from_graph6_bytes(line.encode()).size() for line in found["graphs"]]
        assert sizes == [row[0] for row in found["edges"]]
