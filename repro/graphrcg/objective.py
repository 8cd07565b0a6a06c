"""What GraphRCG learns, in order: the encoder, the representation generator and the denoiser."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from repro.data.graphset import GraphSet
from repro.graphrcg import noise
from repro.graphrcg.batches import Batch, Bucket, make_buckets, tiled
from repro.graphrcg.encoder import Census, whitening
from repro.graphrcg.model import GraphRCG, as_guide
from repro.graphrcg.representation import perturb
from repro.training.optimiser import ADAM_SHARE
from repro.training.stage import Objective, Stage

MOST_CODES = 20_000  # the representation generator learns from at most this many graphs


def encoder_loss(model: GraphRCG, graphs: Batch, repair: float = 1.0) -> Tensor:
    """L_AR (Eq. 3), plus `repair` times the term that keeps it from collapsing."""
    alpha = noise.stratified(len(graphs.sizes), model.device)
    h0, noisy = model.encode(graphs), model.encode(model.prior.corrupt(graphs, alpha))
    return F.mse_loss(noisy, perturb(h0, alpha)) + repair * whitening(h0)


def denoiser_loss(model: GraphRCG, graphs: Batch) -> Tensor:
    """L_GG (Eq. 9) and L_AG (Eq. 10), summed over the batch."""
    settings, layout = model.settings, graphs.layout
    u = noise.stratified(len(graphs.sizes), model.device)
    alpha = noise.signal_level(u, settings.noise_shape, settings.schedule).clamp(max=noise.CLEANEST)
    guide = seats = None
    if settings.code_size and settings.guidance != "gradient":
        with torch.no_grad():
            h, level = model.encode(graphs), model.code_level(alpha)
            if settings.guidance == "stepwise":
                h = model.generator(perturb(h, level), level, graphs.sizes)
        guided = (torch.rand_like(alpha) >= settings.code_dropout).float()
        guide = as_guide(h) * guided[:, None]
        if isinstance(model.encoder, Census):  # half go without seats, as steered samples do
            seats = model.encoder.found(layout.unfold((graphs.edges > 0) * layout.edge_mask), layout)
            seats = seats * (guided * (torch.rand_like(alpha) < 0.5))[:, None, None]

    noisy = model.prior.corrupt(graphs, alpha)
    x, e = (logits.log_softmax(0) for logits in model.predict(noisy, alpha, guide, seats))
    loss = -(x.gather(0, graphs.nodes[None])[0] * layout.mask).sum(-1)
    loss = loss - (e.gather(0, graphs.edges[None])[0] * layout.edge_mask).sum(-1)
    loss = loss / (1 - settings.emphasis * alpha)
    if guide is not None and settings.alignment:
        # Soft graphs lie outside what the encoder has seen, so far-off codes get a bounded gradient.
        gap = 2 * F.huber_loss(model.encoder(x.exp(), e.exp(), layout), h, reduction="none").mean(-1)
        loss = loss + settings.alignment * guided * graphs.sizes * gap
    return loss.sum()


@torch.no_grad()
def encode_all(model: GraphRCG, graphs: GraphSet) -> Tensor:
    """The representation of each graph."""
    codes = torch.empty(len(graphs), model.settings.code_size, device=model.device)
    for bucket in make_buckets(graphs, 8, model.device):
        count = max(1, 2**20 // bucket.n**2)
        for part in (slice(k, k + count) for k in range(0, len(bucket), count)):
            codes[bucket.rows[part]] = model.encode(bucket.take(part))
    return codes


def stages(model: GraphRCG, train: GraphSet, val: GraphSet | None) -> Iterator[Stage]:
    """Algorithm 2, then Algorithm 1. Each stage is set up once the one before it has been trained."""
    settings, device = model.settings, model.device
    model.prior.fit(train, settings.edge_trend)
    # A stage's rate is Muon's. Under Adam, every network has the one rate and no early end.
    muon = settings.optimiser == "muon"
    rate = settings.learning_rate if muon else settings.learning_rate / ADAM_SHARE

    def hidden(blocks: nn.Module) -> list[nn.Parameter]:
        return [p for name, p in blocks.named_parameters() if muon and p.ndim == 2 and "modulate" not in name]

    def early(name: str, module: nn.Module, objective: Objective, share: float, steps: int) -> Stage:
        return Stage(name, module, objective, 0.02 if muon else rate, share=share, most_steps=steps if muon else inf)

    if settings.code_size and settings.code == "learned":
        # The covariance needs many different graphs in a batch, so these buckets are few and wide.
        wide = make_buckets(train, int(np.clip(len(train) // 64, 1, 4)), device)
        counts = [max(4, min(4 * settings.code_size, 2**22 // bucket.n**2)) for bucket in wide]
        objective = _over(wide, counts, partial(encoder_loss, model, repair=settings.whitening))
        yield early("encoder", model.encoder, objective, 0.08, 600)
        del wide, objective  # a second padded copy of the data

    if settings.code_size:
        some = train.select(np.random.default_rng(0).permutation(len(train))[:MOST_CODES])
        codes = model.encoder.standardise(partial(encode_all, model, some))
        sizes = torch.as_tensor(some.sizes, device=device)

        def generator_loss() -> Tensor:
            chosen = torch.randint(len(codes), (256,), device=device)
            return model.generator.loss(codes[chosen], sizes[chosen])

        objective, share = Objective([generator_loss], [1.0]), settings.generator_share
        stage = early("representation", model.generator, objective, share, round(50_000 * share))
        # A census has sharp limits, which Adam alone leaves blurred.
        yield replace(stage, matrices=hidden(model.generator.blocks)) if settings.seated else stage

    def denoising(graphs: GraphSet) -> Objective:
        buckets = make_buckets(graphs, settings.buckets, device)
        counts = [tiled(max(1, settings.batch_nodes // bucket.n)) for bucket in buckets]
        return _over(buckets, counts, lambda batch: denoiser_loss(model, batch) / settings.batch_nodes)

    yield Stage(
        "denoiser",
        model.denoiser,
        denoising(train),
        validation=denoising(val) if val else None,
        matrices=hidden(model.denoiser.blocks),
        learning_rate=rate,
        weight_decay=settings.weight_decay,
        replayable=settings.replayable,
    )


def _over(buckets: Sequence[Bucket], counts: Sequence[int], loss: Callable[[Batch], Tensor]) -> Objective:
    """`loss` on batches of `counts` graphs, with buckets chosen so that every graph is seen equally often."""

    def on(bucket: Bucket, count: int) -> Tensor:
        return loss(bucket.draw(count))

    pairs = list(zip(buckets, counts, strict=True))
    return Objective([partial(on, *pair) for pair in pairs], [len(bucket) / count for bucket, count in pairs])
