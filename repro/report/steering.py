"""What the page on steering shows."""

from collections.abc import Mapping, Sequence

from repro.data.formats import molecule_files
from repro.experiments import studies
from repro.report import tables
from repro.report.benchmarks import BENCHMARKS
from repro.report.markup import Html, block
from repro.report.rows import Cell, Row
from repro.report.style import Card, Kind, cards

_COLUMNS = {
    "distance": Cell("Distance", "to the example"),
    "copies": Cell("Copies", "%"),
    "valid": Cell("Valid", "%"),
}


def table() -> Html:
    """The recorded measurement of `like`."""
    rows = []
    for benchmark, found in (studies.recorded("steering") or {}).items():
        for row in found["rows"]:
            cells = {name: Cell(f"{100 * row[name]:.0f}") for name in ("copies", "valid")}
            cells["distance"] = Cell(f"{row['distance']:.3f}", f"± {row['error']:.3f}")
            how = f"strength {row['strength']}" if row["strength"] else "free samples"
            name = f"{BENCHMARKS[benchmark].title}, {how}"
            rows.append(Row(Kind.RECORDED, name, cells, Cell(f"{found['examples']} examples")))
    return block(tables.table(rows, _COLUMNS, Cell("Samples")))


def gallery(molecules: Mapping[str, Sequence[str]]) -> Html:
    return cards(Card(title, molecule_files.grid(list(some), columns=2)) for title, some in molecules.items())
