import json
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import networkx as nx
import pytest

import repro
from repro import cli, data
from repro.data import files


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `repro ...` in an empty folder, and return its exit code and standard output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest's process keeps its own handlers

    def run(line):
        monkeypatch.setattr(sys, "argv", ["repro", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_train_sample_and_evaluate_on_a_file(command):
    files.write([nx.random_labeled_tree(8, seed=k) for k in range(20)], "mine.g6")
    assert command("train mine.g6 --out run --preset quick --steps 5")[0] == 0
    assert command("sample run --out new.g6 -n 7 --steps 3 --seed 0") == (0, "Wrote 7 samples to new.g6.\n")
    assert [len(graph) for graph in nx.read_graph6("new.g6")] == [8] * 7
    _, printed = command("evaluate new.g6 --reference mine.g6 --train mine.g6 --json")
    assert json.loads(printed) == repro.evaluate("new.g6", reference="mine.g6", train="mine.g6")
    assert json.loads(printed).keys() >= {"degree", "clustering", "orbit", "spectral", "wavelet", "unique", "novel"}


def test_set_gives_settings_of_every_type_to_training_and_to_the_sampler(command):
    files.write([nx.cycle_graph(5), nx.path_graph(7)], "mine.g6")
    changes = "--set layers=1 --set learning_rate=1e-3 --set edge_trend=false --set features=none --set noise_shape=1,3"
    assert command(f"train mine.g6 --out run --preset quick --steps 4 {changes}")[0] == 0
    expected = dict(layers=1, learning_rate=0.001, edge_trend=False, features="none", noise_shape=[1, 3])
    assert (model := repro.load("run")).info["settings"].items() >= expected.items()
    assert (
        "differs in layers." in command(f"train mine.g6 --out run --preset quick --steps 4 {changes} --set layers=2")[0]
    )

    assert command("sample planar --out new.g6 -n 1 --seed 0 --set steps=3 --set eta=.9")[0] == 0
    model = repro.load("planar")
    made, default = (set(model.sample(1, seed=0, steps=3, **given)[0].edges) for given in ({"eta": 0.9}, {}))
    assert set(nx.read_graph6("new.g6").edges) == made != default


def test_a_shipped_model_works_without_data_and_counts_its_valid_samples(command):
    code, printed = command("sample planar --out new.g6 -n 2 --steps 30 --seed 0")
    valid = sum(nx.is_planar(graph) and nx.is_connected(graph) for graph in nx.read_graph6("new.g6"))
    assert (code, printed) == (0, f"Wrote 2 samples to new.g6; {valid} are valid.\n")


def test_a_peers_samples_get_the_reference_scores(command, shared, real_data):
    _, printed = command(f"evaluate {shared}/golden/peer_samples/digress_planar.g6 --dataset planar --json")
    golden = json.loads((shared / "golden/graph_metrics.json").read_text())["cases"]["planar_digress_vs_test"]
    for name, value in json.loads(printed).items():
        assert value == pytest.approx(
            ({"valid": 0.85, "unique": 1, "novel": 1} | golden | golden["mmd"])[name], abs=1e-5
        )


def test_data_list_and_fetch(command, real_data):
    assert [line.split()[::2] for line in command("data list")[1].splitlines()] == [[n, "present"] for n in data.NAMES]
    assert command("data fetch ego") == (0, "ego: 606 train, 151 val, 151 test\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train planar --out run", "planar.pkl"),  # the real set is never replaced by its stand-in
        ("record planar --out run", "planar.pkl"),
        ("train protein --out run", "planar, sbm"),
        ("train missing.g6 --out run", "missing.g6"),
        ("sample nothing --out new.g6", "Choose from"),
        ("sample planar --out new.smi", ".g6"),
        ("sample planar --out kept.g6", "--overwrite"),
        ("sample planar --out new.g6 --device tpu", "cpu, cuda"),
        ("train kept.g6 --out kept.smi", "not a run"),
        ("train kept.g6 --out kept.smi/run", "Not a directory"),
        ("train kept.g6 --out .", "not a run"),
        ("train kept.g6 --out run --set layers", "NAME=VALUE"),
        ("train kept.g6 --out run --set self=1", "Unknown setting 'self'"),
        ("train kept.g6 --out run --set layers=many", "layers must be a whole number"),
        ("sample planar --out new.g6 --set eta=2", "from 0 to 1"),
        ("sample planar --out new.g6 --set seed=1", "Unknown sampler setting 'seed'"),
        ("sample planar --out new.g6 --set steps=2 --steps 3", "once"),
        ("record planar --out .", "exists"),
        ("evaluate absent.g6 --reference kept.g6 --report kept.g6 --overwrite", "must be .html"),
        ("evaluate absent.g6 --reference kept.g6 --report kept.g6/out.html", "not a folder"),
        ("evaluate kept.g6", "either a data set"),
        ("evaluate kept.g6 --reference kept.smi", "against molecules"),
    ],
)
def test_a_mistake_gets_one_clear_line_and_changes_nothing(command, tmp_path, line, message):
    (tmp_path / "kept.g6").write_text("Ch\n")
    (tmp_path / "kept.smi").write_text("CCO\n")
    assert message in command(line)[0]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"kept.g6": "Ch\n", "kept.smi": "CCO\n"}


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "polite stop"])
def test_a_stopped_command_resumes(command, tmp_path, number):
    files.write([nx.cycle_graph(5)], "mine.g6")
    line = "train mine.g6 --out run --preset quick --steps 60"
    arguments = [sys.executable, "-c", "from repro.cli import main; main()", *line.split()]
    process = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
    while not (tmp_path / "run/checkpoint.safetensors").exists() and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(number)
    said = process.communicate()[1]
    if number == signal.SIGKILL:
        assert process.returncode == -number
    else:
        assert process.returncode == 130
        assert "run the same command again" in said and "Traceback" not in said
    assert "no weights yet" in command("sample run --out new.g6")[0]
    assert command(line)[0] == 0
    assert repro.load("run").info["steps"] == 60
    assert not list(tmp_path.glob("run/.repro-*"))


def test_the_version_is_the_projects(command):
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert command("--version") == (0, f"repro {project['version']}\n")


def test_a_report_leaves_the_printed_scores_alone_and_is_replaced_only_on_request(command, tmp_path):
    files.write([nx.path_graph(4), nx.cycle_graph(4)], "mine.g6")
    (tmp_path / "out.html").write_text("mine")
    line = "evaluate mine.g6 --reference mine.g6 --json"
    assert "--overwrite" in command(f"{line} --report out.html")[0]
    assert (tmp_path / "out.html").read_text() == "mine"
    assert command(f"{line} --report out.html --overwrite") == command(line)
    assert "mine.g6 against mine.g6" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_running_out_of_memory_while_sampling_is_one_line(command, monkeypatch, tmp_path):
    monkeypatch.setattr("repro.graphrcg.sampler.sample", lambda *_: bytearray(2**60))
    assert "not enough memory" in command("sample planar --out new.g6")[0]
    assert not list(tmp_path.iterdir())


def test_help_imports_no_heavy_library_and_training_needs_no_rdkit():
    script = """import sys, repro.cli
assert not {"torch", "numpy"} & set(sys.modules)
import repro.api
assert not {"rdkit", "IPython", "matplotlib"} & set(sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
