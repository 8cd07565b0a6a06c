"""Time and memory against graph size: one step of training and one of sampling, on one graph, on the CPU."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import networkx as nx
import psutil
import torch
from torch.autograd.profiler import profile

from repro import data
from repro.data.graphset import GraphSet
from repro.data.limits import MAX_NODES
from repro.experiments.speed import clock, sampling, training
from repro.experiments.studies import Result
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.settings import Settings
from repro.training import devices

SIZES = (16, 32, 64, 125, 250, 500, MAX_NODES)
_MOST_BYTES = 6e9


def measure(sizes: Sequence[int] = SIZES, seconds: float = 1.0, seed: int = 0) -> dict[str, list[Result]]:
    """Rows for `paper`, and for the network that `cpu` gives Ego. Neither cost depends on the weights."""
    largest = _graph(MAX_NODES, seed)
    with devices.seeded(seed, clock.CPU):
        return {
            preset: list(_rows(training.settings_of(preset, "ego", largest), sizes, seconds, seed))
            for preset in ("cpu", "paper")
        }


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that the tensors made by `work` hold at once. Unlike the process's peak, it starts from 0."""
    with profile(profile_memory=True) as recording:
        work()
    changes = [event for event in recording.kineto_results.events() if event.name() == "[memory]"]
    return max(accumulate(event.nbytes() for event in sorted(changes, key=lambda event: event.start_ns())))


def _rows(settings: Settings, sizes: Sequence[int], seconds: float, seed: int) -> Iterator[Result]:
    """Up to the size whose memory, which grows at most as n², would no longer fit."""
    pair_bytes = 0.0
    for n in sizes:
        if pair_bytes * n**2 > min(_MOST_BYTES, psutil.virtual_memory().available / 2):
            return
        graph = _graph(n, seed)
        step, _ = training.stepper(graph, settings.but(batch_nodes=n), clock.CPU)
        row = {"nodes": n, "train_seconds": clock.repeated(step, seconds), "train_bytes": peak_bytes(step)}
        model = GraphRCG(graph.vocabulary, n, settings.but(steps=1)).requires_grad_(False)
        model.prior.fit(graph)
        yield row | {"sample_seconds": 1 / sampling.scaled(model, torch.tensor([n]), seconds)["rate"]}
        pair_bytes = row["train_bytes"] / n**2


def _graph(n: int, seed: int) -> GraphSet:
    return data.encode([nx.gnm_random_graph(n, 2 * n, seed)])
