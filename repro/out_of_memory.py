"""Running out of memory, as a message. NumPy, PyTorch's CPU allocator and CUDA each raise an error of their own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from repro.errors import ReproError

_FAILED = re.compile(r"DefaultCPUAllocator|out of memory|std::bad_alloc")


@contextmanager
def explained(advice: str = "Close other programs, or use fewer or smaller graphs.") -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _FAILED.search(str(error)):
            raise
        raise ReproError(f"There is not enough memory. {advice}") from None
