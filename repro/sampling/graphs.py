"""Drawing graphs and molecules, a chunk at a time, so that memory stays bounded."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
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
from repro.training.team import ALONE, Team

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

    def _write(self, path: Path, n: Any, team: Team, **options: Any) -> tuple[int, int | None]:
        if not team.leads:
            return len(self.sample(n, team=team, **options)), None
        files.check_writable(path, self.network.vocabulary)
        test, tally = self.is_valid, Counter[bool]()

        def counted(item: Any) -> Any:
            tally[bool(test and test(item))] += 1
            return item

        files.write(map(counted, self.stream(n, team=team, **options)), path, self.network.vocabulary)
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
        team: Team = ALONE,
        **settings: Any,
    ) -> Iterator[Any]:
        """`n` networkx graphs or SMILES, one at a time, invalid ones included unless `valid_only`.

        A `seed` repeats the draw on the same machine, and `nodes` fixes the size. Samples are neighbours of the
        examples in `like`, the closer the greater the `strength`, or else they complete the subgraphs in `keep`.
        They take these in turn. `settings` changes the sampler, as in `steps=50`. A `team`, which `write` gives under
        torchrun, shares the drawing, and its leader gets every sample.
        """
        n = require_whole("number of samples", n, 1, MAX_SAMPLES)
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
        chosen, seed = self.network.settings.but(**settings), team.agree(devices.chosen_seed(seed))
        team.require_same(
            model=(self.info["fingerprint"], self.info.get("weights_sha256")),
            options=(n, valid_only, request.nodes, request.strength, chosen),
            examples=[given and given.fingerprint for given in (request.like, request.keep)],
            device=self.network.device.type,
        )
        return _draw(request, n, chosen, seed, test, team)


def _draw(
    request: Request, n: int, settings: Settings, seed: int, test: Callable[[Any], bool] | None, team: Team
) -> Iterator[Any]:
    network, seeds, kept, drawn = request.network, np.random.default_rng(seed), 0, 0
    with progress_bar("sampling", n) as show:
        while missing := n - kept:
            if drawn >= _PATIENCE and not kept:
                raise ReproError(f"None of {drawn:,} samples was valid. Train for longer, or steer less.")
            count = min(missing * (drawn + 1) // (kept + 1), max(missing, _PATIENCE), _CHUNK)
            # Seeded anew for each chunk, since the caller's code runs between them.
            with devices.seeded(int(seeds.integers(devices.MAX_SEED)), network.device):
                sizes, steering = request.draw(np.arange(drawn, drawn + count))
                team.copy({"sizes": sizes})  # unlike GPUs draw differently from one seed
                graphs = sampler.sample(network, sizes, settings, steering, lambda k: show(advance=k * team.size), team)
            for rows in np.array_split(np.arange(count), -(-count // _UNPACKED)) if team.leads else ():
                for item in data.decode(graphs.select(rows)):
                    drawn += kept < n
                    if kept < n and (test is None or test(item)):
                        kept += 1
                        yield item
            kept, drawn = team.agree((kept, drawn))
            show(completed=kept)
    if test:
        log.info(f"{kept:,} of {drawn:,} draws were valid.")
