"""Graphs scored a second: our four MMDs beside those of `polygraph-benchmark`, from networkx graphs to the figures.

That package needs ORCA, which is under the GPL, so it is the extra `bench` and nothing else here may use it.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import networkx as nx
import torch

from repro.data.dataset import Dataset
from repro.experiments.speed import clock
from repro.metrics.graphs import describe, mmds

PEER = "polygraph-benchmark"
MMDS = ("degree", "clustering", "orbit", "spectral")

Graphs = Sequence[nx.Graph]


def ours(samples: Graphs, reference: Graphs) -> dict[str, float]:
    return mmds(describe(samples, MMDS), describe(reference, MMDS))


def theirs(samples: Graphs, reference: Graphs) -> dict[str, float]:
    # Its numba ignores OMP_NUM_THREADS, and passes its own number of threads on to PyTorch.
    threads, numba = torch.get_num_threads(), import_module("numba")
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    found = import_module("polygraph.metrics").GaussianTVMMD2Benchmark(reference).compute(samples)
    torch.set_num_threads(threads)
    return {name: abs(float(found[name])) for name in MMDS}  # the kernel is indefinite, and the protocol drops the sign


def peer() -> str | None:
    """The other scorer's name and version, if it is installed."""
    try:
        return f"{PEER} {version(PEER)}"
    except PackageNotFoundError:
        return None


def compare(dataset: Dataset, seconds: float) -> dict[str, Any]:
    """The test split against as many training graphs. Each call describes both sets anew, on either side."""
    sets = dataset.train[: len(dataset.test)], dataset.test
    count = sum(map(len, sets))

    def timed(name: str, score: Callable[[Graphs, Graphs], dict[str, float]]) -> dict[str, Any]:
        figures: dict[str, float] = {}
        rate = count / clock.repeated(lambda: figures.update(score(*sets)), seconds)
        return {"name": name, "batch": count, "rate": rate, "figures": figures}

    other = peer()
    return {"unit": "graphs/s", "ours": timed("repro", ours), "baseline": timed(other, theirs) if other else None}
