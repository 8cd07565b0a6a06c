"""Two real processes under torchrun, on loopback. Starting them is slow, so `team_member.py` runs most cases at once."""

import json
import os
import runpy
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pytest
import torch

import repro
from repro import ReproError, cli
from repro.data import files
from repro.runs import CHECKPOINT, INFO
from repro.training import checkpoints, devices, launch
from repro.training.loop import Budget
from repro.training.optimiser import Optimiser

MEMBER = Path(__file__).with_name("team_member.py")
member = SimpleNamespace(**runpy.run_path(str(MEMBER)))
GRAPHS = [nx.random_labeled_tree(n, seed=n) for n in range(5, 13)]
PATIENCE = 600  # seconds: only a hang takes this long


@contextmanager
def torchrun(folder, *words):
    place = "--nproc-per-node 2 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    with subprocess.Popen(
        [sys.executable, "-m", "torch.distributed.run", *place.split(), *words],
        cwd=folder,
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback, "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def finished(folder, *words):
    with torchrun(folder, *words) as process:
        printed, said = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, said
    return printed


@pytest.fixture
def one_thread():
    """As each of the two has, so that sums are taken in the same order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    files.write(GRAPHS, folder / "mine.g6")
    files.write(GRAPHS[1:], folder / "other.g6")
    # One process begins the run that the two go on with.
    repro.train(folder / "mine.g6", folder / "run", steps=4, device="cpu", **member.TINY)
    finished(folder, MEMBER)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    """For each case, what the two processes got."""
    first, second = (torch.load(folder / f"{rank}.pt", weights_only=True) for rank in range(2))
    return {name: (first[name], second[name]) for name in first}


def assert_equal(one, other):
    torch.testing.assert_close(one["weights"], other["weights"], atol=0, rtol=0)


def test_the_update_is_that_of_one_process_on_the_joined_batch(results, monkeypatch):
    first, second = results["steps"]
    pairs = list(zip(first["batches"], second["batches"], strict=True))
    assert all(one.shape == other.shape and not one.equal(other) for one, other in pairs)
    joined, norms, apply = map(torch.cat, pairs), [], Optimiser.apply

    def noted(self, grads):
        norms.append(torch.nn.utils.get_total_norm(grads))
        apply(self, grads)

    monkeypatch.setattr(Optimiser, "apply", noted)
    alone = member.regression(lambda _: next(joined), Budget(steps=member.STEPS))
    assert min(norms) < 0.5 and max(norms) > 2  # so some steps were clipped, and a sum would not pass for a mean
    torch.testing.assert_close(first["weights"], alone["weights"], atol=1e-6, rtol=0)
    assert first["losses"] == pytest.approx(alone["losses"], rel=1e-5)
    assert_equal(first, second)  # with the buffer, which began unequal


def test_processes_with_unlike_clocks_keep_one_schedule(results):
    assert [len(one["batches"]) for one in results["minutes"]] == [12, 12]  # of five seconds, by the faster clock
    assert_equal(*results["minutes"])


def test_a_signal_to_one_stops_both_and_the_run_resumes_to_the_same_weights(results):
    assert results["stopped"] == ("KeyboardInterrupt: ",) * 2
    for resumed in results["resumed"]:
        assert len(resumed["batches"]) == member.STEPS - 5
        assert_equal(resumed, results["steps"][0])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("refused folder", "exists and is not a run"),
        ("full disk", "Cannot keep a run in full: No space left"),
        ("missing data", "missing.g6"),
        ("other data", "Process 1 differs from process 0 in data"),
        ("cascades", "without torchrun"),
        ("other model", "Process 1 differs from process 0 in model"),
        ("existing file", "--overwrite"),
    ],
)
def test_an_error_in_either_process_gives_both_one_message(results, folder, case, message):
    first, second = results[case]
    assert first == second and first.startswith("ReproError") and message in first
    assert not list(folder.glob("never*"))


def test_a_bug_stays_what_it_is_and_the_other_process_hears_of_it(results):
    first, second = results["bug"]
    assert first.startswith("ReproError: Process 1 failed: ZeroDivisionError")
    assert second.startswith("ZeroDivisionError")


def test_two_processes_go_on_with_the_run_of_one_and_both_get_the_model(results, folder):
    stored = repro.load(folder / "run", device="cpu")
    for one in (*results["run"], *results["finished run"]):
        assert_equal(one, {"weights": stored.network.state_dict()})
        assert one["info"] == stored.info
    assert stored.info["steps"] == member.STEPS
    assert stored.info["hardware"].startswith(f"{devices.describe(torch.device('cpu'))} and 2 × 1 CPU core")
    assert "Resuming after 4 steps" in (folder / "0.log").read_text() and not (folder / "1.log").read_text()


@pytest.mark.parametrize("name", member.DRAWS)
def test_two_processes_write_the_samples_of_one(results, folder, monkeypatch, tmp_path, one_thread, name):
    monkeypatch.chdir(folder)
    model, options = member.DRAWS[name]
    counts = repro.load(model, device="cpu").write(tmp_path / name, **options)
    assert results[name] == (counts, counts) and counts[0] == options["n"]
    assert (folder / name).read_bytes() == (tmp_path / name).read_bytes()


def test_one_process_can_sample_by_itself(results):
    assert results["one draws"][0] == 3


def test_a_process_that_writes_by_itself_does_not_wait_for_one_that_has_ended(results, folder):
    assert "cannot reach the others" in results["one writes"][0] and not (folder / "never.g6").exists()


def test_the_commands_train_stop_resume_alone_and_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files.write(GRAPHS, "mine.g6")
    train = shlex.split("train mine.g6 --out run --preset quick --set layers=1 --set code_size=0 --device cpu --steps")
    with torchrun(tmp_path, "-m", "repro", *train, "1000") as process:
        assert any("% done" in line for line in process.stderr)
        process.terminate()
        said = process.communicate(timeout=PATIENCE)[1]
    assert said.count("Stopped. To resume, run the same command again.") == 1 and "Error: " not in said, said
    steps = checkpoints.read(Path("run", CHECKPOINT))[1].steps + 20
    cli.app([*train, str(steps)], standalone_mode=False)
    info = json.loads(Path("run", INFO).read_text())
    assert info["steps"] == steps and info["hardware"].startswith("2 × ")

    printed = finished(tmp_path, "-m", "repro", *shlex.split("sample run -n 7 --out new.g6 --set steps=3"))
    assert printed == "Wrote 7 samples to new.g6.\n" and len(files.read("new.g6")) == 7


@pytest.fixture
def launched(monkeypatch):
    for name, value in dict(TORCHELASTIC_RUN_ID="test", WORLD_SIZE="4", RANK="3", LOCAL_RANK="1").items():
        monkeypatch.setenv(name, value)


def test_other_commands_refuse_torchrun(launched):
    with pytest.raises(ReproError, match="`repro record` works in one process"):
        cli.app(["record", "planar", "--out", "run"], standalone_mode=False)


def test_a_clusters_variables_are_not_taken_for_torchrun(launched, monkeypatch):
    monkeypatch.delenv("TORCHELASTIC_RUN_ID")
    assert (launch.rank(), launch.size()) == (0, 1)


def test_the_local_rank_picks_the_gpu(launched, monkeypatch):
    chosen = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert devices.choose().type == "cuda" and chosen == [1]
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(ReproError, match="its own GPU"):
        devices.choose()
