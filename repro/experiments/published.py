"""Figures from other people's work, each with its source.

They are text, so that they keep the digits that were printed. Shares are in percent.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    title: str
    url: str
    remark: str = ""


@dataclass(frozen=True)
class Published:
    name: str
    figures: dict[str, str]  # by the names of our scores
    sources: tuple[Source, ...]
    training: str = ""
    hardware: str = ""


def _graphrcg(table: int, remark: str) -> Source:
    return Source(f"GraphRCG, arXiv 2403.01071v1, Table {table}", "https://arxiv.org/abs/2403.01071v1", remark)


_NO_COUNTS = "The paper gives no sample counts, spreads or training times."
_TABLE_1, _TABLE_2, _TABLE_3, _TABLE_6 = (_graphrcg(table, _NO_COUNTS) for table in (1, 2, 3, 6))
_TABLE_4 = _graphrcg(4, f"{_NO_COUNTS} Its QM9 with hydrogens is not ours, so stability is not comparable.")
_DEFOG = Source(
    "DeFoG, arXiv 2410.04263",
    "https://arxiv.org/abs/2410.04263",
    "Quoted second-hand, and not checked against the paper's tables.",
)
_DEFOG_SPLIT = Source("DeFoG's code", "https://github.com/manuelmlmadeira/DeFoG", "Its split of QM9 is not ours.")
_DIGRESS_VUN = Source(
    "DiGress's V.U.N. in G2PT, arXiv 2501.01073, Table 2",
    "https://arxiv.org/abs/2501.01073",
    "Quoted second-hand, from a summary of that paper.",
)
_DIGRESS_COST = Source(
    "DiGress's training time, by its first author",
    "https://github.com/cvignac/DiGress/issues/32",
    "A rough recollection, not a measurement.",
)

_MMDS = "degree clustering orbit spectral"
_MOLECULES = "valid nspdk fcd unique"
_STABILITY = "valid unique atom_stable mol_stable"


def _row(name: str, scores: str, figures: str, *sources: Source, training: str = "", hardware: str = "") -> Published:
    return Published(name, dict(zip(scores.split(), figures.split(), strict=True)), sources, training, hardware)


def _paper(scores: str, figures: str, table: Source) -> Published:
    return _row("GraphRCG", scores, figures, table, hardware="NVIDIA A6000")


def _defog(scores: str, figures: str, training: str = "", *sources: Source) -> Published:
    return _row("DeFoG", scores, figures, _DEFOG, *sources, training=training, hardware="NVIDIA A100")


def _digress(scores: str, figures: str, *sources: Source, training: str) -> Published:
    return _row("DiGress", scores, figures, *sources, _DIGRESS_COST, training=training, hardware="GPU")


PUBLISHED: dict[str, list[Published]] = {
    "planar": [
        _paper(_MMDS, "0.00025 0.0341 0.0010 0.0059", _TABLE_1),
        _digress(f"{_MMDS} vun", "0.00027 0.0563 0.0098 0.0062 77.5", _TABLE_1, _DIGRESS_VUN, training="about 2 days"),
        _row("SparseDiff", _MMDS, "0.0007 0.0447 0.0017 0.0068", _TABLE_1),
        _defog("vun ratio", "99.5 1.6", "29 h"),
        _row("Whole training set", _MMDS, "0.0002 0.0310 0.0005 0.0052", _TABLE_1),
    ],
    "sbm": [
        _paper(_MMDS, "0.0011 0.0475 0.0378 0.0038", _TABLE_1),
        _digress(
            "degree clustering orbit vun", "0.0013 0.0498 0.0433 60", _TABLE_1, _DIGRESS_VUN, training="about a week"
        ),
        _row("SparseDiff", _MMDS, "0.0016 0.0497 0.0346 0.0043", _TABLE_1),
        _row("HiGen", _MMDS, "0.0019 0.0498 0.0352 0.0046", _TABLE_1),
        _defog("vun ratio", "90 4.9", "75 h"),
        _row("Whole training set", _MMDS, "0.0008 0.0332 0.0255 0.0063", _TABLE_1),
    ],
    "tree": [
        _row("DiGress", "vun", "90", _DIGRESS_VUN),
        _defog("vun", "96.5"),
    ],
    "ego": [
        _paper(_MMDS, "0.0015 0.0448 0.0183 0.0042", _TABLE_1),
        _row("DiGress", "degree clustering orbit", "0.0708 0.0092 0.1205", _TABLE_1),
        _row("SparseDiff", _MMDS, "0.0019 0.0537 0.0209 0.0050", _TABLE_1),
        _row("HiGen", _MMDS, "0.0472 0.0031 0.0387 0.0062", _TABLE_1),
        _row("Whole training set", _MMDS, "0.0002 0.0100 0.0120 0.0014", _TABLE_1),
    ],
    "qm9": [
        _paper(_MOLECULES, "99.12 0.0008 0.28 98.39", _TABLE_2),
        _digress(_MOLECULES, "99.01 0.0005 0.36 96.66", _TABLE_2, training="about 6 h"),
        _row("GDSS", _MOLECULES, "95.72 0.003 2.9 98.46", _TABLE_2),
        _defog("valid fcd", "99.3 0.12", "6.5 h", _DEFOG_SPLIT),
    ],
    "qm9h": [
        _paper(_STABILITY, "96.9 98.1 97.2 81.9", _TABLE_4),
        _row("DiGress", _STABILITY, "95.4 97.6 98.1 79.8", _TABLE_4),  # "DiGress w/ A", with its structural features
        _row("The paper's data", _STABILITY, "97.8 100 98.5 87.0", _TABLE_4),
    ],
    "zinc250k": [
        _paper(_MOLECULES, "92.38 0.041 13.48 96.15", _TABLE_3),
        _row("DiGress", _MOLECULES, "91.02 0.082 23.06 81.23", _TABLE_3),
        _row("GDSS", _MOLECULES, "97.01 0.019 14.66 99.64", _TABLE_3),
        _defog("valid fcd", "99.22 1.425", "14 h"),
    ],
}

# The ablations, by the name of our study.
ABLATIONS: dict[str, list[Published]] = {
    "table4": [
        _row("The paper's data", _STABILITY, "97.8 100 98.5 87.0", _TABLE_4),
        _row("DiGress without its features", _STABILITY, "92.3 97.9 97.3 66.8", _TABLE_4),
        _row("DiGress with its features", _STABILITY, "95.4 97.6 98.1 79.8", _TABLE_4),
        _row("Hand-made features as h", _STABILITY, "92.9 95.4 93.1 76.6", _TABLE_4),
        _row("True representations", _STABILITY, "91.2 91.5 90.5 72.3", _TABLE_4),
        _row("Mixtures of true ones", _STABILITY, "94.6 97.0 90.2 74.9", _TABLE_4),
        _row("Gaussian mixture model", _STABILITY, "96.4 94.1 91.5 77.1", _TABLE_4),
        _row("GraphRCG in full", _STABILITY, "96.9 98.1 97.2 81.9", _TABLE_4),
    ],
    "table6-ego": [
        _row("Gradient guidance", _MMDS, "0.0134 0.0955 0.0464 0.0151", _TABLE_6),
        _row("No alignment loss", _MMDS, "0.0088 0.0647 0.0252 0.0092", _TABLE_6),
        _row("Fixed guidance", _MMDS, "0.0053 0.0653 0.0310 0.0125", _TABLE_6),
        _row("GraphRCG in full", _MMDS, "0.0015 0.0448 0.0183 0.0042", _TABLE_6),
    ],
    "table6-planar": [],
}


def printed(benchmark: str, name: str) -> dict[str, float]:
    """The figures of one published row, as numbers."""
    (row,) = (one for one in PUBLISHED[benchmark] if one.name == name)
    return {score: float(figure) for score, figure in row.figures.items()}
