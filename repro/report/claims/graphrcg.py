"""GraphRCG's claims. Each data set is judged by one score: the one that its ablations are meant to move."""

from repro.experiments.ablations import CONDITIONING, TABLE_4, TABLE_6_EGO, TABLE_6_PLANAR
from repro.report.claims import printed, probed
from repro.report.claims.variants import better
from repro.report.claims.verdicts import Check, Claim

_GRAPHS = ("planar", "sbm", "ego")


def claims() -> list[Claim]:
    return [*_representation(), *_guidance(), *_tables()]


def _full_beats(other: str) -> list[Check]:
    return [better(TABLE_6_EGO, "full", other, "ratio"), better(TABLE_6_PLANAR, "full", other, "valid")]


def _stabler(first: str, second: str) -> Check:
    return better(TABLE_4, first, second, "mol_stable")


def _representation() -> list[Claim]:
    return [
        Claim(
            "A representation gives better graphs than none, at equal training time.",
            "Section 1",
            "table6",
            _full_beats("none"),
        ),
        Claim(
            "A representation gives better molecules than none, at equal training time.",
            "Section 1",
            "table4",
            [_stabler("full", "none")],
        ),
        *(
            Claim(text, "Section 1", "conditioning", [better(CONDITIONING, first, second, "fcd")])
            for text, first, second in (
                ("A small representation brings molecules closer to real ones.", "full", "none"),
                ("A rich representation brings molecules closer to real ones.", "rich", "none"),
                ("A rich representation helps when sampling takes few steps.", "rich_few", "none_few"),
            )
        ),
        Claim(
            "The alignment loss of Eq. 3 is enough to train the encoder.",
            "Section 3.1",
            "../graphrcg",
            [probed.survives_noise()],
        ),
        Claim(
            "Generated representations are distributed as the training graphs' are.",
            "Figure 5",
            "figure5",
            [probed.aligned(name) for name in ("sbm", "planar")],
        ),
        Claim("Graphs from blended representations stay valid.", "Figure 4", "figure4", [probed.blends_valid()]),
        *(
            Claim(f"Blended representations give in-between graphs, on {name}.", "Section 4.4", "figure4", checks)
            for name, checks in (("Planar", probed.moves("planar")), ("Ego", probed.moves("ego")))
        ),
        Claim("Structural features improve DiGress.", "Table 4", "table4", [_stabler("digress", "digress_plain")]),
        Claim("GraphRCG beats DiGress with those features.", "Table 4", "table4", [_stabler("full", "digress")]),
        Claim(
            "The representation generator beats each of its substitutes.",
            "Table 4",
            "table4",
            [_stabler("full", other) for other in ("handmade", "true", "mixture", "gmm")],
        ),
        Claim(
            "True representations give fewer unique molecules than generated ones.",
            "Section 4.6",
            "table4",
            [better(TABLE_4, "full", "true", "unique")],
        ),
    ]


def _guidance() -> list[Claim]:
    texts = {
        "fixed": "Step-wise guidance beats a fixed representation.",
        "gradient": "Step-wise guidance beats guidance by gradients.",
        "unaligned": "The alignment loss of Eq. 10 helps.",
    }
    return [Claim(text, "Table 6", "table6", _full_beats(other)) for other, text in texts.items()]


def _tables() -> list[Claim]:
    return [
        Claim(
            "The method reaches the scores printed for it on graphs.",
            "Table 1",
            "table1",
            [printed.reached(name) for name in _GRAPHS],
        ),
        Claim(
            "Those printed scores are plausible for as many samples as the test split holds.",
            "Table 1",
            "claims",
            [printed.plausible(name) for name in _GRAPHS],
        ),
        Claim(
            "The training row's spectral score is that of the whole training split.",
            "Table 1",
            "claims",
            [printed.untruncated(name) for name in ("planar", "sbm")],
        ),
        Claim(
            "It has the lowest FCD and the highest validity on QM9, of the methods compared.",
            "Table 2",
            "table2",
            [printed.lowest_fcd("qm9", "DiGress"), printed.highest_validity("qm9", "DiGress")],
        ),
        Claim(
            "It has the lowest FCD on ZINC250k, of the methods compared.",
            "Table 3",
            "table3",
            [printed.lowest_fcd("zinc250k", "GDSS")],
        ),
        Claim(
            "Its samples are new graphs, and not copies of training graphs.",
            "Section 1, Figures 6 and 7",
            "claims",
            [probed.not_copied(name) for name in _GRAPHS],
        ),
        Claim(
            "They lean toward the training graphs no more than unseen real graphs do.",
            "Section 1, Figures 6 and 7",
            "claims",
            [probed.not_nearer(name) for name in _GRAPHS],
        ),
    ]
