import itertools
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn

from repro.errors import ReproError
from repro.training import checkpoints, interrupts, loop
from repro.training.loop import Budget, Trainer
from repro.training.optimiser import Optimiser, orthogonalise
from repro.training.stage import Objective, Stage


def regression(budget, checkpoint=None, hook=lambda loss: loss):
    """Two linear maps, learned in turn from noisy batches."""
    torch.manual_seed(0)
    model = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))

    def objective(layer, scale):
        def loss():
            x = torch.randn(32, 4)
            return hook((layer(x) - scale * x).square().mean())

        return Objective([loss], [1.0])

    first, second = objective(model[0], 0.5), objective(model[1], -1)
    stages = [
        Stage("first", model[0], first, 0.3, share=0.5, most_steps=100),
        Stage("second", model[1], second, 0.05, matrices=[model[1].weight], validation=second),
    ]
    return model, Trainer(model, budget, checkpoint).fit(stages, seed=0)


def test_both_optimisers_solve_a_regression_within_the_steps_given():
    model, history = regression(Budget(steps=300))
    torch.testing.assert_close(model[0].weight, 0.5 * torch.eye(4), atol=0.03, rtol=0)
    torch.testing.assert_close(model[1].weight, -torch.eye(4), atol=0.03, rtol=0)
    assert {point["stage"]: point["step"] for point in history.curves} == {"first": 100, "second": 300}
    assert history.curves[-1]["validation"] < 0.01


def test_a_budget_in_minutes_ends_on_time(monkeypatch):
    now = [0.0]

    def a_second_passes(loss):
        now[0] += torch.is_grad_enabled()
        return loss

    monkeypatch.setattr(loop.time, "monotonic", lambda: now[0])
    _, history = regression(Budget(minutes=1), hook=a_second_passes)
    assert (history.steps, history.seconds, history.stage_start[0]) == (60, 60, 30)


@pytest.mark.parametrize("stop", [0, 7, 20, 21, 33])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch, stop):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    steps = itertools.count()

    def interrupt(loss):
        if torch.is_grad_enabled() and next(steps) == stop:
            raise KeyboardInterrupt
        return loss

    with pytest.raises(KeyboardInterrupt):
        regression(Budget(steps=40), tmp_path / "checkpoint", interrupt)
    resumed, _ = regression(Budget(steps=40), tmp_path / "checkpoint", interrupt)
    assert next(steps) == 41  # only the interrupted step was done twice
    torch.testing.assert_close(resumed.state_dict(), regression(Budget(steps=40))[0].state_dict(), atol=0, rtol=0)


@pytest.fixture
def ctrl_c():
    """Press it. A process that a script started in the background ignores it at first."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def at_step(stop, act):
    """A hook that passes one step's loss through `act`."""
    steps = itertools.count(1)
    return lambda loss: act(loss) if torch.is_grad_enabled() and next(steps) == stop else loss


@pytest.mark.parametrize("stop", [1, 20, 33, 40])
def test_ctrl_c_saves_the_step_that_it_falls_in(tmp_path, ctrl_c, stop):
    with pytest.raises(KeyboardInterrupt):
        regression(Budget(steps=40), tmp_path / "checkpoint", at_step(stop, lambda loss: ctrl_c() or loss))
    assert checkpoints.read(tmp_path / "checkpoint")[1].steps == stop
    resumed, _ = regression(Budget(steps=40), tmp_path / "checkpoint")
    torch.testing.assert_close(resumed.state_dict(), regression(Budget(steps=40))[0].state_dict(), atol=0, rtol=0)


def test_chunks_that_sigterm_ends_add_up_to_one_run_with_one_schedule(tmp_path, monkeypatch, request):
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as the command line does
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    now, rates, schedule = [0.0], [], Optimiser.schedule
    monkeypatch.setattr(loop.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(Optimiser, "schedule", lambda self, *at: schedule(self, *at) or rates.append(float(self.rate)))

    def chunk(limit, checkpoint):
        now[0] += 1_000  # in the queue
        deadline = now[0] + limit

        def a_second_passes(loss):
            now[0] += torch.is_grad_enabled()
            if now[0] == deadline:
                signal.raise_signal(signal.SIGTERM)
            return loss

        return regression(Budget(minutes=1), checkpoint, a_second_passes)

    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            chunk(17, tmp_path / "checkpoint")
    (chunked, history), (whole, expected) = chunk(17, tmp_path / "checkpoint"), chunk(100, None)
    assert rates[:60] == rates[60:] and (history.seconds, history.budgets) == (60, expected.budgets)
    torch.testing.assert_close(chunked.state_dict(), whole.state_dict(), atol=0, rtol=0)


def test_a_second_ctrl_c_does_not_wait_but_an_echo_of_the_first_does(monkeypatch, ctrl_c):
    now, survived = [0.0], []
    monkeypatch.setattr(loop.time, "monotonic", lambda: now[0])
    with pytest.raises(KeyboardInterrupt), interrupts.deferred():
        for now[0] in (0, 0.01, 2):
            ctrl_c()
            survived.append(now[0])
    assert survived == [0, 0.01]


def test_training_works_off_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(regression, Budget(steps=4)).result()[1].steps == 4


@pytest.mark.parametrize("durations", [[0.5], [7], [19], [29], [18, 1, 1, 18]], ids=str)
def test_a_kill_at_any_moment_loses_at_most_30_seconds_of_steps(tmp_path, monkeypatch, durations):
    now, unsaved, lengths = [0.0], [0.0], itertools.cycle(durations)
    at_risk = []

    def time_passes(loss):
        """Validation is no training, but it delays saving."""
        seconds = next(lengths) if torch.is_grad_enabled() else max(durations) / 3
        now[0] += seconds
        unsaved[0] += seconds if torch.is_grad_enabled() or unsaved[0] else 0
        at_risk.append(unsaved[0])
        return loss

    monkeypatch.setattr(loop.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(checkpoints, "write", lambda *_: unsaved.__setitem__(0, 0))
    regression(Budget(steps=120), tmp_path / "checkpoint", time_passes)
    assert 10 < max(at_risk) <= 30


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda loss: loss * torch.nan, "loss is nan"), (lambda loss: (loss * 0).sqrt(), "weight is nan")],
    ids=["loss", "gradient alone"],
)
def test_the_last_good_checkpoint_survives_a_nan(tmp_path, monkeypatch, spoil, message):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(ReproError, match=f"{message} at step 30"):
        regression(Budget(steps=40), tmp_path / "checkpoint", at_step(30, spoil))
    tensors, history = checkpoints.read(tmp_path / "checkpoint")
    assert history.steps == 29
    assert all(tensor.isfinite().all() for tensor in tensors.values())


def test_a_nan_loss_is_reported_and_never_saved(tmp_path):
    with pytest.raises(ReproError, match="loss is nan"):
        regression(Budget(steps=40), tmp_path / "checkpoint", lambda loss: loss * torch.nan)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("given", [{}, {"minutes": 1, "steps": 1}, {"minutes": 0}, {"steps": -1}, {"minutes": "1"}])
def test_a_bad_budget_is_refused(given):
    with pytest.raises(ReproError, match="budget"):
        Budget(**given)


@pytest.mark.parametrize("shape", [(3, 8, 20), (3, 20, 8)])
def test_orthogonalising_approximates_the_polar_factor(shape):
    torch.manual_seed(0)
    G = torch.randn(shape)
    U, _, Vh = torch.linalg.svd(G, full_matrices=False)
    gain = max(1, shape[1] / shape[2]) ** 0.5
    assert torch.linalg.matrix_norm(orthogonalise(G) / gain - U @ Vh, ord=2).max() < 0.35
