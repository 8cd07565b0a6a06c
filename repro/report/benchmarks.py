"""How each benchmark is presented: its title, and which scores its tables show."""

from typing import NamedTuple

LABELS = {
    "vun": "V.U.N.",
    "valid": "Valid",
    "connected": "Connected",
    "unique": "Unique",
    "novel": "Novel",
    "atom_stable": "Stable atoms",
    "mol_stable": "Stable molecules",
    "degree": "Degree",
    "clustering": "Clustering",
    "orbit": "Orbit",
    "spectral": "Spectral",
    "wavelet": "Wavelet",
    "ratio": "Ratio",
    "fcd": "FCD",
    "nspdk": "NSPDK",
    "degree_paired": "Paired degree",
    "edit": "Edit",
    "mmd": "Mean MMD",
    "depth": "Depth",
    "breadth": "Breadth",
    "virality": "Virality",
    "seconds": "Sampling",
    "samples": "Samples",
}


class Benchmark(NamedTuple):
    title: str
    about: str
    scores: tuple[str, ...]
    headline: tuple[str, ...]  # for the front page


_MMDS = ("degree", "clustering", "orbit", "spectral", "wavelet", "ratio")
_GRAPHS = ("vun", "valid", *_MMDS)
_MOLECULES = ("valid", "connected", "unique", "novel", "fcd", "nspdk")
_CASCADES = ("mmd", "degree", "edit", "degree_paired", "depth", "breadth", "virality"), ("mmd", "depth", "virality")

BENCHMARKS = {
    "planar": Benchmark(
        "Planar",
        "Triangulations of 64 random points. A valid graph is connected and planar.",
        _GRAPHS,
        ("vun", "ratio", "orbit"),
    ),
    "sbm": Benchmark(
        "SBM",
        "Two to five communities of 20 to 40 nodes. A valid graph's fitted blocks have the right sizes and densities; "
        "some real graphs fail that test. We fit the blocks with our own code, where published rows use graph-tool. "
        "Our representation here is not learned: it counts the communities, and tells the denoiser which nodes share one.",
        _GRAPHS,
        ("vun", "ratio", "orbit"),
    ),
    "tree": Benchmark(
        "Tree",
        "Random trees of 64 nodes, which the paper does not use. A valid graph is connected and has no cycle.",
        _GRAPHS,
        ("vun", "ratio"),
    ),
    "ego": Benchmark(
        "Ego",
        "Neighbourhoods of 50 to 399 papers in Citeseer. There is no validity test. We split by SparseDiff's rule, "
        "but the published test set may hold other graphs.",
        ("unique", "novel", *_MMDS),
        ("degree", "clustering", "orbit"),
    ),
    "qm9": Benchmark(
        "QM9",
        "Molecules of up to nine heavy atoms, with implicit hydrogens.",
        _MOLECULES,
        ("valid", "connected", "fcd"),
    ),
    "qm9h": Benchmark(
        "QM9 with hydrogens",
        "QM9 with a node for every hydrogen atom.",
        ("valid", "connected", "unique", "atom_stable", "mol_stable", "fcd", "nspdk"),
        ("valid", "connected", "mol_stable"),
    ),
    "zinc250k": Benchmark(
        "ZINC250k", "Drug-like molecules of up to 38 heavy atoms.", _MOLECULES, ("valid", "connected", "fcd")
    ),
    "weibo": Benchmark("Weibo", "Reposts of rumours and of other posts, with each user's profile.", *_CASCADES),
    "pheme": Benchmark("PHEME", "Small threads of replies on Twitter, with each user's profile.", *_CASCADES),
    "twitter15": Benchmark("Twitter15", "Retweets and replies, without profiles.", *_CASCADES),
    "twitter16": Benchmark("Twitter16", "Retweets and replies, without profiles.", *_CASCADES),
}
