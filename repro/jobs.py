"""A job is what to train, and `fit` trains it in a run's folder, or goes on with it."""

import json
import logging
import os
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from repro import out_of_memory
from repro.data.cascadeset import Cascades
from repro.data.graphset import GraphSet
from repro.data.limits import MAX_CLASSES, require_trainable
from repro.errors import ReproError, require_whole
from repro.graphrcg.objective import stages
from repro.networks import GRAPHRCG
from repro.runs import CHECKPOINT, FORMAT, INFO, SAMPLES, SCORED, WEIGHTS, Run
from repro.storage import sweep
from repro.training import devices
from repro.training.budget import Budget
from repro.training.loop import Trainer
from repro.training.settings import BaseSettings
from repro.training.team import ALONE, Team

_LOCK = ".lock"
_LESS_MEMORY = (
    "Close other programs, and the same command goes on from the last checkpoint. Or start a new run on smaller "
    "graphs, or with a smaller batch (--set, or `settings` in Python)."
)

log = logging.getLogger("repro")


@dataclass(frozen=True)
class Job:
    """Everything that decides what a run learns."""

    name: str  # of the data
    benchmark: str  # that the data are or stand in for, or ""
    train: GraphSet | Cascades
    val: GraphSet | Cascades | None
    model: str
    preset: str
    settings: BaseSettings
    budget: Budget
    seed: int
    changes: tuple[str, ...] = ()  # the settings that the user gave, in place of the preset's

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", require_whole("seed", self.seed, 0, devices.MAX_SEED))
        if isinstance(self.train, Cascades):
            return
        require_trainable("The largest graph", int(self.train.sizes.max()))
        if (classes := max(len(self.train.vocabulary.nodes), len(self.train.vocabulary.edges))) > MAX_CLASSES:
            raise ReproError(f"The data have {classes:,} different labels, and the limit is {MAX_CLASSES}.")

    def identity(self) -> dict[str, Any]:
        """What tells this job from another, as it is stored."""
        identity = {"model": self.model, "fingerprint": self.train.fingerprint, "seed": self.seed}
        return json.loads(json.dumps(identity | {"settings": asdict(self.settings)}))


def fit(job: Job, folder: Path, device: torch.device, *, wait: bool = False, team: Team = ALONE) -> Run:
    """Train `job` in `folder`, going on from where an earlier call stopped. A larger budget trains it further.

    If another process is training there, this refuses or, given `wait`, waits for it. In a `team`, the leader's folder
    is the run. Each other process gives an empty one for its own copy, so that machines need share no disk.
    """
    if team.size > 1 and isinstance(job.train, Cascades):
        raise ReproError("Models of cascades train in one process. Run this without torchrun.")
    team.require_same(data=job.train.fingerprint, budget=job.budget, seed=job.seed, device=device.type)
    try:
        _require_ours(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _LOCK, timeout=-1 if wait else 0), out_of_memory.explained(_LESS_MEMORY):
            if team.leads:
                run = _resume(job, folder) if (folder / INFO).exists() else _begin(job, folder)
            if team.size > 1:
                run = _copied(folder, team)
            if not _finished(run, job.budget):
                _train(run, job, device, team)
            return run
    except Timeout:
        raise ReproError(f"Another process is training in {folder}.") from None
    except OSError as error:
        raise ReproError(
            f"Cannot keep a run in {folder}: {error.strerror or error}. "
            "Once that is mended, the same command goes on from the last checkpoint."
        ) from None


def _require_ours(folder: Path) -> None:
    """Before even the lock is put there. The folder is listed once, since another process may be starting the run."""
    names = os.listdir(folder) if folder.is_dir() else []
    if INFO in names:
        Run.open(folder)
    elif folder.is_file() or any(not name.startswith(".") for name in names):
        raise ReproError(f"{folder} exists and is not a run. Choose a new or empty folder.")


def _begin(job: Job, folder: Path) -> Run:
    info = {"format": FORMAT, "data": job.name, "benchmark": job.benchmark, "preset": job.preset, **job.identity()}
    info |= {"graphs": len(job.train), "largest": int(job.train.sizes.max()), "changes": job.changes}
    if isinstance(job.train, Cascades):
        info["features"] = job.train.users.features
    else:
        info["vocabulary"] = asdict(job.train.vocabulary)
    run = Run(folder, json.loads(json.dumps(info | {"commit": _commit(), "torch": torch.__version__})))
    run.untrained()  # settings that cannot make a network must not leave a run behind
    run.save()
    return run


def _resume(job: Job, folder: Path) -> Run:
    run = Run.open(folder)
    info = run.info
    stored = dict(model=info["model"], data=info["fingerprint"], seed=info["seed"], preset=info["preset"])
    asked = dict(model=job.model, data=job.train.fingerprint, seed=job.seed, preset=job.preset)
    own, wanted = asdict(run.settings), asdict(job.settings)
    unlike = [name for name in wanted if name in own and wanted[name] != own[name]]
    # What a preset gives depends on the budget, the machine and the release. Only what the user chose must match.
    chosen = {*job.changes, *(info.get("changes") or ())}
    if changed := [name for name in asked if asked[name] != stored[name]] + [name for name in unlike if name in chosen]:
        raise ReproError(
            f"{folder} holds a run that differs in {', '.join(changed)}. To resume it, repeat its data "
            f"({info['data']}), preset ({info['preset']}), seed ({info['seed']}) and settings. "
            "Otherwise choose another folder."
        )
    trained = "steps" in info and (folder / WEIGHTS).exists()
    if trained and not (folder / CHECKPOINT).exists() and not _finished(run, job.budget):
        raise ReproError(f"{folder} has weights but no checkpoint, so it cannot go on. Choose a new folder.")
    if unlike:
        log.warning(f"{folder} keeps its own {', '.join(unlike)}. A new folder would get what the preset gives now.")
    return run


def _copied(folder: Path, team: Team) -> Run:
    """The leader's run, in each process's folder. Its settings, which may suit its own machine, hold for all."""
    for name in team.agree([name for name in (INFO, WEIGHTS, CHECKPOINT) if (folder / name).exists()]):
        content = team.share((folder / name).read_bytes() if team.leads else b"")
        if not team.leads:
            (folder / name).write_bytes(content)
    return Run.open(folder)


def _finished(run: Run, budget: Budget) -> bool:
    """Whether the run has used this budget, or had nothing more to learn with it."""
    spent = run.info.get("steps", 0), run.info.get("minutes", 0) * 60
    given = not spent[0] or asdict(budget) in run.info.get("budgets", [])[-1:]
    return run.has_weights() and (given or budget.used(*spent) >= 1 - 1e-9)


def _train(run: Run, job: Job, device: torch.device, team: Team) -> None:
    for name in (INFO, WEIGHTS, CHECKPOINT):
        sweep(run.folder / name, age=0)  # under the lock, no write is going on
    model = run.untrained().to(device)
    plan = stages if job.model == GRAPHRCG else type(model).stages
    trainer = Trainer(model, job.budget, run.folder / CHECKPOINT, team)
    history = trainer.fit(plan(model, job.train, job.val), job.seed)  # type: ignore[arg-type]
    if SCORED & run.info.keys():  # they describe the weights that are about to be replaced
        run.info = {name: value for name, value in run.info.items() if name not in SCORED}
        run.save()
        (run.folder / SAMPLES[run.kind]).unlink(missing_ok=True)
    # Half precision halves the file. The prior's counts and the encoder's scale need the full range.
    halved = {name: parameter.half() for name, parameter in model.named_parameters()}
    outcome = {
        "hardware": " and ".join(history.hardware) or team.describe(device),
        "parameters": sum(parameter.numel() for parameter in halved.values()),
        "budgets": history.budgets,
        "steps": history.steps,
        "minutes": history.seconds / 60,
        "compile_minutes": history.compile_seconds / 60,
        "curves": history.curves,
    }
    run.finish(model.state_dict() | halved, team.agree(outcome))


def _commit() -> str | None:
    """The commit of this code, if it runs from a checkout."""
    root = Path(__file__).parents[1]
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "-C", str(root), "rev-parse", "--short=12", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
