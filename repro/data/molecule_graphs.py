"""Lists of SMILES to packed graphs and back, with an account of all that is left out."""

import logging
import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import rdkit

from repro.data.array_cache import Arrays, cached
from repro.data.batches import PARALLEL_FROM, map_batches
from repro.data.chemistry import MAX_LENGTH, Exclusion, as_written, class_atom, class_name, to_graph, to_smiles
from repro.data.dataset import Dataset
from repro.data.graphset import GraphSet, Integers, Vocabulary
from repro.data.limits import MAX_NODES, require_trainable
from repro.errors import ReproError

FORMAT = 1  # Raise this when `to_graph` changes, to retire cached graphs.
BONDS = ("single", "double", "triple")
_CHARGES = 256  # An atom's code is 256 Z + 128 + charge, so codes sort by element and then by charge.
_NOTICES = {
    r"[@/\\]": "Stereochemistry is dropped from",
    r"\[\d": "Isotope labels are dropped from",
    r":\d+\]": "Atom map numbers are dropped from",
    r"\.": "Salts and other separate fragments are kept, as disconnected graphs, in",
}

log = logging.getLogger("repro")


def encode(smiles: Sequence[str], vocabulary: Vocabulary | None = None, *, hydrogens: bool = False) -> GraphSet:
    """The graphs of these molecules, in order, less those that a graph cannot express.

    Node classes are the (element, formal charge) pairs that occur, or those of a given `vocabulary`, and edge class
    k is bond order k. Exclusions and dropped details are logged as warnings, with positions counted from 1.

    >>> encode(["C[N+](=O)[O-]"]).vocabulary.nodes
    ('C', 'N+', 'O-', 'O')
    """
    hydrogens = "H" in vocabulary.nodes if vocabulary else hydrogens
    # Only a long string can be too large, and that shows before the real work.
    for number, one in enumerate(smiles, 1):
        if MAX_NODES < len(one) <= MAX_LENGTH and (mol := as_written(one)):
            require_trainable(f"Molecule {number}", max(mol.GetNumHeavyAtoms(), 1))
    # A large set takes minutes, which resuming a run should not spend again.
    arrays = (_featurise_once if len(smiles) >= PARALLEL_FROM else _featurise)(smiles, hydrogens)
    _report("molecules", smiles, range(len(smiles)), arrays["exclusions"])
    classes = _classes(arrays, hydrogens)
    if vocabulary:
        if foreign := [name for name in _names(classes) if name not in vocabulary.nodes]:
            raise ReproError(f"The model knows no {', '.join(foreign)}. Its atoms are {', '.join(vocabulary.nodes)}.")
        classes = np.array([_code(a.GetAtomicNum(), a.GetFormalCharge()) for a in map(class_atom, vocabulary.nodes)])
    return _assemble(arrays, classes)


def prepare(dataset: Dataset) -> tuple[GraphSet, GraphSet]:
    """The graphs to train on (`train` less `held_out`) and those of `val`, in the vocabulary of the first."""
    held_out = set(dataset.held_out)
    rows = [row for row in range(len(dataset.train)) if row not in held_out]
    smiles = [dataset.train[row] for row in rows]
    train, val = (_featurise_once(part, dataset.hydrogens) for part in (smiles, dataset.val))
    _report(f"{dataset.name} training molecules", smiles, rows, train["exclusions"])
    _report(f"{dataset.name} validation molecules", dataset.val, range(len(dataset.val)), val["exclusions"], False)
    classes = _classes(train, dataset.hydrogens)
    return _assemble(train, classes), _assemble(val, classes)


def decode(graphs: GraphSet) -> list[str]:
    """Exactly one SMILES for each graph, with all its fragments and no repair.

    A valid graph gives canonical SMILES, and an invalid one a string that is invalid too. If hydrogens are nodes,
    the string spells out each of them and each bond order, so that stability can be read from it.
    """
    atoms = [class_atom(name) for name in graphs.vocabulary.nodes]
    hydrogens = "H" in graphs.vocabulary.nodes
    return [to_smiles((atoms[k] for k in nodes.tolist()), edges.tolist(), hydrogens) for nodes, edges in graphs]


def _featurise_once(smiles: Sequence[str], hydrogens: bool) -> Arrays:
    return cached("graphs", [FORMAT, rdkit.__version__, hydrogens, [*smiles]], lambda: _featurise(smiles, hydrogens))


def _featurise(smiles: Sequence[str], hydrogens: bool) -> Arrays:
    parts = list(map_batches(partial(_featurise_batch, hydrogens=hydrogens), smiles))
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def _featurise_batch(smiles: Sequence[str], hydrogens: bool) -> Arrays:
    """Flat arrays, in which an excluded molecule has no atoms and a non-zero entry in `exclusions`."""
    results = [to_graph(one, hydrogens) for one in smiles]
    graphs = [([], []) if isinstance(result, Exclusion) else result for result in results]
    return {
        "exclusions": np.array([result if isinstance(result, Exclusion) else 0 for result in results], np.int8),
        "sizes": np.array([len(atoms) for atoms, _ in graphs], np.int64),
        "codes": np.array([_code(*atom) for atoms, _ in graphs for atom in atoms], np.int16),
        "edge_counts": np.array([len(bonds) for _, bonds in graphs], np.int64),
        "edges": np.array([value for _, bonds in graphs for bond in bonds for value in bond], np.int16).reshape(-1, 3),
    }


def _code(number: int, charge: int) -> int:
    return _CHARGES * number + _CHARGES // 2 + charge


def _classes(arrays: Arrays, hydrogens: bool) -> Integers:
    if not arrays["sizes"].any():
        raise ReproError(f"None of the {len(arrays['sizes']):,} molecules can be made into a graph.")
    # `decode` knows that hydrogens are nodes from their class, so it is there even if no molecule has one.
    return np.union1d(arrays["codes"], np.array([_code(1, 0)] if hydrogens else [], np.int16))


def _assemble(arrays: Arrays, classes: Integers) -> GraphSet:
    """Number the atoms by their place in `classes`, leaving out the molecules that are excluded or do not fit."""
    sizes, edge_counts, edges = arrays["sizes"], arrays["edge_counts"], arrays["edges"]
    places = np.full(1 << 15, -1, np.int16)
    places[classes] = np.arange(len(classes))
    keep, nodes = sizes > 0, places[arrays["codes"]]
    foreign = np.unique(np.searchsorted(sizes.cumsum(), np.flatnonzero(nodes < 0), side="right"))
    if len(foreign):
        log.warning("Excluded %d validation molecules with an element or charge that training lacks.", len(foreign))
        keep[foreign] = False
        nodes, edges = nodes[keep.repeat(sizes)], edges[keep.repeat(edge_counts)]
    return GraphSet(Vocabulary("molecule", _names(classes), BONDS), sizes[keep], nodes, edge_counts[keep], edges)


def _names(classes: Integers) -> tuple[str, ...]:
    return tuple(class_name(code // _CHARGES, code % _CHARGES - _CHARGES // 2) for code in classes.tolist())


def _report(what: str, smiles: Sequence[str], rows: Sequence[int], exclusions: Integers, notices: bool = True) -> None:
    def located(hits: list[int]) -> str:
        shown = ", ".join(f"number {rows[k] + 1} ({smiles[k][:80]!r})" for k in hits[:3])
        return f"{len(hits):,} of {len(smiles):,} {what}: {shown}{' and more' if len(hits) > 3 else ''}"

    for reason in Exclusion:
        if hits := np.flatnonzero(exclusions == reason).tolist():
            log.warning("Excluded %s. The reason: %s.", located(hits), reason)
    for pattern, notice in _NOTICES.items() if notices else ():
        search = re.compile(pattern).search
        if hits := [k for k in np.flatnonzero(exclusions == 0).tolist() if search(smiles[k])]:
            log.warning("%s %s", notice, located(hits))
