"""The commands and Python snippets in the docs, run in order, in a folder for each page.

The files that they read are made up here, by their names. Budgets and counts are cut here, and not in the docs.
"""

import json
import re
import shlex
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent

import networkx as nx
import pytest

from repro import ReproError, cli, presets
from repro.data import files
from repro.data.cascades import files as cascade_files
from repro.data.cascades.simulation import simulate
from repro.data.formats.compression import format_of
from repro.data.sources import Unavailable
from repro.experiments.speed import bench
from repro.sampling.cascades import CascadeGenerator
from repro.sampling.graphs import GraphGenerator
from repro.training.loop import Budget

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^ *```(bash|sh|shell|python)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("book/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]
WRITTEN = re.compile(r"""(--out|--report|\bout=|\breport=|\b(write|to_)\w*\(|>) *["']?$""")  # just before a name
ARCHIVE = re.compile(r"\S+\.(?:zip|tar[.\w]*)\b")  # an original release, which only its authors hand out
MOLECULES = ["CCO", "CC(=O)N", "c1ccccc1O", "C1CC1N", "CC#N", "OCC=O"]
MOST_SAMPLES, MOST_STEPS = 3, 4
BENCH = cache(bench.run)


@pytest.fixture(autouse=True)
def brief(monkeypatch, tmp_path):
    job, stream, sample = presets.job, GraphGenerator.stream, CascadeGenerator.sample

    def brief_job(*given, **options):
        return replace(job(*given, **options), budget=Budget(steps=MOST_STEPS))

    def brief_stream(self, n, **options):
        steps = {} if options.get("valid_only") else {"steps": MOST_STEPS}  # or no sample would be valid
        return stream(self, min(n, MOST_SAMPLES), **options | steps)

    monkeypatch.setattr(presets, "job", brief_job)
    monkeypatch.setattr(GraphGenerator, "stream", brief_stream)
    monkeypatch.setattr(CascadeGenerator, "sample", lambda self, n=None, **kw: sample(self, n and MOST_SAMPLES, **kw))
    monkeypatch.setattr(bench, "run", lambda device, **options: BENCH(device, **options | {"quick": True}))
    monkeypatch.chdir(tmp_path)


def make_inputs(text, page):
    """Each file that the text names, unless that is to write it. A table holds what its name or its page suggests."""
    for match in re.finditer(r"""(?<=[\s"'])[\w./-]+(\.\w+|/)(?=[\s"']|$)""", text):
        path, before = Path(match[0]), text[: match.start()]
        extension, line = format_of(path), before.rpartition("\n")[2]
        known = extension in (*files.READABLE, ".parquet") or match[1] == "/"
        if not known or path.exists() or path.is_absolute() or WRITTEN.search(before) or "#" in line:
            continue
        table = extension in files.TABLES
        if re.search(r"users[ =]\W*$|read_users\(.$", line):
            frame = simulate("weibo").up_to(12).select(range(3)).to_frame().drop(columns=["parent", "delay_s"])
            frame.to_csv(path, index=False) if table else frame.to_parquet(path)
        elif extension == ".parquet" or (table and re.search("cascade|pddm|baselines", f"{line} {path} {page.stem}")):
            cascade_files.write(simulate("weibo").up_to(12).select(range(6)), path)
        elif extension in (".smi", ".sdf") or (table and not re.search("edge|graph", path.name)):
            files.write(["C1CC1"] if "keep" in line else MOLECULES, path)
        else:
            files.write([nx.cycle_graph(4)] if "keep" in line else [nx.wheel_graph(n) for n in range(5, 11)], path)


def is_excused(error, text):
    """Whether this is the clear message for data that do not come with the package."""
    if isinstance(error, Unavailable):
        return bool(re.search("https://|repro data import", str(error)))
    return any(name in str(error) for name in ARCHIVE.findall(text.replace('"', " ")))


def check_papermill(words):
    """Other tests run the notebooks. Here, the notebook must exist and have these parameters."""
    cells = json.loads((ROOT / next(word for word in words if word.endswith(".ipynb"))).read_text("utf-8"))["cells"]
    (source,) = ("".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
    assert {name for flag, name in pairwise(words) if flag == "-p"} <= set(re.findall(r"(?m)^\w+", source)), words


def run_command(line, page, lacking):
    """`lacking` holds the outputs of commands that had no data."""
    words = shlex.split(re.sub(r"^\s*(\w+=\S+ +)*| +[>|] .*", "", line), comments=True)
    if words[:1] == ["papermill"]:
        check_papermill(words)
    if words[:1] != ["repro"]:
        return
    outputs = [name for flag, name in pairwise(words) if flag in ("--out", "--report")]
    if lacking.isdisjoint(words) and words[1:3] != ["data", "import"]:
        make_inputs(line, page)
    try:
        assert not cli.app(words[1:], standalone_mode=False), line
    except ReproError as error:
        absent = lacking | set(words[3:] if words[1:3] == ["data", "import"] else ())
        if not is_excused(error, line) and not any(name in str(error) for name in absent.intersection(words)):
            raise
        lacking.update(outputs)
    else:
        assert all(Path(name).exists() for name in outputs), line


def run_page(page):
    names, lacking = {}, set()
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        code = dedent(code)
        if language != "python":
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line, page, lacking)
            continue
        make_inputs(code, page)
        try:
            exec(compile(code, page.name, "exec"), names)  # noqa: S102
        except ReproError as error:
            if not is_excused(error, code):
                raise


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_what_a_page_shows_runs(page):
    run_page(page)


@pytest.mark.parametrize(
    "line",
    [
        "repro sample planar --out new.g6 --count 3",
        "repro sample planer --out new.g6",
        "repro sample planar --out new.smi",
        "papermill notebooks/table1.ipynb out.ipynb -p datset sbm",
    ],
)
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises(Exception, match="--count|planer|new.smi|datset"):
        run_command(line, ROOT / "README.md", set())


def test_files_are_made_up_for_every_option_that_reads_one():
    Path("page.md").write_text(
        """```bash
repro sample qm9 --like examples.smi --out like.smi
repro sample qm9 --keep scaffold.smi --out keep.smi
repro sample weibo --users users.csv --out weibo.csv
repro train cascades.csv --out runs/cascades
repro sample runs/cascades --users users.csv --out new.parquet
repro train planar --out runs/planar
repro sample runs/planar --out new.g6
```"""
    )
    run_page(Path("page.md"))
    assert all(Path(name).exists() for name in ("like.smi", "keep.smi", "new.parquet"))
    assert not Path("new.g6").exists()
