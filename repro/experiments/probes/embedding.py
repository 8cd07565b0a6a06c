"""GraphRCG's Figure 5: the representations of real graphs beside those that the generator makes."""

import numpy as np

from repro import api, data, runs
from repro.experiments.probes import subject, two_sample
from repro.experiments.studies import Result
from repro.graphrcg import guidance, sampler
from repro.graphrcg.objective import encode_all
from repro.training import devices

PAIRS = (("generated", "training"), ("generated", "held out"), ("training", "held out"))
_COUNT = 256


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """For each set, its "points" in one t-SNE map. "tests" compare the `PAIRS` in the representation's own space.

    "nearest" is the median distance to the nearest training representation. Held out are validation and test graphs.
    """
    from sklearn.manifold import TSNE
    from sklearn.metrics import pairwise_distances_argmin_min

    run, dataset, rng = subject.recorded_run(benchmark, preset), data.load(benchmark), np.random.default_rng(seed)
    network = api.generator(run).network
    with devices.seeded(seed, network.device):
        alphas = sampler.levels(run.settings).to(network.device)
        generated = guidance.code_path(network, network.prior.draw_sizes(_COUNT), alphas, run.settings)[-1]
    real = {"training": data.prepare(dataset)[0], "held out": data.encode([*dataset.val, *dataset.test])}
    found = {name: encode_all(network, graphs) for name, graphs in real.items()} | {"generated": generated}
    codes = {name: one.double().cpu().numpy() for name, one in found.items()}

    flat = TSNE(random_state=seed).fit_transform(np.vstack(list(codes.values()))).astype(float).round(2)
    points = np.split(flat, np.cumsum([len(one) for one in codes.values()])[:-1])
    tests = [
        {"energy": two_sample.energy(codes[a], codes[b]), "p": two_sample.energy_test(codes[a], codes[b], rng)}
        for a, b in PAIRS
    ]
    nearest = {
        name: float(np.median(pairwise_distances_argmin_min(codes[name], codes["training"])[1]))
        for name in ("generated", "held out")
    }
    return {
        "model": subject.about(run, runs.WEIGHTS),
        "dimensions": run.settings.code_size,
        "points": {name: one.tolist() for name, one in zip(codes, points, strict=True)},
        "tests": tests,
        "nearest": nearest,
    }
