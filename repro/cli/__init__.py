"""The `repro` command. Results go to standard output; progress and messages go to standard error.

Each command imports what it needs when it runs, so that `--help` and refusals do not wait for PyTorch.
"""

import atexit
import gc
import logging
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from repro import out_of_memory
from repro.cli import datasets, experiments, models
from repro.errors import ReproError
from repro.training import launch

app = typer.Typer(
    help="Generate graphs and molecules with GraphRCG, and cascades with PDDM.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (models.train, models.sample, models.evaluate, experiments.bench, experiments.record):
    app.command()(command)
app.add_typer(datasets.app, name="data")
log = logging.getLogger("repro")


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


def main() -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.ERROR if launch.rank() else logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop saves and tidies up like Ctrl-C
    atexit.register(gc.freeze)  # or Python searches all of PyTorch's objects for garbage on its way out
    try:
        with out_of_memory.explained():
            app()
    except (ReproError, OSError) as error:
        sys.exit(f"Error: {error}")
