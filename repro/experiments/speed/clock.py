"""Timing work by the wall clock, on any device."""

import time
from collections.abc import Callable

import torch

CPU = torch.device("cpu")


def once(work: Callable[[], object], device: torch.device = CPU) -> float:
    """The seconds until the device has finished `work`."""
    began = _now(device)
    work()
    return _now(device) - began


def repeated(work: Callable[[], object], seconds: float, device: torch.device = CPU) -> float:
    """The mean seconds of a call, over at least `seconds`. A first call, which allocates and compiles, is left out."""
    work()
    times = [once(work, device)]
    while sum(times) < seconds:
        times.append(once(work, device))
    return sum(times) / len(times)


def _now(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()
