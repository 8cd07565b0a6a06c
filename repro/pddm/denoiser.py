"""theta_2: given the tree on the users before v_t, which of them is its parent?

The absorbed user is linked to every placed one, and the attention on those links is the prediction. Messages pass from
parent to child only, so a later user never changes an earlier one's vector, and one masked pass scores every step.
"""

from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import DenseGATConv, DenseGCNConv

from repro.pddm.batches import Batch
from repro.pddm.growth import SITUATION, STATE, Growth
from repro.pddm.layers import NEVER, mlp, take
from repro.pddm.prior import Factors
from repro.pddm.settings import Settings

_KEY = 16


class Denoiser(nn.Module):
    path: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.source = nn.Linear(width, width, bias=False)
        self.arrival, self.state = nn.Linear(STATE, width), nn.Linear(STATE, width)
        self.situation = nn.Linear(SITUATION, width)
        self.step = nn.Linear(4, width) if settings.step_embedding else None
        self.convolutions = nn.ModuleList(
            DenseGATConv(width, width // settings.heads, settings.heads)
            if settings.denoiser == "gat"
            else DenseGCNConv(width, width)
            for _ in range(settings.layers)
        )
        self.key, self.query = mlp(width, width, width, 1 + _KEY), mlp(width, width, width, 2 + _KEY)
        loops = torch.eye(settings.layers + 1)
        self.register_buffer("path", loops + torch.cat([loops[1:], loops[-1:]]), persistent=False)

    def convolve(self, lines: Tensor) -> Tensor:
        """[..., width] from [..., layers + 1, width]: a user, its parent, and so on. The source is its own parent.

        That path is all that the layers can reach, so this equals message passing on the whole tree with self-loops.
        """
        h = lines.flatten(0, -3)
        for convolution in self.convolutions:
            h = h + F.silu(convolution(h, self.path, add_loop=False))
        return h.view_as(lines)[..., 0, :]

    def keys(self, h: Tensor, states: Tensor, prior: Tensor) -> Tensor:
        """What a placed user offers as a parent. It holds until the user gains a child."""
        return torch.cat([self.key(h + self.state(states)), prior], -1)

    def arriving(self, users: Tensor, places: Tensor, sizes: Tensor) -> Tensor:
        """[B, S, width]: the users at `places` [S], with the embedding of the step that absorbs each."""
        if self.step is None:
            return users[:, places]
        left = (sizes[:, None] - places).clamp(min=1)
        step = torch.broadcast_tensors(places.log1p() / 2, 1 / (1 + places), left.log() / 2, left / sizes[:, None])
        return users[:, places] + self.step(torch.stack(step, -1))

    def queries(self, arriving: Tensor, situations: Tensor, prior: Tensor) -> Tensor:
        """What an absorbed user seeks in a parent, which includes how far to trust P."""
        query = self.query(arriving + self.situation(situations))
        return torch.cat([query[..., :-1], query[..., -1:] * prior], -1)

    @staticmethod
    def score(queries: Tensor, keys: Tensor, idle: Tensor) -> Tensor:
        """[B, S, M]: q . k, plus a learned multiple of the log of the steps since each key was made."""
        slope = queries[..., :1] + keys[:, None, :, 0]
        return torch.baddbmm(slope * idle.log(), queries[..., 1:], keys[..., 1:].mT)

    def forward(self, batch: Batch, users: Tensor, P: Factors, places: Tensor) -> Tensor:
        """[B, S, 2 m]: for the users at `places` [S], the logit of each state, or NEVER if it does not hold then."""
        users, m = users + self.source(users[:, :1]), batch.parents.shape[1]
        own = torch.arange(m, device=users.device)
        line = [own.expand_as(batch.parents)]
        for _ in self.convolutions:
            line.append(batch.parents.gather(1, line[-1]))
        h = self.convolve(take(users[:, :m] + self.arrival(batch.states[:, :, 0]), torch.stack(line, -1)))
        owners = torch.stack(line[:2], -1).flatten(1)
        keys = self.keys(take(h, owners), batch.states.flatten(1, 2), take(P.parent, owners))
        arriving = self.arriving(users, places, batch.sizes)
        queries = self.queries(arriving, batch.situations[:, places], P.child[:, places])
        idle = places[:, None] - own[:, None].expand(m, 2).flatten()
        holds = (idle > 0) & (places[:, None] <= batch.ends.flatten(1)[:, None])
        return self.score(queries, keys, idle.clamp(min=1)).where(holds, NEVER)

    def loss(self, batch: Batch, users: Tensor, P: Factors, places: Tensor) -> Tensor:
        """[B, S]: the cross-entropy of the parent, or the paper's ||Y_t - Yhat_t||^2 (Alg. 1, line 12)."""
        logits, ends = self(batch, users, P, places), batch.ends.flatten(1)
        states = torch.arange(ends.shape[1], device=ends.device).expand_as(ends)
        chosen = ends.new_zeros(len(ends), users.shape[1] + 1).scatter(1, ends, states)[:, places, None]
        allowed = batch.parents[:, places] < places  # if not, Y_t is all zeros
        if self.settings.loss == "cross_entropy":
            return -logits.log_softmax(-1).gather(-1, chosen)[..., 0] * allowed
        Yhat = logits.sigmoid()
        return (Yhat**2).sum(-1) + (1 - 2 * Yhat.gather(-1, chosen)[..., 0]) * allowed

    def draw(self, users: Tensor, P: Factors, sizes: Tensor) -> Tensor:
        """[B, n]: each user's parent in turn (Alg. 2, line 4). A step computes only the two keys that it changes."""
        (B, n, _), on_device = users.shape, partial(torch.as_tensor, device=users.device)
        users, growth, parent = users + self.source(users[:, :1]), Growth(B, n), np.zeros(B, np.int64)
        arriving = self.arriving(users, on_device(np.arange(n)), sizes)
        keys = users.new_zeros(B, n, 1 + _KEY + P.parent.shape[-1])
        # With one row for each user, indexing is several times as quick, and a step is little else.
        x, h, offered, key_rows = (one.flatten(0, 1) for one in (users, torch.zeros_like(users), P.parent, keys))
        for t, (seeker, sought) in enumerate(zip(arriving.split(1, 1), P.child.split(1, 1), strict=True)):
            if t:
                query = self.queries(seeker, on_device(growth.situation()[:, None]), sought)
                parent = self.pick(self.score(query, keys[:, :t], on_device(growth.idle()[:, None]))).cpu().numpy()
            states = on_device(growth.add(parent))
            line = on_device(growth.line(self.settings.layers) + n * growth.each[:, None])
            x[t::n] += self.arrival(states[:, 0])
            h[t::n] = self.convolve(F.embedding(line, x))
            pair = line[:, :2]
            key_rows[pair] = self.keys(F.embedding(pair, h), states, F.embedding(pair, offered))
        return on_device(growth.parents)

    def pick(self, logits: Tensor) -> Tensor:
        """[B] from [B, 1, t]."""
        logits = logits[:, 0]
        if self.settings.pick == "best":
            return logits.argmax(-1)
        total = logits.softmax(-1).cumsum(-1)
        return torch.searchsorted(total, total[:, -1:] * torch.rand_like(total[:, :1]))[:, 0]
