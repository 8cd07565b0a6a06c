"""theta_2: given the tree on the users before v_t, which of them is its parent?

The absorbed user is linked to every placed one, and the attention on those links is the prediction. Messages pass from
parent to child only, so a later user never changes an earlier one's vector, and one masked pass scores every step.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv

from repro.pddm.batches import Batch
from repro.pddm.growth import SITUATION, STATE, Growth
from repro.pddm.layers import NEVER, mlp, take
from repro.pddm.prior import Factors
from repro.pddm.settings import Settings

_KEY = 16


class Denoiser(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.source = nn.Linear(width, width, bias=False)
        self.arrival, self.state = nn.Linear(STATE, width), nn.Linear(STATE, width)
        self.situation = nn.Linear(SITUATION, width)
        self.step = nn.Linear(4, width) if settings.step_embedding else None
        self.convolutions = nn.ModuleList(
            GATConv(width, width // settings.heads, settings.heads, add_self_loops=False)
            if settings.denoiser == "gat"
            else GCNConv(width, width, normalize=False)  # every in-degree is 2, so normalising would only halve
            for _ in range(settings.layers)
        )
        self.key, self.query = mlp(width, width, width, 1 + _KEY), mlp(width, width, width, 2 + _KEY)

    def convolve(self, x: Tensor, parents: Tensor) -> Tensor:
        """[B, m, width] after message passing on the trees `parents` [B, m], with self-loops."""
        nodes = torch.arange(parents.numel(), device=x.device)
        senders = (parents + nodes.view_as(parents)[:, :1]).flatten()
        edges, h = torch.stack([torch.cat([nodes, senders]), nodes.repeat(2)]), x.flatten(0, 1)
        for convolution in self.convolutions:
            h = h + F.silu(convolution(h, edges))
        return h.view_as(x)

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
        h = self.convolve(users[:, :m] + self.arrival(batch.states[:, :, 0]), batch.parents)
        own = torch.arange(m, device=h.device)
        owners = torch.stack([own.expand_as(batch.parents), batch.parents], -1).flatten(1)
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
        (B, n, _), device = users.shape, users.device
        users, places = users + self.source(users[:, :1]), torch.arange(n, device=device)
        arriving, growth = self.arriving(users, places, sizes), Growth(B, n)
        x, h, made = torch.zeros_like(users), torch.zeros_like(users), users.new_zeros(B, 1, n)
        keys, each = users.new_zeros(B, n, 1 + _KEY + P.parent.shape[-1]), torch.arange(B, device=device)[:, None]
        path = (torch.arange(self.settings.layers + 1, device=device) + 1).clamp(max=self.settings.layers).repeat(B, 1)
        parent = np.zeros(B, np.int64)
        for t in range(n):
            if t:
                situation = torch.as_tensor(growth.situation(), device=device)[:, None]
                query = self.queries(arriving[:, t : t + 1], situation, P.child[:, t : t + 1])
                parent = self.pick(self.score(query, keys[:, :t], t - made[..., :t])[:, 0]).cpu().numpy()
            states, ancestors = torch.as_tensor(growth.add(parent), device=device), [np.full(B, t)]
            for _ in self.convolutions:
                ancestors.append(growth.parents[growth.each, ancestors[-1]])
            line = torch.as_tensor(np.array(ancestors).T, device=device)
            x[:, t] = users[:, t] + self.arrival(states[:, 0])
            h[:, t] = self.convolve(x[each, line], path)[:, 0]
            pair = each, line[:, :2]
            keys[pair], made[:, 0][pair] = self.keys(h[pair], states, P.parent[pair]), t
        return torch.as_tensor(growth.parents, device=device)

    def pick(self, logits: Tensor) -> Tensor:
        """[B] from [B, t]."""
        if self.settings.pick == "best":
            return logits.argmax(-1)
        total = logits.softmax(-1).cumsum(-1)
        return torch.searchsorted(total, total[:, -1:] * torch.rand_like(total[:, :1]))[:, 0]
