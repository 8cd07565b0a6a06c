"""Quality against sampling steps. `draw` needs only the shipped weights, so `score` can run on another machine."""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from repro import data, runs
from repro.data.graphset import GraphSet
from repro.experiments.probes import subject
from repro.experiments.scoring import Scorer
from repro.experiments.studies import Result
from repro.graphrcg import sampler
from repro.training import devices

STEPS = (8, 16, 32, 64, 128)
COUNTS = {"planar": 80, "qm9": 2_000}  # fewer than a recorded run has, which raises the FCD
_INDEX = "drawn.json"


def draw(
    folder: Path,
    preset: str,
    device: torch.device,
    seed: int = 0,
    counts: Mapping[str, int] = COUNTS,
    steps: Sequence[int] = STEPS,
) -> None:
    """Keep packed samples of the preset's recorded runs in `folder`. Only the sampler's number of steps changes."""
    drawn = {}
    for benchmark, count in counts.items():
        run = subject.recorded_run(benchmark, preset)
        model, rows = run.network(device), []
        for k in steps:
            with devices.seeded(seed, device):
                began = time.monotonic()
                graphs = sampler.sample(model, model.prior.draw_sizes(count), model.settings.but(steps=k))
            rows.append({"steps": k, "seconds": time.monotonic() - began})
            graphs.save(_path(folder, benchmark, k))
        about = {"model": subject.about(run, runs.WEIGHTS), "hardware": devices.describe(device), "seed": seed}
        drawn[benchmark] = about | {"rows": rows}
    (folder / _INDEX).write_text(json.dumps(drawn), encoding="utf-8")


def score(folder: Path) -> Result:
    """What `draw` noted for each benchmark, with the `scores` of each row by the tables' protocol."""
    drawn = json.loads((folder / _INDEX).read_text(encoding="utf-8"))
    for benchmark, found in drawn.items():
        scorer = Scorer(data.load(benchmark))
        for row in found["rows"]:
            row["scores"] = scorer.score(data.decode(GraphSet.open(_path(folder, benchmark, row["steps"]))))
    return drawn


def _path(folder: Path, benchmark: str, steps: int) -> Path:
    return folder / f"{benchmark}-{steps}.safetensors"
