"""This process's place among those that torchrun started. It needs no PyTorch, so the command line can ask at once."""

import os


def size() -> int:
    return _given("WORLD_SIZE", 1)


def rank() -> int:
    return _given("RANK", 0)


def local_rank() -> int:
    """The rank among this machine's processes."""
    return _given("LOCAL_RANK", 0)


def _given(name: str, alone: int) -> int:
    # Clusters set these names for other purposes too. PyTorch itself tells torchrun by this one.
    return int(os.environ[name]) if "TORCHELASTIC_RUN_ID" in os.environ else alone
