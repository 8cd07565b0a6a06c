"""MMD under the Neighbourhood Subgraph Pairwise Distance Kernel (Costa and De Grave, 2010), as GDSS sets it.

An atom's signature at radius r hashes the atoms and bonds around it, shell by shell. Each ordered pair of atoms
(v, u) at distance d counts two features for each r: the unordered pair of signatures, and u's alone. Features are
hashed to 16 bits, each (r, d) block is scaled to unit length, and so is their union φ. The kernel is linear, so

    MMD² = |mean φ(samples) - mean φ(reference)|²

needs no kernel matrix. A batch of molecules is handled as one sparse graph. The hash is fixed, whereas that of
the reference implementation, EDeN, changes between processes and moves its scores by about 1%.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from repro.data.batches import map_batches
from repro.data.chemistry import parse
from repro.errors import ReproError

REACH = 4  # the largest radius, and the largest distance, in bonds
FEATURES = 1 << 16

Array = NDArray[Any]


def distance(a: Array, b: Array) -> float:
    """The biased MMD² between two sets, from their `mean_features`. Its bias falls as 1/n + 1/m."""
    return float(np.square(a - b).sum())


def mean_features(smiles: Sequence[str]) -> Array:
    """The mean of φ over the molecules."""
    if not len(smiles):
        raise ReproError("NSPDK needs at least one valid molecule on each side.")
    return sum(map_batches(_sum_features, smiles), np.zeros(FEATURES)) / len(smiles)


def _sum_features(smiles: Sequence[str]) -> Array:
    owner, elements, bonds = _union(smiles)
    levels = list(_levels(elements, bonds))
    keys, values = [], []  # A key is a molecule's number, followed by the 16 bits of a feature.
    for d, (shell, _) in enumerate(levels):
        sources, targets = shell.nonzero()
        for r, (rim, signature) in enumerate(levels):
            exists = np.diff(rim.indptr) > 0  # An atom has a signature at radius r only if some atom is that far away.
            both = exists[sources] & exists[targets]
            v, u = sources[both], targets[both]
            features = np.stack([_hash(r, d, signature[v] + signature[u]), _hash(r, d, signature[u], 0)]) % FEATURES
            block, counts = np.unique(owner[v] * FEATURES + features.astype(np.int64), return_counts=True)
            keys.append(block)
            values.append(_unit_length(block, counts))
    # Where two blocks collide, EDeN keeps the later value.
    merged, last = np.unique(np.concatenate(keys)[::-1], return_index=True)
    return np.bincount(merged % FEATURES, _unit_length(merged, np.concatenate(values)[::-1][last]), FEATURES)


def _union(smiles: Sequence[str]) -> tuple[Array, Array, Array]:
    """Each atom's molecule and element, and rows (i, j, order). Rounding down makes aromatic bonds single."""
    owner: list[int] = []
    elements: list[int] = []
    bonds = []
    for k, one in enumerate(smiles):
        if (mol := parse(one)) is None:
            raise ReproError(f"NSPDK takes valid molecules only, but RDKit rejects {one!r}.")
        first, size = len(owner), mol.GetNumAtoms()
        owner += [k] * size
        elements += [atom.GetAtomicNum() for atom in map(mol.GetAtomWithIdx, range(size))]
        for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
            bonds += [first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx(), int(bond.GetBondTypeAsDouble())]
    return np.array(owner), np.array(elements), np.array(bonds, np.int64).reshape(-1, 3)


def _levels(elements: Array, bonds: Array) -> Iterator[tuple[sparse.csr_array, Array]]:
    """For r = 0 to 4: which pairs of atoms are exactly r bonds apart, and each atom's signature at radius r.

    A sum of hashes stands for a multiset, so a product with a matrix of neighbourhoods replaces sorting them.
    """
    ends = bonds[:, :2].ravel()
    incidence = sparse.csr_array(
        (np.ones(len(ends), bool), (ends, np.arange(len(ends)) // 2)), shape=(len(elements), len(bonds))
    )
    atom_codes, bond_codes = _hash(elements, np.diff(incidence.indptr)), _hash(bonds[:, 2])
    ball, signature = sparse.eye_array(len(elements), dtype=bool, format="csr"), atom_codes
    yield ball, signature
    for _ in range(REACH):
        touched = ball @ incidence
        wider = ball + touched @ incidence.T
        signature = _hash(signature, touched @ bond_codes, wider @ atom_codes)
        yield wider > ball, signature
        ball = wider


def _unit_length(keys: Array, values: Array) -> Array:
    """Scale the values of each molecule to unit length."""
    owner = keys // FEATURES
    return values / np.sqrt(np.bincount(owner, np.square(values)))[owner]


def _hash(*parts: ArrayLike) -> Array:
    """Hash a tuple of integers, element by element, with SplitMix64's mixing function."""
    x = np.zeros(1, np.uint64)
    for part in parts:
        x = x + np.asarray(part, np.uint64) + 0x9E3779B97F4A7C15
        x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
        x = (x ^ (x >> 27)) * 0x94D049BB133111EB
        x ^= x >> 31
    return x
