"""The graph generator g of GraphRCG Eq. 7: a wide stream for nodes and a narrow one for pairs."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from repro.graphrcg import features
from repro.graphrcg.pairs import Layout
from repro.graphrcg.settings import Settings

_CONTEXT = 64  # the width of the per-graph conditioning
_RANK = 8  # of each bilinear form that nodes write to pairs
_BRANCH = 0.25  # Muon's steps are large, and at full size a few hundred of them drown the nodes' inputs


class PairLinear(nn.Linear):
    """A linear map over the first axis of [C, B, P]."""

    def forward(self, e: Tensor) -> Tensor:
        flat = e.flatten(1)
        out = self.weight @ flat if self.bias is None else torch.addmm(self.bias[:, None], self.weight, flat)
        return out.unflatten(1, e.shape[1:])


def zeroed(layer: nn.Linear) -> nn.Linear:
    """A residual branch that ends in this layer starts as the identity."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def norm(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


def unit(e: Tensor, dim: int = 0) -> Tensor:
    """Scale to a root mean square of 1 along `dim`."""
    return _Unit.apply(e, dim)


class _Unit(torch.autograd.Function):
    """The gradient in closed form takes half as many passes over memory as autograd's."""

    @staticmethod
    def forward(ctx: Any, e: Tensor, dim: int) -> Tensor:
        scale = ((e * e).mean(dim, keepdim=True) + 1e-4).rsqrt().to(e.dtype)
        ctx.dim = dim
        ctx.save_for_backward(e, scale)
        return e * scale

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        e, scale = ctx.saved_tensors
        along = (grad * e).mean(ctx.dim, keepdim=True) * scale**3
        return (grad * scale).addcmul(e, along, value=-1), None


def product(a: Tensor, b: Tensor) -> Tensor:
    """a @ b. Library kernels waste most of a GPU on tiny matrices, so there the compiler gets the sum itself."""
    if torch.compiler.is_compiling() and a.shape[-2] < 16:
        return (a[..., None] * b[..., None, :, :]).sum(-2, dtype=b.dtype)
    return a @ b


class Block(nn.Module):
    """Nodes attend to nodes with a bias from the pairs; then, if `triangles`, the pairs are updated.

    A pair (i, j) reads the sum over k of a_ik b_kj, which sees paths and cycles, and bilinear
    forms of nodes i and j. The context scales and shifts: with one key, Eq. 8 can only shift.
    """

    def __init__(self, dx: int, de: int, heads: int, triangles: int) -> None:
        super().__init__()
        self.heads, self.triangles = heads, triangles
        self.modulate = zeroed(nn.Linear(_CONTEXT, 2 * dx))
        self.read = PairLinear(de, heads + 2 * triangles)
        self.qkv = nn.Linear(dx, 3 * dx)
        self.merge = zeroed(nn.Linear(2 * dx + 2 * triangles, dx))
        self.mlp = nn.Sequential(nn.Linear(dx, 2 * dx), nn.SiLU(), zeroed(nn.Linear(2 * dx, dx)))
        if triangles:
            self.modulate_pairs = zeroed(nn.Linear(_CONTEXT, 2 * de))
            self.write = nn.Linear(dx, de * _RANK)
            self.pair_in = PairLinear(de + triangles + de // 2, 2 * de, bias=False)
            self.pair_out = zeroed(PairLinear(2 * de, de, bias=False))

    def forward(self, x: Tensor, e: Tensor, context: Tensor, spread: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        B, n, dx = x.shape
        scale, shift = self.modulate(context)[:, None].chunk(2, -1)
        bias, a, b = self.read(e).split([self.heads, self.triangles, self.triangles])

        qk, values = self.qkv(torch.addcmul(shift, norm(x), 1 + scale)).split([2 * dx, dx], -1)
        qk = qk.view(B, n, 2, self.heads, -1).permute(2, 3, 0, 1, 4).contiguous()
        q, k = unit(qk, -1)  # unbounded logits wreck bf16 gradients
        v = values.view(B, n, self.heads, -1).permute(2, 0, 1, 3)
        bias = layout.unfold(torch.add((layout.pair_mask.to(bias.dtype) - 1) * 200, bias, alpha=2))
        attention = bias.add(product(q, k.mT), alpha=q.shape[-1] ** -0.5).softmax(-1)
        heard = [product(attention, v).permute(1, 2, 0, 3).flatten(2), product(spread, values)]
        if self.triangles:
            weight = layout.pair_mask * layout.mask.sum(-1, keepdim=True).rsqrt()
            a, b = layout.unfold(a.relu() * weight.to(a.dtype)), layout.unfold(b)
            heard += [a.sum(-1).permute(1, 2, 0), (attention[0] * b).sum(-1).permute(1, 2, 0)]
        x = x.add(self.merge(torch.cat(heard, -1)), alpha=_BRANCH)
        x = x.add(self.mlp(torch.addcmul(shift, norm(x), 1 + scale)), alpha=_BRANCH)

        if self.triangles:
            left, right = self.write(norm(x)).view(B, n, 2, -1, _RANK).permute(2, 3, 0, 1, 4)
            seen = torch.cat([e, layout.fold(product(a, b)), layout.fold(product(left * _BRANCH, right.mT))])
            hidden = (self.pair_in(seen) + self.modulate_pairs(context).T[..., None]).relu_()
            e = unit(e + self.pair_out(hidden))
        return x, e


@functools.cache
def _compiled_block() -> Callable[..., tuple[Tensor, Tensor]]:
    torch._dynamo.config.recompile_limit = 256  # one program for each kind of block and padded size
    return torch.compile(Block.forward, dynamic=False, fullgraph=True)


class Denoiser(nn.Module):
    def __init__(self, node_classes: int, edge_classes: int, settings: Settings) -> None:
        super().__init__()
        dx, de, layers, updates = settings.node_width, settings.pair_width, settings.layers, settings.pair_layers
        self.fused, self.features, self.seated = settings.compile, settings.features, settings.seated
        node, pair, graph = features.widths(self.features, edge_classes)
        self.context = nn.Sequential(
            nn.Linear(7 + settings.code_size + graph, _CONTEXT), nn.SiLU(), nn.Linear(_CONTEXT, _CONTEXT), nn.SiLU()
        )
        self.node_in = nn.Linear(node_classes + node, dx)
        self.pair_in = PairLinear(edge_classes + pair + 2 * self.seated, de)
        with_pairs = [(k + 1) * updates // layers > k * updates // layers for k in range(layers)]
        self.blocks = nn.ModuleList(Block(dx, de, settings.heads, settings.triangles * on) for on in with_pairs)
        self.node_out = zeroed(nn.Linear(dx, node_classes))
        self.pair_out = zeroed(PairLinear(de, edge_classes))

    def forward(
        self, X: Tensor, E: Tensor, layout: Layout, alpha: Tensor, guide: Tensor, seats: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Scores [K, B, n] and [K, B, P] for the clean classes, from one-hot noisy ones.

        `guide` [B, 1 + code_size] is a 1 followed by the representation, or zeros for no guidance.
        `seats` [B, n, communities] are one-hot, or zeros for a graph whose nodes are not seated.
        """
        E = E * layout.edge_mask
        nodes, pairs, graph, spread = features.describe(self.features, X, E, layout)
        if self.seated:
            seats = 0 * layout.mask[..., None] if seats is None else seats
            together = layout.triangle(seats @ seats.mT)
            pairs = torch.cat([pairs, 2 * torch.stack([together, seats.amax((1, 2))[:, None] - together])])
        n = layout.mask.sum(-1)
        level = [2 * alpha - 1, (1 - alpha).sqrt(), (1.001 - alpha).log() / 4, (alpha + 0.02).log() / 2]
        given = torch.cat([torch.stack([*level, n.log() - 3.5, n.sqrt() / 4 - 2], -1), guide, graph], -1)

        fused = self.fused and X.is_cuda and torch.is_grad_enabled()
        block: Callable[..., tuple[Tensor, Tensor]] = _compiled_block() if fused else Block.forward
        with torch.autocast("cuda", torch.bfloat16, enabled=X.is_cuda, cache_enabled=False):
            context = self.context(given)
            x = self.node_in(torch.cat([X.permute(1, 2, 0), nodes], -1)).float()
            e = unit(self.pair_in(torch.cat([E, pairs])))
            spread = spread.to(e.dtype)
            for layer in self.blocks:
                x, e = block(layer, x, e, context, spread, layout)
        return 2 * self.node_out(norm(x)).permute(2, 0, 1), 2 * self.pair_out(e.float())
