"""How much data is too much. Each limit is checked before what it guards is built."""

from repro.errors import ReproError

MAX_NODES = 1_000  # in a graph to train on
MAX_CLASSES = 255  # of nodes, and of edges
MAX_READ_NODES, MAX_READ_EDGES = 10_000, 1_000_000  # in a graph that is only read, as for scoring
MAX_ITEMS = 10_000_000  # graphs or molecules
MAX_BYTES = 2_000_000_000  # in a file, once it is decompressed
MAX_LINE = 100_000_000  # bytes


def require_readable(nodes: int, edges: int = 0) -> None:
    """Refuse a graph of at least this size. The message is for `located` to complete."""
    for what, count, most in (("nodes", nodes, MAX_READ_NODES), ("edges", edges, MAX_READ_EDGES)):
        if count > most:
            raise ValueError(
                f"a graph has more than {most:,} {what}, which is the limit. "
                f"To train on one, the limit is {MAX_NODES:,} nodes"
            )


def require_trainable(title: str, nodes: int) -> None:
    if not nodes:
        raise ReproError(f"{title} has no nodes.")
    if nodes > MAX_NODES:
        raise ReproError(f"{title} has {nodes:,} nodes, and the limit is {MAX_NODES:,}.")


def require_count(source: object, count: int) -> None:
    if count > MAX_ITEMS:
        raise ReproError(f"{source} holds more than {MAX_ITEMS:,} graphs or molecules, which is the limit.")
