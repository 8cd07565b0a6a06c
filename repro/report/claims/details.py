"""The evidence that has no page of its own: Table 1 among real graphs, and memorisation."""

import numpy as np

from repro.experiments.probes.floors import METRICS
from repro.experiments.published import printed
from repro.experiments.studies import Result
from repro.report.benchmarks import BENCHMARKS, LABELS
from repro.report.claims.printed import as_good, paper_scores
from repro.report.claims.probed import model_cost
from repro.report.markup import Html, block, note, text_table
from repro.report.style import INK, Card, Kind, canvas, cards, plot_style, png

_SETS = {"held out": Kind.REAL.colour, "near copies": INK, "samples": Kind.RECORDED.colour}


def cells(floors: Result) -> Html:
    """Where each of GraphRCG's printed scores falls among those of real graphs."""
    lines, counts = [], []
    for name, found in floors.items():
        paper, title = paper_scores(name), BENCHMARKS[name].title
        low, median, high = np.percentile(found["draws"], [2.5, 50, 97.5], axis=0)
        for k, share in enumerate(as_good(found, paper)):
            real = f"{median[k]:.5f} ({low[k]:.5f} to {high[k]:.5f})"
            lines.append((f"{title}, {LABELS[METRICS[k]].lower()}", f"{paper[k]:g}", real, f"{share:.0%}"))
        counts.append(f"{(paper < median).sum()} of {len(paper)} on {title}")
    head = "Cell", "Printed", "Real graphs: median (middle 95%)", "Real draws as good"
    return block(text_table(head, lines), note(f"Printed scores below the real graphs' median: {', '.join(counts)}."))


def training_row(floors: Result) -> Html:
    lines, k = [], METRICS.index("spectral")
    for name, found in floors.items():
        ours = (f"{found[part][k]:.4f} ({found[count]})" for part, count in (("whole", "train"), ("truncated", "test")))
        lines.append((BENCHMARKS[name].title, f"{printed(name, 'Whole training set')['spectral']:.4f}", *ours))
    return block(text_table(("Spectral MMD", "Printed", "Whole split (graphs)", "Truncated (graphs)"), lines))


def memorisation(probes: Result) -> Html:
    return block(cards(Card(BENCHMARKS[name].title, _distances(one), model_cost(one)) for name, one in probes.items()))


@plot_style()
def _distances(found: Result) -> bytes:
    figure = canvas(height=2.4)
    axes = figure.subplots()
    for name, colour in _SETS.items():
        distances = found["distances"][name]
        line = ":" if name == "near copies" else "-"
        axes.ecdf(distances, color=colour, linestyle=line, label=f"{len(distances)} {name}")
    axes.set(xlim=(-0.02, 1.02), xlabel="Distance to the nearest training graph", ylabel="Share that are this near")
    figure.legend(loc="outside upper center", ncols=3, handlelength=1.2, columnspacing=1, handletextpad=0.4)
    return png(figure)
