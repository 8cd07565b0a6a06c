"""The presets: which settings and budget a data set gets. They are tuned on validation data alone."""

from typing import Any

import torch

from repro import networks, sizing
from repro.data.cascadeset import Cascades
from repro.data.graphset import GraphSet
from repro.errors import ReproError, require_known
from repro.jobs import Job
from repro.training.budget import Budget

PRESETS = ("quick", "cpu", "gpu", "paper")

Row = dict[str, Any]

# What suits a kind of data whatever the machine. A user's data gets its family's row.
_FAMILIES: dict[str, Row] = {
    # Local structure, settled at low noise by the pair stream.
    "small": dict(noise_shape=(1, 2), emphasis=0.9, step_shape=(1, 2), steps=200, eta=0.3),
    # Bridges and long cycles, settled later still.
    "sparse": dict(features="resistance", noise_shape=(1, 3), step_shape=(1, 4), steps=200, eta=0.1),
    # Communities and hubs, settled at high noise. Pairs are too many to update in every layer.
    "large": dict(noise_shape=(1.5, 1.5), emphasis=0.5, step_shape=(2, 2), steps=50, eta=0.0),
    "molecule": dict(code_size=4, noise_shape=(1, 2), emphasis=0.8)
    | dict(step_shape=(1, 3), eta=0.08, settle=0.99, doubt=0.02),
}

_GPU: Row = dict(
    node_width=128, pair_width=32, compile=True, batch_nodes=2048, buckets=2, learning_rate=0.015, weight_decay=0.05
)
_NETWORKS: dict[tuple[str, str], Row] = {
    ("cpu", "small"): dict(layers=10, pair_layers=10, node_width=32, heads=2, triangles=12, batch_nodes=384),
    ("cpu", "sparse"): dict(node_width=32, heads=2, triangles=12, batch_nodes=384),
    ("cpu", "large"): dict(layers=6, pair_layers=2, pair_width=16, triangles=8, batch_nodes=400),
    ("cpu", "molecule"): dict(layers=6, pair_layers=6, pair_width=16, triangles=4, batch_nodes=768),
    ("gpu", "small"): _GPU | dict(triangles=16),
    ("gpu", "sparse"): _GPU | dict(triangles=16),
    ("gpu", "large"): _GPU | dict(pair_layers=4, buckets=3),
    ("gpu", "molecule"): _GPU | dict(batch_nodes=4608),
}
_QUICK: Row = dict(layers=3, node_width=32, pair_width=8, heads=2, triangles=4, buckets=8, steps=16)

# What the paper prints, and DiGress's values where it defers to them. It has none of our repairs.
_PAPER: Row = (
    dict(network="transformer", features="none", layers=8, node_width=256, pair_width=64, heads=8, batch_nodes=1024)
    | dict(code_size=256, generator_blocks=12, generator_width=256, whitening=0.0, alignment=1.0)
    | dict(code_lead=1.0, code_dropout=0.0, release=1.0, schedule="cosine", edge_trend=False, emphasis=0.0)
    | dict(optimiser="adam", learning_rate=1e-4, steps=1000, eta=0.0)
)

# Where a benchmark differs from its family: under all of our presets, under `cpu` and `gpu`, and under one.
_BENCHMARKS: dict[str, Row] = {
    "sbm": dict(features="communities", noise_shape=(0.5, 0.8), emphasis=0.0, learning_rate=0.01)
    | dict(code="census", code_size=6, generator_share=0.3, alignment=0.0, code_lead=30.0, code_dropout=0.2)
    | dict(step_shape=(1, 2), eta=0.1, release=1.0),
    "tree": dict(settle=0.9985),
    "qm9": dict(doubt=0.05),
    "qm9h": dict(step_shape=(1, 5), steps=60, settle=0.98, doubt=0.0),
}
_LEVELS: dict[str, Row] = {
    "planar": dict(noise_shape=(0.3, 0.9), emphasis=0.75)
    | dict(steps=160, step_shape=(0.6, 1.6), eta=0.07, settle=0.97, doubt=0.07),
    "qm9": dict(noise_shape=(0.6, 1.5), steps=160, step_shape=(1, 2.2), eta=0.03),
    "zinc250k": dict(noise_shape=(0.8, 1.8), step_shape=(1, 2.2), eta=0.15),
}
_TUNED: dict[tuple[str, str], Row] = {
    ("cpu", "sbm"): dict(batch_nodes=512),
    ("cpu", "planar"): dict(layers=6, pair_layers=6, pair_width=16, triangles=8, batch_nodes=768)
    | dict(learning_rate=0.007, minutes=95),
    ("cpu", "tree"): dict(layers=6, pair_layers=6, batch_nodes=256, minutes=20),
    ("cpu", "ego"): dict(minutes=26),
    ("cpu", "qm9"): dict(layers=4, pair_layers=2, node_width=56, heads=2, batch_nodes=4608)
    | dict(learning_rate=0.014, minutes=45),
    ("cpu", "qm9h"): dict(batch_nodes=640, minutes=25),
    ("cpu", "zinc250k"): dict(layers=8, pair_layers=4, node_width=96, batch_nodes=2048)
    | dict(learning_rate=0.009, minutes=85),
}

_BUDGETS = {"quick": Budget(steps=200), "cpu": Budget(30), "gpu": Budget(5), "paper": Budget(48 * 60)}
_CASCADE_BUDGETS = {"quick": Budget(steps=40), "cpu": Budget(5), "gpu": Budget(5), "paper": Budget(6 * 60)}


def default(device: torch.device) -> str:
    return "gpu" if device.type == "cuda" else "cpu"


def family(graphs: GraphSet) -> str:
    if graphs.vocabulary.kind == "molecule":
        return "molecule"
    if graphs.sizes.mean() > 80 or graphs.sizes.max() > 160:
        return "large"
    return "sparse" if 2 * graphs.edge_counts.sum() < 4.5 * graphs.sizes.sum() else "small"


def job(
    name: str,
    benchmark: str,
    train: GraphSet | Cascades,
    val: GraphSet | Cascades | None,
    preset: str,
    *,
    model: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    changes: Row | None = None,
) -> Job:
    """The preset's job for these data, with any budget or settings that are given in place of its own."""
    require_known("preset", preset, PRESETS)
    model = model or (networks.PDDM if isinstance(train, Cascades) else networks.GRAPHRCG)
    require_known("model", model, networks.MODELS)
    if isinstance(train, Cascades):
        row, budget = networks.cascade_class(model).PRESETS.get(preset, {}), _CASCADE_BUDGETS[preset]
    elif model == networks.GRAPHRCG:
        row = _graph_row(benchmark, train, preset)
        budget = Budget(row.pop("minutes")) if "minutes" in row else _BUDGETS[preset]
    else:
        raise ReproError(f"The model {model} makes cascades. Graphs and molecules need {networks.GRAPHRCG}.")
    if minutes is not None or steps is not None:
        budget = Budget(minutes, steps)
    settings = networks.default_settings(model).but(**row)
    if isinstance(train, GraphSet) and not benchmark and preset in ("cpu", "gpu"):
        settings = settings.but(**sizing.fitted(settings, train, budget.minutes, gpu=preset == "gpu"))
    changes = changes or {}
    return Job(name, benchmark, train, val, model, preset, settings.but(**changes), budget, seed, tuple(changes))


def _graph_row(benchmark: str, train: GraphSet, preset: str) -> Row:
    if preset == "paper":
        return dict(_PAPER)
    kind = family(train)
    # A sparse graph settles once noise would redraw only a tenth of an edge.
    own = dict(settle=round(1 - 0.1 / max(1, float(train.edge_counts.mean())), 4)) if kind == "sparse" else {}
    row = _FAMILIES[kind] | own | _BENCHMARKS.get(benchmark, {})
    if preset == "quick":
        return row | _QUICK | dict(pair_layers=1 if kind == "large" else 3)
    return row | _NETWORKS[preset, kind] | _LEVELS.get(benchmark, {}) | _TUNED.get((preset, benchmark), {})
