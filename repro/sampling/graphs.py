"""Drawing graphs and molecules, a chunk at a time, so that memory stays bounded."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from repro import data, out_of_memory
from repro.data import files
from repro.data.dataset import Items
from repro.data.given import Given
from repro.errors import ReproError, require_known, require_whole
from repro.evaluation import validity_test
from repro.graphrcg import sampler
from repro.graphrcg.settings import SAMPLER_SETTINGS, Settings
from repro.model import MAX_SAMPLES, Model
from repro.progress import progress_bar
from repro.sampling.steering import Request
from repro.training import devices

_CHUNK = 10_000  # samples that are sorted by size together, and held in packed form
_UNPACKED = 100  # a networkx graph is some hundred times as large as a packed one
_PATIENCE = 1_000  # draws without one valid sample before `valid_only` gives up

log = logging.getLogger("repro")


class GraphGenerator(Model):
    """A model of graphs or of molecules."""

    @property
    def is_valid(self) -> Callable[[Any], bool] | None:
        return validity_test(self.kind, self.info["benchmark"])

    def sample(self, n: Any = None, **options: Any) -> Items:
        """A list of what `stream` gives."""
        with out_of_memory.explained():
            return list(self.stream(n, **options))

    def _write(self, path: str | PathLike[str], n: Any = None, **options: Any) -> tuple[int, int | None]:
        files.check_writable(Path(path), self.network.vocabulary)
        test, tally = self.is_valid, Counter[bool]()

        def counted(item: Any) -> Any:
            tally[bool(test and test(item))] += 1
            return item

        files.write(map(counted, self.stream(n, **options)), Path(path), self.network.vocabulary)
        return tally.total(), tally[True] if test else None

    def stream(
        self,
        n: int,
        *,
        seed: int | None = None,
        valid_only: bool = False,
        nodes: int | None = None,
        like: Given | None = None,
        strength: float | None = None,
        keep: Given | None = None,
        **settings: Any,
    ) -> Iterator[Any]:
        """`n` networkx graphs or SMILES, one at a time, invalid ones included unless `valid_only`.

        A `seed` repeats the draw on the same machine, and `nodes` fixes the size. Samples are neighbours of the
        examples in `like`, the closer the greater the `strength`, or else they complete the subgraphs in `keep`.
        They take these in turn. `settings` changes the sampler, as in `steps=50`.
        """
        require_whole("number of samples", n, 1, MAX_SAMPLES)
        test = self.is_valid if valid_only else None
        if valid_only and test is None:
            raise ReproError(f"{self.info['data']} has no validity test, so valid samples cannot be picked out.")
        if "users" in settings:
            raise ReproError(f"Users are for cascades, and this model makes {self.kind}s.")
        for name in settings:
            require_known("sampler setting", name, SAMPLER_SETTINGS)
        request = Request.of(self.network, nodes, like, strength, keep)
        if request.strength:  # an example's representation is that of a real graph, so it can guide to the end
            settings = {"release": 1.0} | settings
        return _draw(request, n, self.network.settings.but(**settings), devices.chosen_seed(seed), test)


def _draw(request: Request, n: int, settings: Settings, seed: int, test: Callable[[Any], bool] | None) -> Iterator[Any]:
    network, seeds, kept, drawn = request.network, np.random.default_rng(seed), 0, 0
    with progress_bar("sampling", n) as show:
        while missing := n - kept:
            if drawn >= _PATIENCE and not kept:
                raise ReproError(f"None of {drawn:,} samples was valid. Train for longer, or steer less.")
            count = min(missing * (drawn + 1) // (kept + 1), max(missing, _PATIENCE), _CHUNK)
            # Seeded anew for each chunk, since the caller's code runs between them.
            with devices.seeded(int(seeds.integers(devices.MAX_SEED)), network.device):
                sizes, steering = request.draw(np.arange(drawn, drawn + count))
                graphs = sampler.sample(network, sizes, settings, steering, lambda k: show(advance=k))
            for rows in np.array_split(np.arange(count), -(-count // _UNPACKED)):
                for item in data.decode(graphs.select(rows)):
                    drawn += kept < n
                    if kept < n and (test is None or test(item)):
                        kept += 1
                        yield item
            show(completed=kept)
    if test:
        log.info(f"{kept:,} of {drawn:,} draws were valid.")
