"""The notebooks as a reader runs them, through papermill's command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from repro.report.parameters import NAMES

FOLDER = Path(__file__).resolve().parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
WITH_PARAMETERS = [path for path in NOTEBOOKS if '"parameters"' in path.read_text(encoding="utf-8")]
TABLE_1 = FOLDER / "table1.ipynb"
BRIEF = ("-p", "minutes", "0.03")


def papermill(*arguments: object) -> subprocess.CompletedProcess[str]:
    # With a pipe for standard input, papermill would take a lone path for its output, and overwrite the notebook.
    return subprocess.run(
        [sys.executable, "-m", "papermill", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        env={name: value for name, value in os.environ.items() if name != "REPRO_PRESET"},
        check=False,
    )


def shown(notebook: str) -> str:
    """The text of an executed notebook's outputs, none of which may be a warning or name a folder."""
    outputs = [output for cell in json.loads(notebook)["cells"] for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    text = "\n".join("".join(output.get("text") or output["data"]["text/plain"]) for output in outputs)
    assert os.environ["REPRO_CACHE"] not in text
    return text


def test_one_data_set_is_shown_alone(tmp_path):
    done = papermill(TABLE_1, tmp_path / "out.ipynb", "-p", "dataset", "sbm", "-p", "seed", 1, *BRIEF)
    assert done.returncode == 0, done.stderr
    text = shown((tmp_path / "out.ipynb").read_text(encoding="utf-8"))
    assert "sbm-recipe (a stand-in for sbm): preset quick, seed 1" in text
    assert all(words in text for words in ("SBM", "Published", "Real data", "This build", "not comparable"))
    assert not any(other in text for other in ("Planar", "planar", "Ego", "Tree"))


def test_tree_runs_with_redirected_output():
    done = papermill(TABLE_1, "-p", "dataset", "tree", *BRIEF)
    assert done.returncode == 0, done.stderr
    text = shown(done.stdout)
    assert "Tree" in text and "V.U.N." in text and "SBM" not in text


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("datset", "sbm", "Unknown parameter 'datset'. Choose from: dataset, preset, minutes, seed."),
        ("dataset", "protein", "Unknown data set 'protein'. Choose from: planar, sbm, ego, tree."),
        ("preset", "fast", "Unknown preset 'fast'. Choose from: quick, cpu, gpu"),
    ],
)
def test_a_wrong_name_fails_and_lists_the_right_ones(name, value, message):
    done = papermill(TABLE_1, "-p", name, value)
    assert done.returncode != 0
    assert message in done.stderr


@pytest.mark.parametrize("path", WITH_PARAMETERS, ids=lambda path: path.stem)
def test_help_lists_every_parameter(path):
    listing = papermill("--help-notebook", path).stdout
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    (lines,) = (cell["source"] for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
    names = NAMES if path.stem.startswith("table") else [line.split()[0] for line in lines]
    assert all(f"\n  {name}: " in listing for name in names)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_have_no_outputs_and_the_standard_kernel(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    assert notebook["metadata"]["kernelspec"]["name"] == "python3"
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])
