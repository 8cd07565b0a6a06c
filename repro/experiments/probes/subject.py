"""The recorded run that a probe examines."""

import hashlib

from repro import runs
from repro.errors import require_known
from repro.experiments.studies import Result
from repro.runs import Run


def recorded_run(benchmark: str, preset: str) -> Run:
    shipped, name = runs.shipped(), f"{benchmark}-{preset}"
    require_known("recorded run", name, [folder.name for folder in dict.fromkeys(shipped.values())])
    return Run.open(shipped[name])


def about(run: Run, file: str) -> Result:
    """The run's cost, and a hash of the file that was probed, which tells when the record is out of date."""
    digest = hashlib.sha256((run.folder / file).read_bytes()).hexdigest()[:12]
    cost = {name: run.info[name] for name in ("minutes", "steps", "hardware")}
    return {"run": run.folder.name, "file": file, "digest": digest, **cost}
