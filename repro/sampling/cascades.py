"""Drawing cascades, on given users or on synthetic ones."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from repro import out_of_memory
from repro.data.cascades import files as cascade_files
from repro.data.cascadeset import MAX_USERS, Cascades, Users
from repro.errors import ReproError, require_whole
from repro.model import MAX_SAMPLES, Model
from repro.progress import progress_bar
from repro.training import devices
from repro.training.team import Team


class CascadeGenerator(Model):
    """A model of cascades."""

    def sample(
        self,
        n: Any = None,
        *,
        seed: int | None = None,
        valid_only: bool = False,
        nodes: int | None = None,
        users: Any = None,
        **others: Any,
    ) -> Cascades:
        """`n` cascades on synthetic users, `nodes` in each if that is given, or else on the `users` of a table.

        The table is a file or a DataFrame. Its groups of users are taken in turn, by default once each. Every sample
        is a tree, so `valid_only` changes nothing. A `seed` repeats the draw on the same machine.
        """
        if others:
            raise ReproError(f"A model of cascades takes no {' or '.join(others)}.")
        if users is not None and nodes is not None:
            raise ReproError("The users decide each cascade's size, so they exclude a number of nodes.")
        if n is not None or users is None:
            require_whole("number of samples", n, 1, MAX_SAMPLES)
        network = self.network
        with devices.seeded(seed, network.device), out_of_memory.explained():
            given = self._synthetic(n, nodes) if users is None else _in_turn(users, n)
            if missing := [name for name in network.features if name not in given.features]:
                raise ReproError(f"The model needs profile columns that these users lack: {', '.join(missing)}.")
            columns = [given.features.index(name) for name in network.features]
            seen = Users(network.features, given.sizes, given.profiles[:, columns])
            with progress_bar("sampling", len(given)) as show:
                return Cascades(given, network.generate(seen, lambda k: show(advance=k)).parents)

    def _write(self, path: Path, n: Any, team: Team, **options: Any) -> tuple[int, int | None]:
        from repro.metrics.cascades import is_tree

        if not team.leads:  # cascades have no seed for each batch, so the leader draws them all
            return 0, None
        cascade_files.check_writable(path)
        cascades = self.sample(n, **options)
        cascade_files.write(cascades, path)
        return len(cascades), int(is_tree(cascades).sum())

    def _synthetic(self, n: int, nodes: int | None) -> Users:
        population = self.network.population
        size = None if nodes is None else require_whole("number of nodes", nodes, 1, MAX_USERS)
        sizes = population.draw_sizes(n) if size is None else np.full(n, size)
        _require_rows(sizes)
        return population.draw(sizes)


def _in_turn(given: Any, n: int | None) -> Users:
    users = given if isinstance(given, Users) else cascade_files.read_users(given)
    if n is None:
        return users
    turns = np.arange(n) % len(users)
    _require_rows(users.sizes[turns])
    return users.select(turns) if n <= len(users) else replace(users.select(turns), cascade_ids=None)  # or ids repeat


def _require_rows(sizes: np.ndarray) -> None:
    if (rows := int(sizes.sum())) > cascade_files.MAX_ROWS:
        raise ReproError(f"These cascades would have {rows:,} users, and the limit is {cascade_files.MAX_ROWS:,}.")
