"""One page on any model's samples: their scores, distributions and pictures, beside those of real data."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from repro.data.formats.compression import writing
from repro.data.simple import edge_records, node_records
from repro.data.survey import categories
from repro.errors import ReproError
from repro.evaluation import Comparison
from repro.report.comparison import pictures
from repro.report.comparison.scores import Column, columns
from repro.report.markup import Html, block, note, small, tag
from repro.report.style import INK, Kind, cards
from repro.storage import require_free, require_writable

_SHARES = {
    "vun": ("V.U.N.", "valid, unique and novel at once"),
    "valid": ("Valid", "with no repair"),
    "connected": ("Connected", "in one piece"),
    "unique": ("Unique", "not a repeat"),
    "novel": ("Novel", "not in the training data"),
    "atom_stable": ("Stable atoms", "with their element's valence"),
    "mol_stable": ("Stable molecules", "whose atoms all are"),
}
_DISTANCES = {
    "degree": ("Degree", "MMD of degrees"),
    "clustering": ("Clustering", "MMD of clustering coefficients"),
    "orbit": ("Orbit", "MMD of small subgraphs' counts"),
    "spectral": ("Spectral", "MMD of the Laplacian's eigenvalues"),
    "wavelet": ("Wavelet", "MMD of graph wavelets"),
    "ratio": ("Ratio", "mean of the MMDs over those of all the training data"),
    "fcd": ("FCD", "Fréchet distance between ChemNet's activations"),
    "nspdk": ("NSPDK", "MMD of pairs of substructures"),
    "degree_paired": ("Paired degree", "between cascades on the same users"),
    "edit": ("Edit", "MMD of tree edit distances"),
    "mmd": ("MMD", "mean of degree and edit"),
    "depth": ("Depth", "Wasserstein distance of depths"),
    "breadth": ("Breadth", "the same, of the share in the fullest level"),
    "virality": ("Virality", "the same, of the mean distance between users"),
}
_CELL = "padding:3px 8px;vertical-align:top;border:none"
_MOST_LABELS = 12


def check_writable(path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Raise now what `Report.write` would raise later. Nothing is created."""
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ReproError(f"Cannot write a report to {path}: the extension must be .html.")
    require_writable(path)
    require_free(path, overwrite)


@dataclass(frozen=True)
class Report:
    """A notebook displays the parts, and `write` makes a page of them."""

    comparison: Comparison
    title: str

    def write(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """The page has no script and loads nothing, so it can be mailed and read offline."""
        parts = {"Scores": self.scores, "Distributions": self.distributions, "Pictures": self.gallery}
        body = tag(
            "body",
            tag("h1", self.title, style="font-size:1.5em;overflow-wrap:anywhere"),
            *(tag("section", tag("h2", name, style="font-size:1.2em"), part) for name, part in parts.items()),
            style=f"font-family:system-ui,sans-serif;color:{INK};max-width:960px;margin:auto;padding:0 12px",
        )
        meta = Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">')
        page = tag("html", tag("head", meta, tag("title", self.title)), body, lang="en")
        check_writable(path, overwrite)  # scoring may have taken minutes
        with writing(Path(path), "wt", encoding="utf-8", errors="replace") as file:
            file.write(f"<!DOCTYPE html>\n{page.markup}\n")

    @cached_property
    def scores(self) -> Html:
        found = columns(self.comparison)
        kinds = [pictures.REAL if one.real else pictures.GENERATED for one in found]
        head = [(("Real data" if one.real else "Generated"), one.title) for one in found]
        lines = [(("Counts", "scored, and scored against"), [_counts(*one.counts) for one in found])]
        for name, (label, meaning) in (_SHARES | _DISTANCES).items():
            if any(name in one.scores for one in found):
                arrow = "↑" if name in _SHARES else "↓"
                lines.append(((f"{label} {arrow}", meaning), [_figure(one.scores, name) for one in found]))
        return block(_table(head, kinds, lines), *map(note, self._caveats(found)))

    @cached_property
    def distributions(self) -> Html:
        return block(cards(pictures.distributions(self.comparison)), *self._labels())

    @cached_property
    def gallery(self) -> Html:
        comparison = self.comparison
        graphs = [*comparison.samples, *comparison.reference] if comparison.kind == "graph" else []
        skipped = any(not 0 < len(graph) <= pictures.MOST_NODES for graph in graphs)
        remarks = [note(f"Only graphs of 1 to {pictures.MOST_NODES} nodes are drawn.")] * skipped
        try:
            return block(cards(pictures.gallery(comparison), width=340), *remarks)
        except ImportError as error:  # RDKit draws with system libraries that a server may lack
            return block(note(f"Nothing can be drawn on this machine: {error}."))

    def _caveats(self, found: list[Column]) -> Iterator[str]:
        if not found[-1].real:
            yield "A reference of one is too small to show what real data scores. Give the training data too."
            return
        yield (
            "Real data is one random draw, scored like samples: it shows about what a perfect generator would get. "
            "Distances (↓) fall as the counts grow, so compare only columns with equal counts."
        )
        if self.comparison.train is None:
            yield "No training data was given, so novelty is unknown, and the reference was split to score real data."
        if "fcd" in found[0].scores:
            yield "FCD and NSPDK count the valid molecules alone. With a few hundred or fewer, FCD is much inflated."

    def _labels(self) -> Iterator[Html]:
        """For each categorical attribute of graphs, the shares of its commonest values."""
        if self.comparison.kind != "graph":
            return
        sides = self.comparison.samples, self.comparison.reference
        head, kinds = [("Samples", ""), ("Reference", "")], [pictures.GENERATED, pictures.REAL]
        owners = ("Nodes", node_records), ("Edges", edge_records)
        for (owner, records), names in zip(owners, categories([*sides[0], *sides[1]]), strict=True):
            for name in names:
                tallies = [
                    Counter(str(one.get(name, "")) for graph in side for one in records(graph)) for side in sides
                ]
                both = tallies[0] + tallies[1]
                commonest = [value for value, _ in both.most_common(_MOST_LABELS)]
                lines = [((value or "(none)", ""), [_share(tally, value) for tally in tallies]) for value in commonest]
                title = f"{owner} by {name}" + f": the commonest of {len(both):,}" * (len(both) > _MOST_LABELS)
                yield _table(head, kinds, lines, corner=title)


Text = tuple[str, str]  # a line, and a quiet second one


def _counts(scored: float, against: float) -> Text:
    return f"{scored:,.0f} vs {against:,.0f}", ""


def _share(tally: Counter[str], value: str) -> Text:
    return f"{tally[value] / max(tally.total(), 1):.1%}", ""


def _figure(scores: dict[str, float], name: str) -> Text:
    if name not in scores:
        return "–", ""
    detail = _counts(scores["fcd_samples"], scores["fcd_reference"])[0] if name == "fcd" else ""
    return f"{scores[name]:.1%}" if name in _SHARES else f"{scores[name]:.3g}", detail


def _table(head: list[Text], kinds: list[Kind], lines: list[tuple[Text, list[Text]]], corner: str = "") -> Html:
    def row(label: Text, texts: list[Text], top: bool = False) -> Html:
        style = (
            f"{_CELL};text-align:left;overflow-wrap:anywhere;min-width:7em;font-weight:{'bold' if top else 'normal'}"
        )
        cells = [tag("th", label[0], small(label[1]), scope="col" if top else "row", style=style)]
        for (text, detail), kind in zip(texts, kinds, strict=True):
            look = f"border-top:4px solid {kind.colour};{kind.tint(0.25)}" if top else kind.tint(0.08)
            cells.append(tag("th" if top else "td", text, small(detail), style=f"{_CELL};{look};text-align:right"))
        return tag("tr", *cells, style="border-bottom:1px solid rgba(128,128,128,0.35)")

    style = "border-collapse:collapse;table-layout:auto;width:100%;margin:0;font-size:14px;line-height:1.3"
    parts = tag("thead", row((corner, ""), head, top=True)), tag("tbody", *(row(*line) for line in lines))
    return tag("div", tag("table", *parts, style=style), tabindex=0, style="overflow-x:auto;margin:1em 0 0.5em")
