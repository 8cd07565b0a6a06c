"""Holding Ctrl-C back until a step is over. In the middle of one, the weights are half updated and cannot be saved."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ECHO = 1.0  # seconds; a launcher may pass on a signal that this process has had already

log = logging.getLogger("repro")


@contextmanager
def deferred() -> Iterator[Callable[[], bool]]:
    """Yield a test of whether Ctrl-C was pressed. If so, it takes effect when the block ends, or on a second press.

    A signal for which the program has a handler of its own is left alone.
    """
    heard: list[float] = []

    def hear(*_: object) -> None:
        heard.append(time.monotonic())
        if heard[-1] - heard[0] > _ECHO:
            raise KeyboardInterrupt
        if len(heard) == 1:
            log.info("Saving after this step. Press Ctrl-C again to stop without that.")

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    held = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    try:
        for number in held:
            signal.signal(number, hear)
        yield lambda: bool(heard)
    finally:
        for number in held:
            signal.signal(number, signal.default_int_handler)
    if heard:
        raise KeyboardInterrupt
