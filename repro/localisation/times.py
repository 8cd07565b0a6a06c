"""The order in which a cascade's users were infected, and times for generated cascades, which have none."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from repro.data.cascadeset import Cascades
from repro.data.forests import depths
from repro.data.graphset import Integers
from repro.errors import ReproError


def in_time_order(cascades: Cascades, rng: Generator) -> Cascades:
    """The users by delay. Among equal delays a parent precedes its child, and the rest is random, never by row."""
    delays, parents = _delays(cascades), cascades.parent_rows
    # Depth counts only along edges without a wait. Full depth would put the source's children first in every tie.
    ties = depths(np.where(delays == delays[parents], parents, -1)) + rng.random(len(parents))
    return cascades.reordered(np.lexsort((ties, delays, cascades.users.member)))


def with_borrowed_times(cascades: Cascades, real: Cascades, rng: Generator) -> Cascades:
    """Each user follows their parent after the wait of a random real user in the same role.

    Real cascades run at very different speeds, so a wait is counted in the mean delay of its own cascade.
    """
    delays, member = _delays(real), real.users.member
    pace = np.bincount(member, delays) / real.sizes
    followers, roles = _roles(real)
    waits = (delays - delays[real.parent_rows])[followers] / np.where(pace > 0, pace, 1)[member[followers]]

    children, wanted = _roles(cascades)
    borrowed = np.empty(len(children))
    for role in np.unique(wanted):
        lenders = waits[roles == role] if role in roles else waits
        borrowed[wanted == role] = rng.choice(lenders, np.count_nonzero(wanted == role))
    n = len(cascades.parents)
    forest = csr_array((borrowed, (cascades.parent_rows[children], children)), shape=(n, n))
    return replace(cascades, delays=dijkstra(forest, indices=np.flatnonzero(cascades.parents < 0), min_only=True))


def _roles(cascades: Cascades) -> tuple[Integers, Integers]:
    """The rows of all but the sources, and for each one of four roles: is its parent the source, and has it a child?"""
    rows = np.flatnonzero(cascades.parents >= 0)
    parents = cascades.parent_rows[rows]
    return rows, 2 * (cascades.parents[parents] < 0) + np.isin(rows, parents)


def _delays(cascades: Cascades) -> NDArray[np.floating]:
    if cascades.delays is None:
        raise ReproError("Source localisation needs the delays of the real cascades, and these have none.")
    return cascades.delays
