"""Rows laid out as HTML: one benchmark in full, or all of them in brief."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from repro.experiments.contrasts import SHARES
from repro.experiments.published import Source
from repro.report.benchmarks import BENCHMARKS, LABELS
from repro.report.markup import Html, block, note, small, tag
from repro.report.rows import Cell, Row, published_rows, real_row, run_row
from repro.report.style import Kind
from repro.runs import Run

_PEERS = ("GraphRCG", "DiGress", "DeFoG")
_CELL = "padding:3px 4px;vertical-align:top;border:none"
_RULE = "border-top:1px solid rgba(128,128,128,0.35)"
_MISSING, _MODEL = Cell("–"), Cell("Model", "training")
_ROOM = 550  # pixels for the scores, beside the names, on a screen 1,280 wide


def score_table(rows: Sequence[Row], scores: Sequence[str]) -> Html:
    """Models down the side, and their scores and sample counts across."""
    return table(rows, {name: label(name) for name in (*scores, "samples")})


def table(rows: Sequence[Row], columns: Mapping[str, Cell], corner: Cell = _MODEL) -> Html:
    """Rows under a band for each kind, with these headings. One that is too wide for the page is cut into several."""
    sources = _sources(rows)
    widths = {
        name: _width(heading, [row.cells.get(name, _MISSING) for row in rows]) for name, heading in columns.items()
    }
    parts = (_part(rows, {name: columns[name] for name in names}, corner, sources) for names in _cut(widths))
    return tag("div", *parts, *_footnotes(sources))


def label(score: str) -> Cell:
    """A score's name, then its unit and the way in which it gets better."""
    units = {"samples": "scored", "seconds": "seconds\N{NO-BREAK SPACE}↓"}
    return Cell(LABELS[score], "%\N{NO-BREAK SPACE}↑" if score in SHARES else units.get(score, "↓"))


def _width(heading: Cell, cells: Sequence[Cell]) -> float:
    """About how many pixels a column needs. Only its heading can wrap."""
    word = max(map(len, heading.value.split()), default=0)
    return 8 + max(8.0 * word, *(max(7.5 * len(cell.value), 6.2 * len(cell.detail)) for cell in cells))


def _cut(widths: Mapping[str, float]) -> list[list[str]]:
    """The fewest runs of columns, of about equal length, that each fit."""
    for count in range(1, len(widths) + 1):
        parts = [part.tolist() for part in np.array_split(list(widths), count)]
        if all(sum(map(widths.__getitem__, part)) <= _ROOM for part in parts):
            break
    return parts


def _part(rows: Sequence[Row], columns: Mapping[str, Cell], corner: Cell, sources: list[Source]) -> Html:
    head = [
        tag(
            "tr",
            _heading(corner.value, corner.detail, align="left"),
            *(_heading(one.value, one.detail) for one in columns.values()),
        )
    ]
    body = []
    for kind, group in groupby(rows, lambda row: row.kind):
        edge = f"border-left:4px solid {kind.colour}"
        style = f"{_CELL};{edge};{kind.tint(0.25)};text-align:left"
        body.append(tag("tr", tag("th", kind.label, colspan=len(columns) + 1, style=style)))
        for row in group:
            style = f"{_CELL};{edge};{kind.tint(0.08)};text-align:left;font-weight:normal;min-width:9em"
            trained = small(", ".join(filter(None, row.training)))
            name = tag("th", row.name, _marks(row, sources), trained, scope="row", style=style)
            cells = (_cell(row.cells.get(score, _MISSING), kind) for score in columns)
            body.append(tag("tr", name, *cells, style=_RULE))
    return _table(head, body)


def overview(recorded: Mapping[str, Sequence[Run]]) -> Html:
    """Each benchmark's headline scores and their cost: its recorded runs beside real data and the published peers."""
    presets = sorted({run.info["preset"] for runs in recorded.values() for run in runs})
    columns = dict.fromkeys(presets, Kind.RECORDED) | {"Training split": Kind.REAL}
    columns |= dict.fromkeys(_PEERS, Kind.PUBLISHED)
    found = {}
    for benchmark, runs in recorded.items():
        others = [real_row(run) for run in runs[:1]] + published_rows(benchmark)
        found[benchmark] = {run.info["preset"]: run_row(run, Kind.RECORDED) for run in runs}
        found[benchmark] |= {row.name: row for row in others if row.name in columns}
    sources = _sources(row for rows in found.values() for row in rows.values())

    bands = []
    for kind, group in groupby(columns.values()):
        style = f"{_CELL};{kind.tint(0.25)};border-top:4px solid {kind.colour};text-align:center"
        bands.append(tag("th", kind.label, colspan=len(list(group)), style=style))
    names = (_heading(f"{name} preset" if name in presets else name) for name in columns)
    head = [tag("tr", _heading(""), *bands), tag("tr", _heading(""), *names)]
    body = [line for name, rows in found.items() for line in _brief(name, rows, columns, sources)]
    absent = [BENCHMARKS[name].title for name, runs in recorded.items() if not runs]
    missing = [note(f"This copy has no recorded run of {', '.join(absent)}.")] if absent else []
    return block(*missing, _table(head, body), *_footnotes(sources))


def _brief(benchmark: str, rows: Mapping[str, Row], columns: Mapping[str, Kind], sources: list[Source]) -> list[Html]:
    """A line of costs and sample counts, then a line for each headline score."""
    about = BENCHMARKS[benchmark]
    style = f"{_CELL};text-align:left"
    costs = [_cost(rows.get(name), kind, sources) for name, kind in columns.items()]
    title = tag("th", about.title, small("training, samples"), scope="row", style=f"{style};min-width:6em")
    lines = [tag("tr", title, *costs, style="border-top:2px solid rgba(128,128,128,0.6)")]
    for score in about.headline:
        cells = (_cell(_headline(rows.get(name), score), kind) for name, kind in columns.items())
        heading = tag("th", " ".join(label(score)), scope="row", style=f"{style};font-weight:normal")
        lines.append(tag("tr", heading, *cells, style=_RULE))
    return lines


def _headline(row: Row | None, score: str) -> Cell:
    if row and row.kind is Kind.REAL and score == "vun":  # training graphs cannot be novel
        return Cell(row.cells["valid"].value, "valid only")
    return row.cells.get(score, _MISSING) if row else _MISSING


def _cost(row: Row | None, kind: Kind, sources: list[Source]) -> Html:
    parts: list[Html | str] = []
    if row:
        parts = [tag("b", row.training.value), small(row.training.detail), _marks(row, sources)]
        if "samples" in row.cells:
            parts.append(small(f"{row.cells['samples'].value} samples"))
    return tag("td", *parts, style=f"{_CELL};{kind.tint(0.16)};text-align:right;min-width:6em")


def _heading(text: str, detail: str = "", align: str = "right") -> Html:
    return tag("th", text, small(detail), scope="col", style=f"{_CELL};text-align:{align};vertical-align:bottom")


def _cell(cell: Cell, kind: Kind) -> Html:
    style = f"{_CELL};{kind.tint(0.08)};text-align:right;white-space:nowrap"
    return tag("td", tag("b" if kind is Kind.RECORDED else "span", cell.value), small(cell.detail), style=style)


def _sources(rows: Iterable[Row]) -> list[Source]:
    return list(dict.fromkeys(source for row in rows for source in row.sources))


def _marks(row: Row, sources: list[Source]) -> Html:
    return tag("sup", *(f" [{k}]" for k, source in enumerate(sources, 1) if source in row.sources))


def _table(head: list[Html], body: list[Html]) -> Html:
    style = "border-collapse:collapse;table-layout:auto;width:100%;margin:0;font-size:13px;line-height:1.3"
    whole = tag("table", tag("thead", *head), tag("tbody", *body), style=style)
    return tag("div", whole, tabindex=0, style="overflow-x:auto;margin:0.5em 0")


def _footnotes(sources: list[Source]) -> list[Html]:
    return [
        note(f"[{k}] ", tag("a", source.title, href=source.url), f". {source.remark}")
        for k, source in enumerate(sources, 1)
    ]
