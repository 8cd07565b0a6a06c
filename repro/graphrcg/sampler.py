"""Sampling with step-wise guidance (GraphRCG Eq. 11): the graph and its representation denoise together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
import torch
from torch import Generator, Tensor

from repro.data.graphset import GraphSet, Integers
from repro.graphrcg import guidance, noise
from repro.graphrcg.batches import Batch, alignment, pad, tiled
from repro.graphrcg.encoder import Census
from repro.graphrcg.model import GraphRCG, as_guide
from repro.graphrcg.pairs import Layout
from repro.graphrcg.settings import Settings
from repro.training import devices
from repro.training.team import ALONE, Team

# Entries of n x (n + 4) in a batch. A CPU is fastest when a batch fits its cache, a GPU when it is full.
_BATCH_ENTRIES = {"cpu": 2**15, "cuda": 2**21}


@dataclass(frozen=True)
class Steering:
    """What is asked of each sample, row by row. By default, nothing."""

    like: GraphSet | None = None  # examples of the samples' sizes; both chains start from them, noised
    strength: float = 0.0  # noise draws a share (1 - strength)² of their entries again
    keep: GraphSet | None = None  # the subgraphs on the samples' first nodes
    codes: Tensor | None = None  # [steps or 1, count, code_size], in place of the representation generator's path

    def select(self, rows: Integers) -> "Steering":
        like, keep = (None if graphs is None else graphs.select(rows) for graphs in (self.like, self.keep))
        return Steering(like, self.strength, keep, None if self.codes is None else self.codes[:, rows])


FREE = Steering()


def levels(settings: Settings, strength: float = 0.0) -> Tensor:
    """The signal levels that a sample passes through, from pure noise or from where `Steering.strength` puts it."""
    start = torch.tensor([1 - (1 - strength) ** 2])
    later = noise.signal_level(torch.linspace(0, 1, settings.steps + 1)[1:], settings.step_shape, settings.schedule)
    return torch.cat([start, later[:-1][later[:-1] > start], later[-1:]]).clamp(max=noise.CLEANEST)


@torch.inference_mode()
def denoise(
    model: GraphRCG, sizes: Tensor, settings: Settings, steering: Steering = FREE, random: Generator | None = None
) -> Iterator[Batch]:
    """The graphs at each signal level, from noise to the finished samples."""
    alphas, n = levels(settings, steering.strength), _padded(int(sizes.max()), model.device)
    steps, guided = len(alphas) - 1, int((alphas[:-1] < settings.release).sum()) if settings.code_size else 0
    unsettled = int((alphas <= settings.settle).sum())
    alphas, told = alphas.to(model.device), alphas.clamp(max=settings.settle).to(model.device)
    like, keep = (None if given is None else pad(given, n, model.device) for given in (steering.like, steering.keep))
    if steering.codes is not None:
        codes = steering.codes.expand(steps, -1, -1)
    elif guided:
        needed = alphas if settings.guidance == "fixed" else alphas[: guided + 1]
        codes = guidance.code_path(model, sizes, needed, settings, like, random)
    marginals = model.prior.marginals(sizes)

    graphs = model.prior.corrupt(like or _blank(sizes, n), alphas[:1], random)
    layout, unguided = graphs.layout, alphas.new_zeros(len(sizes), 1 + settings.code_size)
    seats = None
    if guided and isinstance(model.encoder, Census) and not (like or keep):  # given edges have their own communities
        seats = model.encoder.offered(codes[guided - 1], layout)

    def predict(nodes: Tensor, edges: Tensor, alpha: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
        seated = None if seats is None else seats * guide[:, :1, None]
        return model.predict(Batch(nodes, edges, sizes, layout), alpha.expand(len(sizes)), guide, seated)

    if sizes.is_cuda and settings.replayable:
        predict = devices.replayed(predict, graphs.nodes, graphs.edges, told[0], unguided)
    for k in range(steps):
        yield (graphs := _holding(graphs, keep))
        by_gradient = settings.guidance == "gradient"
        guide = as_guide(codes[k]) if k < guided and not by_gradient else unguided
        # Told that there is next to no noise, the denoiser trusts its input, mistakes and all.
        now, eta = told[k], settings.eta if k < unsettled else 1.0
        beliefs = [logits.softmax(0) for logits in predict(graphs.nodes, graphs.edges, now, guide)]
        if k == steps - 1:
            drawn = [belief.argmax(0) for belief in beliefs]
        else:
            weights = [
                noise.reverse(z, belief, now, alphas[k + 1], p, eta)
                for z, belief, p in zip(graphs[:2], beliefs, marginals, strict=True)
            ]
            if k < guided and by_gradient:
                weights = list(map(torch.mul, weights, guidance.tilt(model, graphs, codes[k], settings.gradient_scale)))
            drawn = [noise.draw(one, random) for one in weights]
        if k >= unsettled and settings.doubt:
            doubted = [chance >= settings.doubt for chance in _doubts(graphs, beliefs)]
            if not any(map(torch.any, doubted)):  # later steps would see the same graphs at the same level
                break
            drawn = list(map(torch.where, doubted, drawn, graphs[:2]))
        graphs = graphs._replace(nodes=drawn[0], edges=drawn[1])
    yield _holding(graphs, keep)


def _doubts(graphs: Batch, beliefs: list[Tensor]) -> Iterator[Tensor]:
    """The chance that each node, and then each pair, is wrong.

    Told of more noise than there is, the denoiser gives every edge that would fit a small chance of having been
    erased. Drawn again at every step, these add up to graphs that are too dense.
    """
    for z, belief, mask in zip(graphs[:2], beliefs, (graphs.layout.mask, graphs.layout.edge_mask), strict=True):
        yield (1 - belief.gather(0, z[None])[0]) * mask


def _padded(n: int, device: torch.device) -> int:
    return n + -n % alignment(n, device)


def _blank(sizes: Tensor, n: int) -> Batch:
    layout = Layout.of(sizes, n)
    return Batch(torch.zeros_like(layout.mask).long(), torch.zeros_like(layout.pair_mask).long(), sizes, layout)


def _holding(graphs: Batch, keep: Batch | None) -> Batch:
    """The graphs with the kept subgraphs on their first nodes, free of noise."""
    if keep is None:
        return graphs
    return graphs._replace(
        nodes=torch.where(keep.layout.mask > 0, keep.nodes, graphs.nodes),
        edges=torch.where(keep.layout.pair_mask > 0, keep.edges, graphs.edges),
    )


def split(sizes: Tensor, processes: int = 1) -> list[Integers]:
    """The rows of each batch, largest graphs first."""
    counts, device = sizes.cpu().numpy(), sizes.device.type
    order = np.argsort(-counts, kind="stable")
    most = -(-len(order) // (2 if device == "cpu" else processes))  # so that a second core or GPU has work
    batches: list[Integers] = []
    start = 0
    while start < len(order):
        n = _padded(int(counts[order[start]]), sizes.device)
        room = _BATCH_ENTRIES[device] // (n * (n + 4))
        batches.append(order[start : start + np.clip(tiled(room) if sizes.is_cuda else room, 1, most)])
        start += len(batches[-1])
    return batches


def sample(
    model: GraphRCG,
    sizes: Tensor,
    settings: Settings,
    steering: Steering = FREE,
    advance: Callable[[int], object] = int,
    team: Team = ALONE,
) -> GraphSet:
    """Independent graphs of these sizes, made in batches of like size. `advance` hears how many each batch finished.

    Each batch has a seed of its own, so the result does not depend on how many are made side by side. The processes
    of a `team`, which must be in one random state, take the batches in turn, and each gets all the graphs.
    """
    batches = split(sizes, team.size)
    order = np.concatenate(batches)

    def steps(rows: Integers, seed: int) -> Iterator[Batch]:
        return denoise(model, sizes[rows], settings, steering.select(rows), Generator(model.device).manual_seed(seed))

    made: list = []
    seeds = torch.randint(devices.MAX_SEED, (len(batches),)).tolist()
    for batch in devices.finish(list(map(steps, batches, seeds))[team.rank :: team.size], model.device):
        made += batch.unpack()
        advance(len(batch.sizes))
    if team.size > 1:
        made = list(_pooled(GraphSet.pack(made, model.vocabulary), team))
        order = np.concatenate([rows for rank in range(team.size) for rows in batches[rank :: team.size]])
    return GraphSet.pack((made[k] for k in order.argsort().tolist()), model.vocabulary)


def _pooled(own: GraphSet, team: Team) -> Iterator[tuple[Integers, Integers]]:
    """The graphs of every process, by rank."""
    for content in team.gather(safetensors.numpy.save(own.arrays())):
        yield from GraphSet(own.vocabulary, **safetensors.numpy.load(content))
