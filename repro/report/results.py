"""What a table notebook shows of one benchmark: its recorded runs, and a run made now."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rdkit import rdBase

from repro import data
from repro.data.dataset import Dataset, Items
from repro.data.formats import molecule_files
from repro.evaluation import validity_test
from repro.experiments import records
from repro.progress import without_warnings
from repro.report import graphs, plots, rows, tables
from repro.report.benchmarks import BENCHMARKS
from repro.report.markup import Html, block, note
from repro.report.parameters import Parameters
from repro.report.style import Card, Kind, cards
from repro.runs import Run

_SHOWN = {"graph": 4, "molecule": 6}


@dataclass(frozen=True)
class Result:
    dataset: Dataset
    recorded: list[Run]
    build: Run

    def __str__(self) -> str:
        info, (time, hardware) = self.build.info, rows.cost(self.build)
        stand_in = f" (a stand-in for {self.dataset.benchmark})" * self.dataset.stand_in
        return (
            f"{info['data']}{stand_in}: preset {info['preset']}, seed {info['seed']}, "
            f"{info['steps']:,} steps in {time} on {hardware}, {info['sampling']['count']:,} samples"
        )

    def table(self) -> Html:
        benchmark = self.dataset.benchmark
        about = BENCHMARKS[benchmark]
        table = tables.score_table(rows.table_rows(benchmark, self.recorded, self.build), about.scores)
        return block(note(about.about), table, *map(note, self._caveats()), title=about.title)

    def gallery(self) -> Html:
        """Test items, evenly spaced since some splits are sorted by size, beside each run's first samples."""
        dataset, count = self.dataset, _SHOWN[self.dataset.kind]
        gap = max(1, len(dataset.test) // count)
        picture = self._draw(dataset.test[gap // 2 :: gap][:count], Kind.REAL.colour)
        title = f"Stand-in {dataset.name}, not the real data" if dataset.stand_in else Kind.REAL.label
        real = Card(title, picture, "Evenly spaced through the test split", Kind.REAL)
        return self._each_run(lambda run, colour: self._draw(records.samples_of(run)[:count], colour), real)

    def properties(self) -> Html:
        return self._each_run(plots.properties)

    def curves(self) -> Html:
        return self._each_run(plots.curves)

    def _each_run(self, plot: Callable[[Run, str], bytes], *first: Card) -> Html:
        shown = list(first)
        for run, kind in [*((run, Kind.RECORDED) for run in self.recorded), (self.build, Kind.BUILD)]:
            detail = f"{run.info['parameters']:,} parameters, {' on '.join(rows.cost(run))}"
            shown.append(Card(f"{kind.label}: {rows.run_name(run)}", plot(run, kind.colour), detail, kind))
        return block(cards(shown), title=BENCHMARKS[self.dataset.benchmark].title)

    def _draw(self, items: Items, colour: str) -> bytes:
        if self.dataset.kind == "molecule":
            return molecule_files.grid(items, columns=2)
        return graphs.grid(items, colour, validity_test("graph", self.dataset.benchmark))

    def _caveats(self) -> Iterator[str]:
        if self.recorded:
            yield "Each recorded run is one training seed: its spread comes from sampling alone."
        else:
            yield "This copy has no recorded run of this data set."
        if rows.is_smoke(self.build):
            yield (
                "This build is a smoke run: a tiny network, scored on a few samples against as few of the test split. "
                "It shows that the code runs, and is not comparable with the published or recorded rows."
            )
        if self.dataset.stand_in:
            yield rows.stand_in_note(self.dataset.name)


def build(parameters: Parameters) -> list[Result]:
    """Train, sample and score each data set, or fetch that run from the store, and print what was run."""
    results = []
    for name in parameters.datasets:
        with quiet():
            dataset = data.load(name, stand_in=True)
            run = records.build(dataset, parameters.preset, parameters.minutes, parameters.seed)
        results.append(Result(dataset, records.recorded(name), run))
        print(results[-1])
    return results


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back the warnings on small-sample FCD and lost stereo, which the pages give in prose, and RDKit's own."""
    with without_warnings(), rdBase.BlockLogs():
        yield
