"""The commands that mirror the Python interface: `train`, `sample` and `evaluate`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import repro
from repro.cli.options import Changes, Device, Minutes, Overwrite, Preset, Seed, settings_of
from repro.errors import ReproError, require_known
from repro.storage import require_free
from repro.training import launch

log = logging.getLogger("repro")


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
    settings = settings_of(changes)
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
    settings = settings_of(changes)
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
