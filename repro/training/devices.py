"""Choosing a device, seeding it, naming it, and replaying a step on a GPU without Python."""

import ctypes
import platform
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

import torch
from torch import Tensor

from repro.errors import ReproError, require_known, require_whole
from repro.training import launch

MAX_SEED = 2**32 - 1  # PyTorch's CPU generator keeps 32 bits of a seed
_MOST_LANES = 4  # more threads than this mostly wait for the interpreter

T = TypeVar("T")


def choose(name: str | None = None, *, cascades: bool = False) -> torch.device:
    """The named device, or else the GPU if there is one. Models of `cascades` take small steps that suit a CPU."""
    name = name or ("cuda" if torch.cuda.is_available() and not cascades else "cpu")
    require_known("device", name, ("cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        raise ReproError("PyTorch finds no CUDA GPU. Use the device 'cpu', or install a CUDA build of PyTorch.")
    if name == "cpu":
        _keep_freed_memory()
    elif launch.size() > 1:
        if launch.local_rank() >= (count := torch.cuda.device_count()):
            raise ReproError(f"Each process needs its own GPU, and PyTorch finds {count}. Lower --nproc-per-node.")
        torch.cuda.set_device(launch.local_rank())
    return torch.device(name)


def _keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the system, which costs a tenth of a step in page faults."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 2**25)
        libc.mallopt(trim_threshold, 2**29)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return f"{threads} CPU core{'s' * (threads > 1)} ({platform.machine()})"


def chosen_seed(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else require_whole("seed", seed, 0, MAX_SEED)


@contextmanager
def seeded(seed: int | None, device: torch.device) -> Iterator[None]:
    """Draw from `seed`, or from a new one, inside the block, and leave the caller's random state as it was."""
    seed = chosen_seed(seed)
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        yield


def finish(chains: Sequence[Iterator[T]], device: torch.device) -> Iterator[T]:
    """The last item of each chain, in order. A CPU runs several side by side.

    Small operations barely gain from a second thread, whereas whole chains gain in proportion.
    """
    threads, stopped = torch.get_num_threads(), Event()
    lanes = max(1, min(threads, len(chains), _MOST_LANES if device.type == "cpu" else 1))

    def last(chain: Iterator[T]) -> T:
        for item in chain:
            if stopped.is_set():
                break
        return item

    pool = ThreadPoolExecutor(lanes, initializer=torch.set_num_threads, initargs=(threads // lanes,))
    try:
        yield from pool.map(last, chains) if lanes > 1 else map(last, chains)
    finally:
        stopped.set()  # so that Ctrl-C waits for one step, and not for a whole chain
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


def captured(steps: list[Callable[[], None]]) -> list[Callable[[], None]]:
    """Each step as a CUDA graph. Networks this small otherwise wait on kernel launches.

    Every step is run twice first, since compiling and allocating cannot be recorded.
    """
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for step in steps * 2:
            step()
    torch.cuda.current_stream().wait_stream(stream)
    pool = torch.cuda.graph_pool_handle()  # shared safely: no step leaves a result in it
    graphs = [torch.cuda.CUDAGraph() for _ in steps]
    for graph, step in zip(graphs, steps, strict=True):
        with torch.cuda.graph(graph, pool, stream):
            step()
    return [graph.replay for graph in graphs]


def replayed(function: Callable[..., T], *inputs: Tensor) -> Callable[..., T]:
    """`function` as a CUDA graph, for tensors like these `inputs`. Each call overwrites the last one's result."""
    held = [one.clone() for one in inputs]
    results: list[T] = []

    @torch.inference_mode()
    def step() -> None:
        results[:] = [function(*held)]

    with torch.inference_mode(False):  # recording makes tensors for the random generator, which training updates too
        (replay,) = captured([step])

    def call(*given: Tensor) -> T:
        for old, new in zip(held, given, strict=True):
            old.copy_(new)
        replay()
        return results[0]

    return call
