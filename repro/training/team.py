"""The processes that torchrun started for one job, and what they tell each other. Rank 0 leads.

All make the same calls in the same order. Each call opens with the same small all-reduce, which a process that has
failed joins from wherever it is. So the others hear of the failure at their next call, and none waits for ever.
Messages go over gloo, which never waits for a GPU, and as JSON or safetensors, where PyTorch's own would be pickles.
"""

import atexit
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import Any, TypeVar

import safetensors.torch
import torch
from torch import Tensor
from torch import distributed as dist

from repro.errors import ReproError
from repro.progress import without_warnings
from repro.training import devices, launch

_JOINING = timedelta(minutes=5)
_PATIENCE = timedelta(hours=6)  # the leader may be writing millions of molecules

# By PyTorch's default group, which a script may replace, and the type of device. They outlast a `together` block:
# an open connection shows at once that a process has ended, where a new group would wait for it with all its patience.
_groups: dict[tuple[Any, str], Any] = {}

T = TypeVar("T")


class Team:
    """In a team of one, no call does anything but return what it was given."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size, self.leads = rank, size, rank == 0
        self._broken = False

    def most(self, value: float) -> float:
        """The greatest of the processes' values."""
        return value if self.size == 1 else self._meet(value)

    def share(self, content: bytes, source: int = 0) -> bytes:
        """The `content` that the process of rank `source` gave."""
        if self.size == 1:
            return content
        self._meet()
        return self._broadcast(content, source)

    def gather(self, content: bytes) -> list[bytes]:
        """Every process's `content`, by rank."""
        return [self.share(content, source) for source in range(self.size)]

    def agree(self, value: T) -> T:
        """The leader's `value`, which JSON must be able to hold."""
        told = self.share(json.dumps(value).encode())
        return value if self.leads else json.loads(told)

    def require_same(self, **values: Any) -> None:
        """Refuse to go on unless all the processes give these values."""
        own = json.dumps({name: repr(value) for name, value in values.items()})
        first, *others = map(json.loads, self.gather(own.encode()))
        for rank, other in enumerate(others, 1):
            if unlike := [name for name in first if first[name] != other.get(name)]:
                raise ReproError(
                    f"Process {rank} differs from process 0 in {', '.join(unlike)}. "
                    "Give every machine the same command, the same files and the same kind of device."
                )

    def copy(self, tensors: dict[str, Tensor]) -> None:
        """Overwrite these tensors with the leader's."""
        if self.size > 1:
            content = self.share(safetensors.torch.save(tensors) if self.leads else b"")
            if not self.leads:
                for name, tensor in safetensors.torch.load(content).items():
                    tensors[name].copy_(tensor)

    def average(self, tensor: Tensor) -> None:
        """Overwrite the tensor with its mean over the processes."""
        if self.size > 1:
            self._meet()
            self._call(dist.all_reduce, tensor)
            tensor.div_(self.size)

    def describe(self, device: torch.device) -> str:
        """The hardware of all the processes, such as "2 × NVIDIA H100"."""
        names = Counter(self.gather(devices.describe(device).encode()))
        return " + ".join(f"{count} × " * (self.size > 1) + name.decode() for name, count in names.items())

    def _meet(self, value: float = 0.0, failure: str = "") -> float:
        """The greatest `value`. If any process brings a `failure`, all raise that of the lowest rank."""
        said = torch.tensor([value, self.size - self.rank if failure else 0], dtype=torch.float64)
        self._call(dist.all_reduce, said, op=dist.ReduceOp.MAX)
        greatest, failed = said.tolist()
        if failed:
            self._broken = True
            raise ReproError(json.loads(self._broadcast(json.dumps(failure).encode(), self.size - int(failed))))
        return greatest

    def _broadcast(self, content: bytes, source: int) -> bytes:
        self._call(dist.broadcast, length := torch.tensor(len(content)), src=source)
        buffer = bytearray(content if self.rank == source else int(length))
        if buffer:
            self._call(dist.broadcast, torch.frombuffer(buffer, dtype=torch.uint8), src=source)
        return bytes(buffer)

    def _call(self, collective: Callable[..., Any], tensor: Tensor, **options: Any) -> None:
        try:
            if not dist.is_initialized():  # a script may have done so for its own ends
                dist.init_process_group("gloo", timeout=_JOINING)
                atexit.register(lambda: dist.is_initialized() and dist.destroy_process_group())
            if (key := (dist.group.WORLD, tensor.device.type)) not in _groups:
                _groups[key] = dist.new_group(backend="nccl" if tensor.is_cuda else "gloo", timeout=_PATIENCE)
            collective(tensor, group=_groups[key], **options)
        except RuntimeError as error:
            self._broken = True
            _disconnect()
            raise ReproError(
                f"Process {self.rank} cannot reach the others. One may have been stopped, or may not have made the "
                f"same call. PyTorch says: {error}"
            ) from None


ALONE = Team()


@contextmanager
def together() -> Iterator[Team]:
    """The team of this process, which all its members enter. An error in one ends the block in all of them."""
    team = Team(launch.rank(), launch.size())
    try:
        with nullcontext() if team.leads else without_warnings():
            team.most(0)  # before any slow work, which would count against the time to join
            yield team
            team.most(0)
    except Exception as error:
        if team.size == 1 or team._broken:
            raise
        ours = isinstance(error, ReproError)
        try:
            team._meet(failure=str(error) if ours else f"Process {team.rank} failed: {error!r}")
        except ReproError as shared:
            raise (shared if ours else error) from None
    except BaseException:  # Ctrl-C may have cut a call short, which leaves the processes out of step
        _disconnect()
        raise


@atexit.register
def _disconnect() -> None:
    while _groups:
        (world, _), group = _groups.popitem()
        if world is dist.group.WORLD:
            dist.destroy_process_group(group)
