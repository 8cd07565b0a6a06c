"""What long work says as it goes: one progress bar, on standard error and only to a terminal, and its warnings."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress

from repro.training import launch


@contextmanager
def progress_bar(description: str, total: float) -> Iterator[Callable[..., None]]:
    """Yield `update(completed=, advance=, description=)`."""
    console = Console(stderr=True, force_jupyter=False)
    hidden = not console.file.isatty() or launch.rank() > 0
    with Progress(console=console, disable=hidden, transient=True, refresh_per_second=2) as bar:
        yield partial(bar.update, bar.add_task(description, total=total))


@contextmanager
def without_warnings() -> Iterator[None]:
    """Hold back what the package logs, errors aside."""
    log = logging.getLogger("repro")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
