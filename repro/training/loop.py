"""The training loop: stages in turn, within a budget, checkpointed so that a rerun resumes."""

import logging
import math
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from repro.errors import ReproError
from repro.progress import progress_bar
from repro.training import checkpoints, devices, interrupts, steps
from repro.training.budget import Budget
from repro.training.checkpoints import History
from repro.training.optimiser import Optimiser
from repro.training.stage import Objective, Stage
from repro.training.team import ALONE, Team

CHECKPOINT_SECONDS = 20.0
_CURVE_POINTS = 25
_VALIDATION_BATCHES = 12
_VALIDATION_SHARE = 0.02  # of a budget in minutes. On a GPU, a validation costs as much as fifty steps.
# Only the current stage can use a larger budget. Past a short trial, the stages before it would stay starved.
_RESTART_BELOW = 0.1

log = logging.getLogger("repro")


class Trainer:
    """In a `team`, every process resumes from its copy of the checkpoint, and the leader alone validates and saves."""

    def __init__(self, model: nn.Module, budget: Budget, checkpoint: Path | None = None, team: Team = ALONE) -> None:
        self.model, self.budget, self.checkpoint, self.team = model.requires_grad_(False), budget, checkpoint, team
        self.device = next(iter(model.state_dict().values())).device
        self.history = History()
        self.saved: dict[str, Tensor] = {}
        if checkpoint and checkpoint.exists():
            self._resume(checkpoint)
        if asdict(budget) not in self.history.budgets[-1:]:
            self.history.budgets.append(asdict(budget))

    def _resume(self, checkpoint: Path) -> None:
        saved, history = checkpoints.read(checkpoint)
        spent, used = f"{history.steps:,} steps and {history.seconds / 60:.1f} minutes", self._used(history)
        if asdict(self.budget) != history.budgets[-1]:
            if used >= 1:
                raise ReproError(f"This run has had {spent} already. Give a larger total budget.")
            if used < _RESTART_BELOW:
                log.info(f"Training from the start: {spent} were only a trial beside this budget.")
                return
        log.info(f"Resuming after {spent}.")
        self.history, self.saved = history, saved
        # Now, and not with the optimiser's state: a stage is set up from the networks that were trained before it.
        with checkpoints.blamed(checkpoint):
            self.model.load_state_dict({name: saved[f"model.{name}"] for name in self.model.state_dict()})

    def _used(self, history: History) -> float:
        return self.budget.used(history.steps, history.seconds)

    def fit(self, stages: Iterable[Stage], seed: int) -> History:
        """Train, and leave the averaged weights in the model."""
        seed = (seed + self.history.steps) % devices.MAX_SEED  # or a resumed GPU would draw the same noise again
        with devices.seeded(seed, self.device), progress_bar("training", 1.0) as show:
            for index, stage in enumerate(stages):
                if index > self.history.stage:
                    self.history.stage, self.history.stage_start = index, (self.history.steps, self.history.seconds)
                if index == self.history.stage:
                    stage.module.requires_grad_(True)
                    self._train(stage, show)
                    stage.module.requires_grad_(False)
        return self.history

    def _train(self, stage: Stage, show: Callable[..., None]) -> None:
        history, team, optimiser = self.history, self.team, Optimiser(stage)
        total = torch.zeros((), device=self.device)
        self._restore(optimiser)
        ready = self._prepare(optimiser, total) if self._progress(stage) < 1 else []
        saved_at, slowest, first = time.monotonic(), 0.0, history.steps

        def save(unless_within: float = math.inf) -> None:
            """Save, unless that can wait this many seconds. Looking ahead keeps slow steps from widening the gap."""
            nonlocal saved_at
            if time.monotonic() + unless_within - saved_at > CHECKPOINT_SECONDS:
                self._finite(total)
                self._save(optimiser)
                saved_at = time.monotonic()

        origin, count, progress = saved_at - history.seconds, 0, self._progress(stage)
        validating = 0.0
        with interrupts.deferred() as interrupted:
            while progress < 1 and not team.most(interrupted()):
                began = time.monotonic()
                optimiser.schedule(history.steps - history.stage_start[0], progress)
                ready[stage.objective.choose()]()
                history.steps, count = history.steps + 1, count + 1
                if history.steps % 8 == 0:  # reading the loss waits for the GPU, which keeps the clock true
                    loss = self._finite(total) / count
                    show(completed=self._used(history), description=f"{stage.name}, loss {loss:.3f}")
                now = time.monotonic()
                history.seconds, slowest = team.most(now - origin), max(now - began, 0.95 * slowest)
                before, progress = progress, min(1, self._progress(stage))

                if int(progress * _CURVE_POINTS) > int(before * _CURVE_POINTS):
                    point = self._note(stage, self._finite(total) / count)
                    total.zero_()
                    count = 0
                    affordable = self.budget.steps or progress == 1 or validating <= _VALIDATION_SHARE * history.seconds
                    if stage.validation and team.leads and affordable and not interrupted():
                        save(unless_within=slowest * _VALIDATION_BATCHES)
                        with optimiser.averaged():
                            point["validation"] = self._validate(stage.validation)
                        validating += time.monotonic() - now
                save(unless_within=slowest)
            if history.steps > first:
                save()
            if team.most(interrupted()):  # no process leaves before the leader has saved
                raise KeyboardInterrupt
        optimiser.use_average()

    def _prepare(self, optimiser: Optimiser, total: Tensor) -> list[steps.Step]:
        replayed, began = self.device.type == "cuda" and optimiser.stage.replayable, time.monotonic()
        # The learning rate is still 0, so trial steps move no weight.
        ready = steps.prepared(optimiser, total, self.team, replayed=replayed)
        total.zero_()
        # They do move each process's moments, and what it fitted for this stage may differ by rounding.
        self.team.copy(self._state(optimiser))
        if replayed:
            self.history.compile_seconds += time.monotonic() - began
        if (hardware := self.team.describe(self.device)) not in self.history.hardware:
            self.history.hardware.append(hardware)
        return ready

    def _note(self, stage: Stage, loss: float) -> dict[str, Any]:
        """Add a point to the curves."""
        history = self.history
        history.curves.append(
            {"stage": stage.name, "step": history.steps, "minutes": history.seconds / 60, "loss": loss}
        )
        if stage.share is None and not sys.stderr.isatty():  # where there is no progress bar
            log.info(f"{min(1, self._used(history)):.0%} done, step {history.steps:,}, loss {loss:.3f}")
        return history.curves[-1]

    def _progress(self, stage: Stage) -> float:
        history = self.history
        start, now = self.budget.used(*history.stage_start), self._used(history)
        room = min(stage.share or 1, 1 - start)
        taken = history.steps - history.stage_start[0]
        if not taken:  # however small the budget, no network is left untrained
            return 0
        return max(taken / stage.most_steps, (now - start) / room) if room > 0 else 1

    def _validate(self, objective: Objective) -> float:
        """The loss on held-out graphs, with the same batches and noise every time."""
        with devices.seeded(0, self.device):
            losses = [objective.losses[objective.choose()]() for _ in range(_VALIDATION_BATCHES)]
        return float(torch.stack(losses).mean())

    def _finite(self, loss: Tensor, what: str = "The loss") -> float:
        if not math.isfinite(value := float(loss)):
            raise ReproError(
                f"{what} is {value} at step {self.history.steps:,}. Any checkpoint from before that is intact. "
                "Train a new run with another seed, or a lower learning_rate (--set, or `settings` in Python)."
            )
        return value

    def _save(self, optimiser: Optimiser) -> None:
        # A finite loss can have a gradient that is not, which only the next step's loss would show.
        self._finite(torch.cat([tensor.flatten() for tensor in optimiser.average]).abs().max(), "A weight")
        if self.checkpoint and self.team.leads:
            checkpoints.write(self.checkpoint, self._state(optimiser) | {"random": torch.get_rng_state()}, self.history)

    def _state(self, optimiser: Optimiser) -> dict[str, Tensor]:
        return self.model.state_dict(prefix="model.") | optimiser.state()

    def _restore(self, optimiser: Optimiser) -> None:
        if self.saved:
            with checkpoints.blamed(self.checkpoint):
                for name, tensor in optimiser.state().items():
                    tensor.copy_(self.saved[name])
                torch.set_rng_state(self.saved["random"])
            self.saved = {}
