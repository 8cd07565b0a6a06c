"""How close `like` comes to held-out examples, beside free samples of their sizes."""

from typing import Any

import networkx as nx
import numpy as np

from repro import api, data, runs
from repro.experiments.probes import subject
from repro.experiments.studies import Result
from repro.metrics.isomorphism import first_isomorphic

STRENGTHS = (0.3, 0.6, 0.8)
STEPS = 50
_EXAMPLES = {"qm9": 200, "qm9h": 50, "zinc250k": 40, "planar": 12}


def distance(a: Any, b: Any) -> float:
    """1 - Tanimoto similarity of Morgan fingerprints, or the root mean square gap between Laplacian spectra."""
    if isinstance(a, nx.Graph):
        return float(np.sqrt(np.mean((nx.laplacian_spectrum(a) - nx.laplacian_spectrum(b)) ** 2)))
    from rdkit import Chem, DataStructs
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    return 1 - DataStructs.TanimotoSimilarity(
        *(GetMorganGenerator().GetFingerprint(Chem.MolFromSmiles(x)) for x in (a, b))
    )


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """One sample for each validation example. Strength 0 is a free sample of the example's size."""
    run, val = subject.recorded_run(benchmark, preset), data.prepare(data.load(benchmark))[1]
    examples = data.decode(val.select(np.random.default_rng(seed).permutation(len(val))[: _EXAMPLES[benchmark]]))
    model, rows = api.generator(run), []
    for strength in (0.0, *STRENGTHS):
        samples = model.sample(len(examples), seed=seed, steps=STEPS, like=examples, strength=strength)
        pairs = list(zip(examples, samples, strict=True))
        valid = [pair for pair in pairs if model.is_valid and model.is_valid(pair[1])]
        gaps = np.array([distance(*pair) for pair in (valid if run.kind == "molecule" else pairs)])
        copies = sum(a == b if run.kind == "molecule" else first_isomorphic([a, b]) == [0, 0] for a, b in pairs)
        row = dict(strength=strength, valid=len(valid) / len(pairs), copies=copies / len(pairs))
        rows.append(row | dict(distance=gaps.mean(), error=gaps.std(ddof=1) / len(gaps) ** 0.5))
    return {"model": subject.about(run, runs.WEIGHTS), "examples": len(examples), "steps": STEPS, "rows": rows}
