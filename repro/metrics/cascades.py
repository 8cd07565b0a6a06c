"""Scores for generated cascades: MMDs, distances between shapes, and the shares that are valid, unique and novel."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from repro.data.cascadeset import Cascades, join
from repro.data.forests import depths, subtree_sizes
from repro.data.graphset import Integers
from repro.errors import ReproError
from repro.metrics import trees

SIGMA = {"degree": 1.0, "edit": 0.5}
Floats = NDArray[np.floating]


@dataclass(frozen=True, eq=False)
class Shapes:
    """One figure for each cascade. A source alone has a breadth of 1, and 0 for the rest."""

    size: Integers
    depth: Integers  # the most steps from the source to a user
    breadth: Floats  # the share of the users in the fullest level
    virality: Floats  # the mean distance between two users
    on_root: Floats  # the share of the other users whose parent is the source


def evaluate(samples: Cascades, reference: Cascades, train: Cascades | None = None) -> dict[str, float]:
    """Every score that applies: "novel" needs `train`, and "degree_paired" one sample on each reference's users.

    A sample that is not a tree counts against "valid", "unique" and "novel", and has no part in the distances.
    """
    from scipy.stats import wasserstein_distance  # slow to import, and sampling needs only `is_tree`

    valid = is_tree(samples)
    if not valid.any():
        raise ReproError("None of the samples is a tree." if len(samples) else "There are no samples to score.")
    if not len(reference):
        raise ReproError("There are no reference cascades to score against.")
    if not all(is_tree(real).all() for real in (reference, train) if real is not None):
        raise ReproError("Every reference and training cascade must be a tree.")
    drawn = samples.select(np.flatnonzero(valid))
    scores = {"degree": degree_mmd(drawn, reference)}
    if (paired := paired_degree_mmd(drawn, reference)) is not None:
        scores["degree_paired"] = paired
    scores["edit"] = edit_mmd(drawn, reference)
    scores["mmd"] = (scores["degree"] + scores["edit"]) / 2
    ours, theirs = shapes(drawn), shapes(reference)
    for name in ("depth", "breadth", "virality"):
        scores[name] = float(wasserstein_distance(getattr(ours, name), getattr(theirs, name)))
    forms = isomorphism_classes(drawn if train is None else join(drawn, train))
    forms, known = forms[: len(drawn)], forms[len(drawn) :]
    scores |= {"valid": float(valid.mean()), "unique": len(np.unique(forms)) / len(samples)}
    if train is not None:
        scores["novel"] = int(np.isin(forms, known, invert=True).sum()) / len(samples)
    return scores


def is_tree(cascades: Cascades) -> NDArray[np.bool_]:
    """[K], whether a cascade has one source, from which every user can be reached."""
    member = cascades.users.member
    outside = (cascades.parents < -1) | (cascades.parents >= cascades.sizes[member])
    lost = outside | (depths(np.where(outside, -1, cascades.parent_rows)) < 0)
    sources, faults = (np.bincount(member[flags], minlength=len(cascades)) for flags in (cascades.parents == -1, lost))
    return (sources == 1) & (faults == 0)


def out_degrees(cascades: Cascades) -> Integers:
    """[N], each user's number of children."""
    return np.bincount(cascades.parent_rows[cascades.parents >= 0], minlength=len(cascades.parents))


def isomorphism_classes(cascades: Cascades) -> Integers:
    """[K], equal for two cascades exactly if they are isomorphic as rooted trees."""
    return trees.classes(cascades.parent_rows)[cascades.parents < 0]


def shapes(cascades: Cascades) -> Shapes:
    """Virality is 2 Σ z (n - z) / (n (n - 1)) over the subtree sizes z, as z (n - z) paths use the edge above one."""
    n, starts, member = cascades.sizes, cascades.users.starts, cascades.users.member
    depth, z = depths(cascades.parent_rows), subtree_sizes(cascades.parent_rows)
    levels = np.bincount(starts[member] + depth, minlength=len(depth))
    others = np.maximum(n - 1, 1)
    return Shapes(
        size=n,
        depth=np.maximum.reduceat(depth, starts),
        breadth=np.maximum.reduceat(levels, starts) / n,
        virality=2 * np.add.reduceat(z * (n[member] - z), starts) / n / others,
        on_root=out_degrees(cascades)[cascades.parents < 0] / others,
    )


def degree_mmd(a: Cascades, b: Cascades) -> float:
    """GraphRNN's: k = exp(-d² / 2σ²), with d the earth mover's distance between histograms of out-degree."""
    both = join(a, b)
    degrees = out_degrees(both)
    order = np.maximum.reduceat(degrees, both.users.starts).argsort()
    blocks = trees.degree_distances(degrees[both.users.rows(order)], both.sizes[order])
    return _mmd(blocks, _weights(a, b)[order], lambda d: d**2 / (2 * SIGMA["degree"] ** 2))


def edit_mmd(a: Cascades, b: Cascades) -> float:
    """k = exp(-d / σ), with d the normalised upper bound on the edit distance."""
    both = join(a, b)
    return _mmd(trees.edit_distances(both.parent_rows, both.sizes), _weights(a, b), lambda d: d / SIGMA["edit"])


def paired_degree_mmd(a: Cascades, b: Cascades) -> float | None:
    """That of PDDM's authors, or None unless the two sets are on the same users, cascade for cascade.

    Between the out-degrees x and y of a pair, it is the MMD with k = exp(-10 (x - y)²), plus 0.02 times their
    Wasserstein distance. This is the mean over the pairs. Cascades whose users look alike are paired in their order.
    """
    if not np.array_equal(np.sort(a.sizes), np.sort(b.sizes)):
        return None
    features = [name for name in a.users.features if name in b.users.features]
    ours, theirs = (sorted(_degrees_by_users(one, features), key=lambda pair: pair[0]) for one in (a, b))
    total = 0.0
    for (users, x), (others, y) in zip(ours, theirs, strict=True):
        if users != others:
            return None
        h = (np.bincount(x, minlength=len(x)) - np.bincount(y, minlength=len(y))) / len(x)
        # Two degrees apart, the kernel is e^-40, which is below rounding.
        total += h @ h + 2 * np.exp(-10) * h[1:] @ h[:-1] + 0.02 * np.abs(h.cumsum()).sum()
    return float(total / len(a))


def _degrees_by_users(cascades: Cascades, features: list[str]) -> list[tuple[bytes, Integers]]:
    """Each cascade's out-degrees, after a key for its users that their order does not change."""
    users = cascades.users
    profiles = users.profiles[:, [users.features.index(name) for name in features]].astype(np.float32)
    parts = (np.split(rows, users.starts[1:]) for rows in (profiles, out_degrees(cascades)))
    return [(len(x).to_bytes(4) + np.sort(rows, axis=0).tobytes(), x) for rows, x in zip(*parts, strict=True)]


def _weights(a: Cascades, b: Cascades) -> Floats:
    return np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)])


def _mmd(blocks: trees.Blocks, w: Floats, exponent: Callable[[Floats], Floats]) -> float:
    """|wᵀ K w| for k = exp(-exponent(d)): the squared MMD with the diagonal left in, as for graphs."""
    total = 0.0
    for start, d in blocks:
        k = np.expm1(-exponent(d))  # as w sums to 0, K - 1 may stand for K, which keeps the digits of a small score
        k[:, len(k) :] *= 2  # for the mirror image, below the diagonal
        total += float(w[start : start + len(k)] @ k @ w[start:])
    return abs(total)
