"""What real graphs score in the columns of GraphRCG's Table 1."""

import numpy as np

from repro import data
from repro.experiments.studies import Result
from repro.metrics import graphs

METRICS = ("degree", "clustering", "orbit", "spectral")
_DRAWS = 400


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """MMDs to the test split: of "draws" [draws, METRICS] of its size from the training split, and of the "whole".

    "truncated" is that of the first training graphs alone, as many as the test split holds. DiGress's spectral code
    reads no more than those.
    """
    dataset, rng = data.load(benchmark), np.random.default_rng(seed)
    train, test = (graphs.describe(split, METRICS) for split in (dataset.train, dataset.test))

    def scores(rows: np.ndarray) -> list[float]:
        return [float(f"{mmd:.4g}") for mmd in graphs.mmds(train.select(rows), test).values()]

    return {
        "train": len(train),
        "test": len(test),
        "whole": scores(np.arange(len(train))),
        "truncated": scores(np.arange(len(test))),
        "draws": [scores(rng.permutation(len(train))[: len(test)]) for _ in range(_DRAWS)],
    }
