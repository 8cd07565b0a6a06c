"""The store in which notebooks share their runs, keyed by settings, data and code."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import torch

from repro import jobs
from repro.data.cascadeset import Cascades
from repro.runs import Run
from repro.storage import cache_folder
from repro.training import devices

_NO_EFFECT = ("report/**/*.py", "cli/*.py", "experiments/published*.py")  # on any run's results


def trained(job: jobs.Job) -> Run:
    """The job's run: trained now, unless it is there already or another process is at it."""
    device = devices.choose(cascades=isinstance(job.train, Cascades))
    name = f"{job.name}-{job.preset}-{key(job.identity(), asdict(job.budget), device.type)}"
    return jobs.fit(job, cache_folder() / "runs" / name, device, wait=True)


def key(*parts: Any) -> str:
    """A short hash of these JSON values and of the code."""
    return hashlib.sha256(json.dumps([*parts, _code_hash()]).encode()).hexdigest()[:12]


@cache
def _code_hash() -> str:
    package = Path(jobs.__file__).parent
    sources = sorted(set(package.rglob("*.py")).difference(*map(package.glob, _NO_EFFECT)))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + torch.__version__.encode()).hexdigest()
