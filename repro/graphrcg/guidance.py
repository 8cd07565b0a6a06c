"""How the representation steers a sample: its path (GraphRCG Eq. 11 and 15), and its gradient (Eq. 14)."""

import torch
from torch import Generator, Tensor

from repro.graphrcg import noise
from repro.graphrcg.batches import Batch
from repro.graphrcg.model import GraphRCG
from repro.graphrcg.pairs import Layout
from repro.graphrcg.representation import perturb
from repro.graphrcg.settings import Settings

_FINE_STEPS = 150


def code_path(
    model: GraphRCG,
    sizes: Tensor,
    alphas: Tensor,
    settings: Settings,
    like: Batch | None = None,
    random: Generator | None = None,
) -> Tensor:
    """The representation that guides each step from one of `alphas` to the next: [steps, B, code_size].

    It starts as noise or, given examples, as their representations noised to the first level.
    """
    levels = model.code_level(alphas)
    start = model.encode(like) if like else alphas.new_zeros(len(sizes), settings.code_size)
    # Few DDIM steps shrink the representations' spread, which skews the samples. The generator is cheap, so it
    # takes steps of its own between the graph's.
    between = noise.cosine(torch.linspace(0, 1, _FINE_STEPS, device=levels.device))
    fine, order = torch.cat([levels, between[(levels[0] < between) & (between < levels[-1])]]).sort(stable=True)
    path = model.generator.path(sizes, fine, perturb(start, levels[:1], random))
    if settings.guidance == "fixed":
        return path[-1].expand(len(levels) - 1, -1, -1)
    return path[order.argsort()[: len(levels) - 1]]


def tilt(model: GraphRCG, graphs: Batch, h: Tensor, scale: float) -> list[Tensor]:
    """p_eta of Eq. 14 for nodes and edges: a weight on each class, from the gradient of |h - encoder(G_t)|^2."""
    with torch.inference_mode(False), torch.enable_grad():
        # Autograd takes no tensor that was made in inference mode, hence the copies.
        hot = [z.clone().requires_grad_() for z in model.prior.one_hot(graphs)]
        gap = model.encoder(*hot, Layout(*(part.clone() for part in graphs.layout))) - h.clone()
        return [(-scale * grad).softmax(0) + 1e-12 for grad in torch.autograd.grad(gap.square().sum(), hot)]
