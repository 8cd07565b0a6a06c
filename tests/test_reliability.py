"""What goes wrong around a run: stops, full disks, damaged files, and other processes."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import safetensors.torch
import torch

import repro
from repro import ReproError, storage
from repro.data import files
from repro.runs import CHECKPOINT, INFO, WEIGHTS, Run
from repro.training import checkpoints
from repro.training.optimiser import Optimiser

GRAPHS = [nx.cycle_graph(4), nx.path_graph(5)]
FORMAT_1 = Path(__file__).parent / "fixtures/format1"


def train(folder, steps=4):
    return repro.train(GRAPHS, folder, preset="quick", steps=steps, settings={"code_size": 0, "layers": 1})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("run"))
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def test_a_run_of_the_first_release_opens_samples_and_resumes(tmp_path):
    """Version 0.1.0 made the fixture, by this call with 300 steps. Never make it again: it stands for users' runs."""
    folder, graphs = shutil.copytree(FORMAT_1 / "run", tmp_path / "run"), FORMAT_1 / "graphs.jsonl"
    small = dict(layers=2, pair_layers=2, node_width=8, pair_width=4, heads=1, triangles=2, code_size=2, batch_nodes=64)

    def learned(model):
        known, samples = files.read(graphs), model.sample(100, seed=0)
        return sum(any(nx.is_isomorphic(one, other, node_match=dict.__eq__) for other in known) for one in samples)

    before = repro.load(folder)
    assert learned(before) >= 15  # that release draws about 30
    assert repro.train(graphs, folder, preset="quick", steps=300, settings=small).info == before.info
    after = repro.train(graphs, folder, preset="quick", steps=305, settings=small)
    assert after.info["steps"] == 305 and after.info["curves"][:-1] == before.info["curves"]
    assert learned(after) >= 15


@pytest.mark.parametrize("trained", [False, True], ids=["new run", "longer run"])
@pytest.mark.parametrize("name", [CHECKPOINT, WEIGHTS, INFO])
def test_a_full_disk_is_reported_and_the_run_ends_the_same_once_there_is_room(run, monkeypatch, name, trained):
    """No later file is written either, so this is also a kill between any two files."""
    steps, write_bytes, fsync = 6 if trained else 4, Path.write_bytes, os.fsync
    train(expected := shutil.copytree(run, run.with_name("expected")), steps)
    if not trained:
        shutil.rmtree(run)
    written = []

    def record(path, content):
        written.append(path.name)
        return write_bytes(path, content)

    def full(descriptor):
        if written and list(run.glob(f".*.{name}")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(ReproError, match="No space left.*same command"):
        patch.setattr(Path, "write_bytes", record)
        patch.setattr(os, "fsync", full)
        train(run, steps)
    assert contents(run).keys() <= {INFO, WEIGHTS, CHECKPOINT}
    if trained and name != INFO:
        assert repro.load(run).info["steps"] == 4
    else:
        with pytest.raises(ReproError, match="`repro train` command again"):
            repro.load(run)
    assert train(run, steps).info["steps"] == steps
    assert contents(run)[WEIGHTS] == contents(expected)[WEIGHTS]


def test_a_full_disk_leaves_no_part_of_the_samples(run, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ReproError, match="new.g6: No space left"):
        repro.load(run).write(out / "new.g6", 2)
    assert not contents(out)


def test_a_model_replaces_a_file_only_on_request(run, tmp_path):
    (out := tmp_path / "mine.g6").write_text("mine")
    with pytest.raises(ReproError, match="overwrite=True"):
        repro.load(run).write(out, 2)
    assert out.read_text() == "mine"
    repro.load(run).write(out, 2, overwrite=True)
    assert len(files.read(out)) == 2


def test_running_out_of_memory_while_sampling_is_reported(run, monkeypatch):
    monkeypatch.setattr("repro.graphrcg.sampler.sample", lambda *_: torch.empty(2**58))
    with pytest.raises(ReproError, match="not enough memory"):
        repro.load(run).sample(1)


def test_what_a_killed_write_leaves_is_swept_once_nobody_can_be_writing_it(tmp_path):
    script = (
        "import os, sys, pathlib, repro.storage as s\nwith s.{}(pathlib.Path(sys.argv[1])) as p: p.touch(); os._exit(9)"
    )
    target = tmp_path / "new[1].g6"
    for writer in ("atomic", "new_folder"):
        subprocess.run([sys.executable, "-c", script.format(writer), target], check=False)
    left = set(tmp_path.iterdir())
    assert len(left) == 2
    (mine := tmp_path / f".20240101.{target.name}").touch()

    def write():
        with storage.atomic(target) as scratch:
            scratch.touch()
        return set(tmp_path.iterdir())

    assert write() == {*left, mine, target}
    for path in (*left, mine):
        os.utime(path, (0, 0))
    assert write() == {mine, target}


def test_training_sweeps_its_own_folder_at_once(run):
    (run / f".repro-0123abcd.{CHECKPOINT}").touch()
    train(run, 5)
    assert contents(run).keys() == {INFO, WEIGHTS, CHECKPOINT}


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "one bit": lambda content: content[:-9000] + bytes([content[-9000] ^ 1]) + content[-8999:],
    "other tensors": lambda _: safetensors.torch.save({"x": torch.zeros(1)}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_weights_are_named_and_rebuilt(run, damage):
    good = (run / WEIGHTS).read_bytes()
    (run / WEIGHTS).write_bytes(DAMAGE[damage](good))
    with pytest.raises(ReproError, match=f"{WEIGHTS} is damaged"):
        repro.load(run)
    train(run)
    assert (run / WEIGHTS).read_bytes() == good


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_named_and_the_weights_still_work(run, damage):
    (run / CHECKPOINT).write_bytes(DAMAGE[damage]((run / CHECKPOINT).read_bytes()))
    before = contents(run)
    with pytest.raises(ReproError, match=f"{CHECKPOINT} is damaged"):
        train(run, 6)
    assert contents(run) == before
    assert len(repro.load(run).sample(1)) == 1


@pytest.mark.parametrize("lost", ["model.prior.size_counts", "average.0"])
def test_a_checkpoint_that_lacks_a_tensor_is_named(run, lost):
    tensors, history = checkpoints.read(run / CHECKPOINT)
    del tensors[lost]
    checkpoints.write(run / CHECKPOINT, tensors, history)
    with pytest.raises(ReproError, match=f"{CHECKPOINT} is damaged.*{lost}"):
        train(run, 6)


def test_any_entry_of_run_json_is_either_not_needed_or_named_when_lost(run):
    info, spare = json.loads((run / INFO).read_text()), set()
    for name in info:
        for damaged in ({key: info[key] for key in info if key != name}, info | {name: None}):
            (run / INFO).write_text(json.dumps(damaged))
            try:
                assert repr(repro.load(run)) and train(run).sample(1, steps=1)
                spare.add(name)
            except ReproError as error:
                assert f"{INFO} is damaged" in str(error) or name == "format"
    assert spare.isdisjoint({"format", "settings", "vocabulary", "fingerprint", "steps"})


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "mod', b"[]", b"\xff\xfe", b'{"experiment": "mine"}'])
def test_a_folder_with_a_damaged_or_foreign_run_json_is_left_alone(tmp_path, content):
    (tmp_path / INFO).write_bytes(content)
    for call in (repro.load, train):
        with pytest.raises(ReproError, match=f"{INFO} is damaged, or is not repro's"):
            call(tmp_path)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(INFO, content)]


def test_weights_without_a_checkpoint_are_not_trained_over(run):
    (run / CHECKPOINT).unlink()
    before = contents(run)
    with pytest.raises(ReproError, match="no checkpoint"):
        train(run, 100)
    assert contents(run) == before


def gpu_is_full():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")


@pytest.mark.parametrize(
    "allocate", [lambda: torch.empty(2**58), lambda: np.empty(2**58), gpu_is_full], ids=["torch", "numpy", "cuda"]
)
def test_running_out_of_memory_is_reported_and_loses_nothing(run, monkeypatch, allocate):
    before = contents(run)
    monkeypatch.setattr(Optimiser, "step", lambda *_: allocate())
    with pytest.raises(ReproError, match="not enough memory"):
        train(run, 6)
    assert contents(run) == before


def test_a_bug_is_not_taken_for_a_lack_of_memory(run, monkeypatch):
    monkeypatch.setattr(Optimiser, "step", lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError):
        train(run, 6)


SHARING = """
import sys, networkx as nx, numpy as np
from repro import data, presets
from repro.data.array_cache import cached
from repro.experiments import store

job = presets.job("rings", "", data.encode([nx.cycle_graph(5)]), None, "quick", steps=6)
print(flush=True)
sys.stdin.read()
for k in range(100):
    assert (cached("shared", k, lambda: {"x": np.arange(k)})["x"] == np.arange(k)).all()
print(store.trained(job).info["minutes"])
"""


def test_two_processes_share_the_cache_and_the_store(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE", str(tmp_path))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        subprocess.Popen([sys.executable, "-c", SHARING], text=True, **pipes) as one,
        subprocess.Popen([sys.executable, "-c", SHARING], text=True, **pipes) as other,
    ):
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):  # so that both start at once
            process.stdin.close()
        said = [(process.stdout.read(), process.stderr.read()) for process in (one, other)]
    (folder,) = (tmp_path / "runs").iterdir()
    assert said == [(f"{Run.open(folder).info['minutes']}\n", "")] * 2  # one trained, and the other waited
    assert not list(tmp_path.rglob(".repro-*"))
