"""What an installed copy holds and needs."""

import ast
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDED = {canonicalize_name(one.name): one.specifier for one in map(Requirement, PROJECT["dependencies"])}


def test_the_wheel_holds_the_package_with_its_weights_and_nothing_else(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    about = f"repro-{PROJECT['version']}.dist-info/"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if not name.startswith(about)}
        assert "repro = repro.cli:main" in wheel.read(f"{about}entry_points.txt").decode()
        assert f"{about}licenses/LICENSE" in wheel.namelist()
    ours = (path for path in ROOT.glob("repro/**/*") if path.is_file() and "__pycache__" not in path.parts)
    assert held == {path.relative_to(ROOT).as_posix() for path in ours}
    assert "repro/recorded/planar-cpu/weights.safetensors" in held


def test_a_plain_install_has_all_that_the_package_imports_and_none_of_the_books_tools():
    nodes = [node for path in ROOT.glob("repro/**/*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    foreign = {module.split(".")[0] for module in modules} - sys.stdlib_module_names - {"repro"}
    owners = packages_distributions()
    assert {name for name in foreign if NEEDED.keys().isdisjoint(map(canonicalize_name, owners[name]))} == set()
    assert NEEDED.keys().isdisjoint({"jupyter-book", "papermill", "ipykernel"})


def test_the_pinned_and_the_conda_versions_agree_with_the_projects():
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", (ROOT / "constraints.txt").read_text(encoding="utf-8")))
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    assert [name for name, allowed in NEEDED.items() if pins[name] not in allowed] == []
    listed = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))["dependencies"]
    renamed = {"pytorch": "torch", "pytorch_geometric": "torch-geometric", "matplotlib-base": "matplotlib"}
    conda = {
        renamed.get(one.name, one.name): one.specifier for one in (Requirement(line) for line in listed if ">" in line)
    }
    assert conda.items() >= {name: NEEDED[name] for name in NEEDED.keys() - {"fcd-torch", "qm9pack"}}.items()


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert (citation["version"], citation["license"]) == (PROJECT["version"], PROJECT["license"])
