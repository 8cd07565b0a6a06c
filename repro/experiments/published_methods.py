"""What GraphRCG's Table 5 says of the diffusion models for graphs, in our words."""

from typing import NamedTuple


class Method(NamedTuple):
    name: str
    noise: str
    ends_at: str  # pure noise, where sampling starts
    steered_by: str  # empty if the table lists no way to condition it
    labels: bool  # whether it generates features of nodes and edges


_GAUSSIAN, _MARGINAL = "Standard normal entries", "Classes as common as in the data"

METHODS = (
    Method("EDP-GNN", "Continuous", _GAUSSIAN, "", False),
    Method("GDSS", "Continuous", _GAUSSIAN, "", True),
    Method("DiscDDPM", "Discrete", "A fair coin for each pair", "", False),
    Method("DiGress", "Discrete", _MARGINAL, "A classifier's gradients", True),
    Method("SparseDiff", "Discrete", _MARGINAL, "", True),
    Method("EDGE", "Discrete", "The empty graph", "The nodes' degrees", True),
    Method(
        "GraphRCG",
        "Discrete for the graph, continuous for h",
        f"{_MARGINAL}, and a standard normal h",
        "A representation h",
        True,
    ),
)
