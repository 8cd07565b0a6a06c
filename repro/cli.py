"""The `repro` command. Results go to standard output; progress and messages go to standard error."""

import ast
import json
import logging
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import repro
from repro import out_of_memory
from repro.errors import ReproError, require_known
from repro.storage import require_free
from repro.training import launch

app = typer.Typer(
    help="Generate graphs and molecules with GraphRCG, and cascades with PDDM.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
data_app = typer.Typer(help="List, download and import the benchmarks.", no_args_is_help=True)
app.add_typer(data_app, name="data")
log = logging.getLogger("repro")

Preset = Annotated[str | None, Option(help="quick, cpu, gpu or paper. By default, that of the device.")]
Minutes = Annotated[float | None, Option(help="The run's total training time. By default, the preset's.")]
Device = Annotated[str | None, Option(help="cpu or cuda. By default the GPU, if there is one, but not for cascades.")]
Seed = Annotated[int, Option(help="Seeds the weights, the batches and the noise.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting, as in eta=0.2. It can be repeated.")
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"repro {version('repro')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    if launch.size() > 1 and context.invoked_subcommand not in ("train", "sample"):
        raise ReproError(f"`repro {context.invoked_subcommand}` works in one process. Run it without torchrun.")


def _settings(changes: list[str] | None) -> dict[str, Any]:
    """What --set gives. A value is a number, numbers with commas between them, true or false, or else a name."""
    settings = {}
    for change in changes or ():
        name, _, text = map(str.strip, change.partition("="))
        if not name or not text:
            raise ReproError(f"--set takes NAME=VALUE, as in --set eta=0.2, not {change!r}.")
        try:
            settings[name] = ast.literal_eval(text.title() if text.lower() in ("true", "false") else text)
        except (ValueError, SyntaxError, TypeError):
            settings[name] = text
    return settings


@app.command()
def train(
    data: Annotated[str, Argument(help="A data set's name, or a file or folder of your own.")],
    out: Annotated[Path, Option(help="The run's folder. The same command resumes it.")],
    model: Annotated[str | None, Option(help="By default graphrcg, or pddm for cascades. Or a baseline.")] = None,
    preset: Preset = None,
    minutes: Minutes = None,
    steps: Annotated[int | None, Option(help="The run's total training steps, in place of --minutes.")] = None,
    seed: Seed = 0,
    device: Device = None,
    changes: Changes = None,
) -> None:
    """Train a generator."""
    settings = _settings(changes)
    try:
        info = repro.train(
            data,
            out,
            model=model,
            preset=preset,
            minutes=minutes,
            steps=steps,
            seed=seed,
            device=device,
            settings=settings,
        ).info
    except KeyboardInterrupt:
        log.info("Stopped. To resume, run the same command again.")
        raise
    log.info(f"{out} holds {info['steps']:,} steps of training, {info['minutes']:.1f} minutes on {info['hardware']}.")


@app.command()
def sample(
    model: Annotated[str, Argument(help="A run's folder, or a data set's name for its shipped model.")],
    out: Annotated[Path, Option(help="The extension names the format, such as .g6, .smi, .sdf, .png or .parquet.")],
    n: Annotated[int | None, Option("-n", help="How many samples to write: 10, or one a cascade of --users.")] = None,
    nodes: Annotated[int | None, Option(help="The size of every sample. By default, sizes are the data's.")] = None,
    like: Annotated[Path | None, Option(help="Make neighbours of the graphs or molecules in this file.")] = None,
    strength: Annotated[float | None, Option(help="How close --like stays, from 0 to 0.99. By default 0.6.")] = None,
    keep: Annotated[Path | None, Option(help="Complete the subgraphs or scaffolds in this file.")] = None,
    users: Annotated[Path | None, Option(help="Make cascades on these users. By default, on synthetic ones.")] = None,
    steps: Annotated[int | None, Option(help="Denoising steps: fewer are faster and worse.")] = None,
    seed: Annotated[int | None, Option(help="Repeats a draw. By default, each draw is new.")] = None,
    valid_only: Annotated[bool, Option("--valid-only", help="Draw until N samples are valid.")] = False,
    overwrite: Overwrite = False,
    device: Device = None,
    changes: Changes = None,
) -> None:
    """Draw samples and write them, invalid ones included."""
    if launch.size() == 1:  # a team must first meet, so that all hear of a refusal
        require_free(out, overwrite)  # before PyTorch takes its seconds to load
    settings = _settings(changes)
    if steps is not None and "steps" in settings:
        raise ReproError("Give the steps once: with --steps or with --set.")
    from repro.graphrcg.settings import SAMPLER_SETTINGS
    from repro.training.team import together

    for name in settings:
        require_known("sampler setting", name, SAMPLER_SETTINGS)
    asked = dict(nodes=nodes, like=like, strength=strength, keep=keep, users=users, steps=steps)
    options = settings | {name: value for name, value in asked.items() if value is not None}
    n = 10 if n is None and users is None else n
    with together():  # one machine may lack the model
        generator = repro.load(model, device=device)
    count, valid = generator.write(out, n, overwrite=overwrite, seed=seed, valid_only=valid_only, **options)
    if launch.rank() == 0:
        print(f"Wrote {count:,} samples to {out}" + ("." if valid is None else f"; {valid:,} are valid."))


@app.command()
def evaluate(
    samples: Annotated[Path, Argument(help="Graphs, molecules or cascades, from any model.")],
    dataset: Annotated[str | None, Option(help="Score against this benchmark's test split.")] = None,
    reference: Annotated[Path | None, Option(help="Score against this file.")] = None,
    train: Annotated[Path | None, Option(help="With --reference: the training data, for novelty and ratio.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one flat JSON object.")] = False,
    report: Annotated[Path | None, Option(help="Also write an .html page that sets them beside real data.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score samples against a benchmark or your own data."""
    scores = repro.evaluate(samples, dataset, reference=reference, train=train, report=report, overwrite=overwrite)
    print(json.dumps(scores) if as_json else "\n".join(f"{name:<14}{value:.5g}" for name, value in scores.items()))


@app.command()
def bench(
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    quick: Annotated[bool, Option("--quick", help="Take seconds: only a few steps, on Planar.")] = False,
    device: Annotated[str | None, Option(help="cpu or cuda. By default the GPU, if there is one.")] = None,
) -> None:
    """Time training and sampling beside the paper preset, and scoring beside polygraph-benchmark."""
    from repro.experiments.speed.bench import run
    from repro.report import speed_table
    from repro.training import devices

    result = run(devices.choose(device), quick=quick)
    print(json.dumps(result) if as_json else speed_table.text(result))


@app.command()
def record(
    name: Annotated[str, Argument(help="A benchmark's name, or that of an experiment that a table shows.")],
    out: Annotated[Path, Option(help="A new folder for the weights, samples and scores.")],
    preset: Preset = None,
    minutes: Minutes = None,
    seed: Seed = 0,
) -> None:
    """Train, sample and score a benchmark or an experiment in full, as the book's recorded rows were."""
    from repro.experiments import catalogue

    print(json.dumps(catalogue.record(name, out, preset, minutes, seed)))


@data_app.command("list")
def list_data() -> None:
    """Show the benchmarks, and which are on this machine."""
    from repro import data

    for name in data.NAMES:
        print(f"{name:<10}{data.kind(name) + 's':<11}{data.status(name)}")


@data_app.command()
def fetch(name: Annotated[str, Argument(help="A benchmark's name.")]) -> None:
    """Download a benchmark into the cache, and check it."""
    from repro import data

    dataset = data.load(name)
    print(f"{dataset.name}: {len(dataset.train):,} train, {len(dataset.val):,} val, {len(dataset.test):,} test")


@data_app.command("import")
def import_data(
    name: Annotated[str, Argument(help="weibo, pheme, twitter15 or twitter16.")],
    path: Annotated[Path, Argument(help="The original release, as an archive or a folder.")],
    complete: Annotated[bool, Option("--complete", help="Also keep Weibo's events that the tables leave out.")] = False,
) -> None:
    """Read a cascade benchmark into the cache, without its names, ids and texts."""
    from repro.data.cascades.importing import import_release

    print(f"Wrote {import_release(name, path, complete=complete)}.")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.ERROR if launch.rank() else logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop saves and tidies up like Ctrl-C
    try:
        with out_of_memory.explained():
            app()
    except (ReproError, OSError) as error:
        sys.exit(f"Error: {error}")
