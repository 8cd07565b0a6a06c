"""What each of two processes does for `test_team.py`. One start of torchrun serves many tests."""

import errno
import itertools
import logging
import signal
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from torch import nn

import repro
from repro.data.cascades.simulation import simulate
from repro.training import checkpoints, launch
from repro.training.loop import Budget, Trainer
from repro.training.stage import Objective, Stage
from repro.training.team import ALONE, together

STEPS = 12
TINY = dict(preset="quick", settings=dict(layers=1))
DRAWS = {
    "free.g6": ("run", dict(n=41, seed=1)),
    "one.g6": ("run", dict(n=1, seed=1)),
    "like.g6": ("run", dict(n=5, seed=2, like="mine.g6")),
    "keep.g6": ("run", dict(n=5, seed=3, keep="mine.g6")),
    "valid.smi": ("qm9", dict(n=12, seed=4, steps=4, valid_only=True)),
    "cascades.csv": ("weibo", dict(n=2, seed=5, nodes=6)),
}


def regression(draw, budget, team=ALONE, checkpoint=None):
    """Muon trains the matrices and Adam the biases. The small batches' gradients are clipped, and the others' not."""
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 4))
    model.register_buffer("fitted", torch.tensor(float(team.rank)))

    def loss(rows):
        x = draw(rows)
        return (model(x) - x).square().mean()

    objective = Objective([partial(loss, 3), partial(loss, 16)], [1.0, 1.0])
    stage = Stage("only", model, objective, 0.3, 0.1, matrices=[model[0].weight, model[2].weight])
    history = Trainer(model, budget, checkpoint, team).fit([stage], seed=0)
    return {"weights": model.state_dict(), "losses": [point["loss"] for point in history.curves]}


def in_team(budget, checkpoint=None, act=lambda step: None):
    batches, steps = [], itertools.count(1)

    def draw(rows):
        act(next(steps))
        batches.append(torch.randn(rows, 4) * (10 if rows == 3 else 0.3))
        return batches[-1]

    with together() as team:
        return regression(draw, budget, team, checkpoint) | {"batches": batches}


def with_unlike_clocks():
    now = [0.0]
    with patch.object(time, "monotonic", lambda: now[0]):
        return in_team(Budget(minutes=1), act=lambda step: now.__setitem__(0, step * (1, 5)[launch.rank()]))


def on_the_second(act):
    return lambda step: act() if step == 5 and launch.rank() == 1 else None


def with_a_full_disk():
    with patch.object(checkpoints, "write", side_effect=OSError(errno.ENOSPC, "No space left")):
        train("mine.g6", "full")


def train(data, folder):
    model = repro.train(data, folder, steps=STEPS, **TINY)
    return {"info": model.info, "weights": model.network.state_dict()}


def write(name, model, options):
    return repro.load(model).write(name, **options)


CASES = {
    "steps": lambda: in_team(Budget(steps=STEPS)),
    "minutes": with_unlike_clocks,
    "stopped": lambda: in_team(
        Budget(steps=STEPS), Path("checkpoint"), on_the_second(lambda: signal.raise_signal(signal.SIGTERM))
    ),
    "resumed": lambda: in_team(Budget(steps=STEPS), Path("checkpoint")),
    "bug": lambda: in_team(Budget(steps=STEPS), act=on_the_second(lambda: 1 / 0)),
    "refused folder": lambda: train("mine.g6", "."),
    "full disk": with_a_full_disk,
    "missing data": lambda: train(("mine.g6", "missing.g6")[launch.rank()], "never"),
    "other data": lambda: train(("mine.g6", "other.g6")[launch.rank()], "never"),
    "cascades": lambda: train(simulate("weibo").up_to(12).select(range(6)), "never"),
    "other model": lambda: write("never.g6", ("planar", "tree")[launch.rank()], dict(n=1)),
    "existing file": lambda: write("mine.g6", "planar", dict(n=1)),
    # As on two machines, the second process does not see the first one's folder.
    "run": lambda: train("mine.g6", ("run", "never")[launch.rank()]),
    "finished run": lambda: train("mine.g6", ("run", "never")[launch.rank()]),
    "one draws": lambda: launch.rank() or len(repro.load("run").sample(3)),
} | {name: partial(write, name, *draw) for name, draw in DRAWS.items()}
# Last, since the second process ends meanwhile.
CASES["one writes"] = lambda: launch.rank() or write("never.g6", "run", dict(n=1))

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.getLogger("repro").setLevel(logging.INFO)
    logging.basicConfig(filename=f"{launch.rank()}.log")
    results = {}
    for name, case in CASES.items():
        try:
            results[name] = case()
        except (repro.ReproError, ZeroDivisionError, KeyboardInterrupt) as error:
            results[name] = f"{type(error).__name__}: {error}"
    torch.save(results, f"{launch.rank()}.pt")
