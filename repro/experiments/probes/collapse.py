"""What L_AR (GraphRCG Eq. 3) does to the encoder, alone and with the term that we add."""

from dataclasses import replace

import numpy as np

from repro import data, presets
from repro.data.graphset import GraphSet
from repro.experiments.studies import Result
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.objective import encode_all, stages
from repro.graphrcg.settings import Settings
from repro.training import devices
from repro.training.budget import Budget
from repro.training.loop import Trainer

_STEPS, _SEEDS = 600, 3
_SHOWN = 1_000


def spread(train: GraphSet, held_out: GraphSet, settings: Settings, steps: int, seed: int) -> float:
    """The standard deviation of h over held-out graphs, after so many steps of the encoder's stage."""
    device = devices.choose()
    with devices.seeded(seed, device):
        model = GraphRCG(train.vocabulary, int(train.sizes.max()), settings).to(device)
    Trainer(model, Budget(steps=steps)).fit([replace(next(stages(model, train, None)), share=1.0)], seed)
    return float(encode_all(model, held_out).std(0).mean())


def measure(benchmark: str, preset: str, seed: int) -> Result:
    """Each seed's `spread`, with the preset's encoder."""
    train, val = data.prepare(data.load(benchmark))
    held_out = val.select(np.random.default_rng(seed).permutation(len(val))[:_SHOWN])
    result: Result = {"preset": preset, "steps": _STEPS}
    for name, changes in (("printed", dict(whitening=0.0)), ("repaired", {})):
        settings = presets.job(benchmark, benchmark, train, None, preset, changes=changes).settings
        assert isinstance(settings, Settings)
        result[name] = [spread(train, held_out, settings, _STEPS, one) for one in range(seed, seed + _SEEDS)]
    return result
