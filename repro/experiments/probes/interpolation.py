"""GraphRCG's Figure 4: samples that are guided by blends of two paths of the representation generator."""

from collections.abc import Callable

import networkx as nx
import numpy as np
import torch
from torch import Tensor

from repro import api, data, runs
from repro.experiments.probes import subject
from repro.experiments.studies import Result
from repro.graphrcg import guidance, sampler
from repro.training import devices

RATIOS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
STATISTICS: dict[str, Callable[[nx.Graph], float]] = {
    "edges": nx.number_of_edges,
    "largest degree": lambda graph: max(degree for _, degree in graph.degree),
}
_CANDIDATES, _REPEATS = 64, 12


def farthest(paths: Tensor) -> Tensor:
    """Of paths [steps, B, code_size], the two that end farthest apart."""
    return paths[:, list(divmod(int(torch.cdist(paths[-1], paths[-1]).argmax()), paths.shape[1]))]


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """All samples have the median training size, and repeat k has the same noise at every ratio.

    Each statistic, and "valid", is a table [ratios, repeats]. "graphs" has each ratio's first sample, in graph6.
    """
    run = subject.recorded_run(benchmark, preset)
    model = api.generator(run)
    network, settings = model.network, run.settings
    counts = network.prior.size_counts.long().cpu().numpy()
    n = int(np.median(np.arange(len(counts)).repeat(counts)))
    sizes = torch.full((_CANDIDATES,), n, device=network.device)
    with devices.seeded(seed, network.device):
        ends = farthest(guidance.code_path(network, sizes, sampler.levels(settings).to(network.device), settings))

    made = []
    for ratio in RATIOS:
        codes = torch.lerp(ends[:, :1], ends[:, 1:], ratio).expand(-1, _REPEATS, -1)
        with devices.seeded(seed, network.device):
            made.append(data.decode(sampler.sample(network, sizes[:_REPEATS], settings, sampler.Steering(codes=codes))))
    measures = STATISTICS | ({"valid": model.is_valid} if model.is_valid else {})
    return (
        {"model": subject.about(run, runs.WEIGHTS), "nodes": n, "steps": settings.steps, "candidates": _CANDIDATES}
        | {"graphs": [nx.to_graph6_bytes(row[0], header=False).decode().strip() for row in made]}
        | {name: [[int(of(graph)) for graph in row] for row in made] for name, of in measures.items()}
    )
