"""The features of DiGress (Vignac et al. 2023, Appendix B): cycle counts, the Laplacian's spectrum, and valences."""

import torch
from torch import Tensor
from torch.nn import functional as F

from repro.graphrcg.pairs import Layout

NODE_FEATURES, GRAPH_FEATURES = 7, 12
_EIGENVALUES, _EIGENVECTORS = 5, 2


@torch.no_grad()
def features(X: Tensor, bonds: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    """Features of nodes [B, n, NODE_FEATURES] and of graphs [B, GRAPH_FEATURES], from X [K, B, n] and bonds.

    A valence weights edge class k by k. Networks know no elements, so the sum of the nodes' class numbers, which
    rise with the atomic number, stands for the molecular weight.
    """
    A, n = bonds.sum(0), layout.mask.sum(-1, keepdim=True)
    through, total = cycles(A)
    components, values, largest, vectors = spectrum(A, layout.mask)
    valence = torch.einsum("kbij,k->bi", bonds, torch.arange(1.0, len(bonds) + 1, device=A.device))
    weight = torch.einsum("kbi,k->b", X * layout.mask, torch.arange(1.0, len(X) + 1, device=A.device))
    nodes = torch.cat([through.log1p(), largest[..., None], vectors, valence[..., None] / 4], -1)
    graphs = [total.log1p(), components[:, None].log(), values, valence.sum(-1, keepdim=True) / n, weight[:, None] / n]
    return nodes, torch.cat(graphs, -1)


def cycles(A: Tensor) -> tuple[Tensor, Tensor]:
    """The 3- to 5-cycles through each node [B, n, 3], and the 3- to 6-cycles of each graph [B, 4].

    Each count is that of the closed walks, less those that revisit a node (Chang and Fu 2003).
    """
    A = A.double()  # the differences of large counts must be exact
    d, A2 = A.sum(-1), A @ A
    A3 = A2 @ A
    w3, w4, w5, w6 = ((P * Q).sum(-1) for P, Q in ((A2, A), (A2, A2), (A2, A3), (A3, A3)))

    def around(M: Tensor, v: Tensor) -> Tensor:
        return (M @ v[..., None])[..., 0]

    c4 = w4 - d * (d - 1) - around(A, d)
    c5 = w5 - 2 * w3 * d - around(A, w3) - 2 * around(A * A2, d) + 5 * w3
    c6 = w6 - 3 * w3**2 + 9 * (A * A2**2).sum(-1) - 6 * d * w4 + 6 * w4 - 4 * w3
    c6 = c6 + 4 * d**3 + 3 * A3.sum(-1) - 12 * d**2 + 4 * d
    through = torch.stack([w3, c4, c5], -1) / 2
    total = torch.cat([through.sum(1) / torch.arange(3, 6, device=A.device), c6.sum(1, keepdim=True) / 12], -1)
    return through.float(), total.float()


def spectrum(A: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The number of components, the next eigenvalues, who is in the largest component, and the next eigenvectors."""
    n = A.shape[-1]
    # Padding gets an eigenvalue above any of the graph's, so it sorts last.
    values, vectors = torch.linalg.eigh((torch.diag_embed(A.sum(-1) + 2 * n * (1 - mask)) - A).double())
    null, real = values < 1e-7, values < 1.5 * n
    components = null.sum(-1)
    share = (vectors**2 * null[:, None]).sum(-1) + 2 * (1 - mask)  # 1 / the size of the node's component
    largest = share < share.amin(-1, keepdim=True) + 1e-8
    following = components[:, None] + torch.arange(_EIGENVALUES, device=A.device)
    values = F.pad(values * real, (0, _EIGENVALUES)).gather(1, following)
    vectors = F.pad(vectors * real[:, None], (0, _EIGENVECTORS))
    vectors = vectors.gather(2, following[:, None, :_EIGENVECTORS].expand(-1, n, -1))
    return components.float(), values.float().log1p(), largest.float(), vectors.float()
