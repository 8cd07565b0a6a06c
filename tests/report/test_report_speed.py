import json

import pytest

from repro import runs
from repro.experiments.speed import bench
from repro.report import speed, speed_quality, speed_table

PARTS = (speed.recorded, speed.sizes, speed_quality.steps)
PLANAR = runs.Run.open(runs.RECORDED / "planar-cpu")


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Write a record into an otherwise empty package."""
    monkeypatch.setattr(runs, "RECORDED", tmp_path)

    def write(name, content, file="study.json"):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).write_text(json.dumps(content))

    return write


def benchmark(hardware):
    one = {"unit": "graphs/s", "ours": {"name": "cpu", "rate": 12_345}, "baseline": {"name": "paper", "rate": 500}}
    return bench.summary({"train_qm9": one}, hardware)


@pytest.mark.parametrize(("value", "text"), [(12_345, "12,300"), (24.69, "24.7"), (0.0081104, "0.00811"), (3, "3")])
def test_figures_have_three_digits_and_no_exponent(value, text):
    assert speed_table.figure(value) == text


def test_each_part_says_how_to_make_a_missing_record(store):
    assert all("repro record" in repr(part()) for part in PARTS)
    assert "Ego" not in repr(speed_quality.minutes()) and "<img" not in speed_quality.curves().markup


def test_a_gpu_record_is_shown_alone_or_beside_the_cpus(store):
    store("speed-gpu", benchmark("a GPU"))
    assert "Recorded, on a GPU" in (text := repr(speed.recorded())) and "24.7x" in text
    assert "repro record speed" in repr(speed.sizes())
    rows = [dict(nodes=n, train_seconds=n / 9, sample_seconds=n / 99, train_bytes=n**2) for n in (16, 32)]
    store("speed", benchmark("a CPU") | {"sizes": {"cpu": rows, "paper": rows[:1]}})
    assert (text := repr(speed.recorded())).index("on a CPU") < text.index("on a GPU")
    assert speed.sizes().markup.count("<img") == 3


def test_minutes_come_from_runs_full_trials_and_defog(store):
    shipped = PLANAR.info
    store("planar-gpu", shipped | {"minutes": 4, "compile_minutes": 1, "hardware": "a GPU"}, runs.INFO)
    trial = {"hardware": "a GPU", "minutes": 0.1, "scores": {"mean": {"vun": 0.25, "ratio": 9}}}
    store("table6-planar", {"trials": [trial | {"variant": name} for name in ("none", "full")]})
    found = [(point.source, point.minutes, point.scores["vun"]) for point in speed_quality.points("planar")]
    run = ("recorded run", 5, shipped["scores"]["mean"]["vun"])
    assert found == [run, ("short trial", 0.1, 0.25), ("DeFoG", 29 * 60, 0.995)]
    assert "Planar" in repr(speed_quality.minutes()) and speed_quality.curves().markup.count("<img") == 1


def test_steps_are_plotted_where_a_score_is_undefined(store):
    means = {8: {"valid": 0.0}, 16: {"valid": 0.9, "fcd": 1.5}}
    rows = [{"steps": k, "scores": {"samples": 1_000, "mean": mean, "spread": {}}} for k, mean in means.items()]
    store("steps", {"qm9": {"model": {"minutes": 5, "hardware": "a GPU"}, "rows": rows}})
    assert "1,000 samples a point" in repr(speed_quality.steps())
