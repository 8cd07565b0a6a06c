"""The commands that repeat the book's measurements: `bench` and `record`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from repro.cli.options import Minutes, Preset, Seed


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
