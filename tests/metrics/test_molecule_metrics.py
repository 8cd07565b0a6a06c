"""Molecule scores against reference values, the published network, and plain restatements of their definitions."""

import json
import lzma
import math
from collections import Counter
from importlib.metadata import distribution

import networkx as nx
import numpy as np
import pytest
import torch
from rdkit import Chem
from scipy import linalg

from repro.data.graphset import GraphSet, Vocabulary
from repro.data.molecule_graphs import BONDS, decode, encode
from repro.errors import ReproError
from repro.metrics import chemnet, fcd, molecules, nspdk
from repro.metrics.molecules import canonical, evaluate, is_valid, properties, stability

REAL = ["CCO", "c1ccccc1O", "CC(=O)Nc1ccc(Cl)cc1", "C[N+](=O)[O-]", "C1CC1C#N", "C", "C1CC2CCC1C2", "C[C@H](Br)CO"]


@pytest.fixture(scope="module")
def golden(shared):
    return json.loads((shared / "golden" / "molecule_metrics.json").read_text())


@pytest.mark.parametrize("name", ["qm9_first", "qm9_strided", "zinc250k_first"])
def test_reference_distances(name, golden, shared):
    pair = next(pair for pair in golden["pairs"] if pair["name"] == name)

    def subset(split, start, step, count):
        with lzma.open(shared / "golden" / "splits" / pair["dataset"] / f"{split}.smi.xz", "rt") as file:
            return file.read().splitlines()[start::step][:count]

    scores = evaluate(subset(**pair["a"]), subset(**pair["b"]))
    assert scores["fcd"] == pytest.approx(pair["fcd"], rel=1e-4)
    assert scores["nspdk"] == pytest.approx(pair["nspdk"], rel=golden["tolerance"]["nspdk_relative"])


def test_reference_activations(golden):
    for row, expected in zip(chemnet.activations(list(golden["chemnet"])), golden["chemnet"].values(), strict=True):
        assert [*row[:4], np.linalg.norm(row)] == pytest.approx([*expected["first4"], expected["norm"]], abs=1e-4)


def test_reference_verdicts(golden):
    for case in golden["cases"]:
        names = tuple(sorted(set(case["atoms"])))
        graph = [names.index(atom) for atom in case["atoms"]], case["bonds"]
        draws = decode(GraphSet.pack([graph], Vocabulary("molecule", names, BONDS)))
        scores = evaluate(draws, REAL, hydrogens="H" in names)
        assert (scores["valid"], scores["connected"]) == (case["valid_strict"], case["connected"]), case["name"]
        assert canonical(draws) == ([Chem.CanonSmiles(case["smiles_strict"])] if case["valid_strict"] else [])
        if "H" in names:
            assert scores["atom_stable"] == case["stable_atoms"] / len(case["atoms"]), case["name"]
            assert scores["mol_stable"] == case["molecule_stable"], case["name"]


def test_shared_padding_equals_the_published_network(caplog):
    from fcd_torch.utils import get_one_hot, load_imported_model

    smiles = [*REAL, "C[Si](C)(C)[Se]C", *("C" * n for n in (2, 3, 4, 5, 344, 348, 349, 400))]
    published = load_imported_model(torch.load(distribution("fcd-torch").locate_file(chemnet.WEIGHTS)))
    with torch.no_grad():
        x = torch.tensor(np.stack([get_one_hot(one, 350).T / 35 for one in smiles]), dtype=torch.float32)
        expected = published(x).numpy()
    np.testing.assert_allclose(chemnet.activations(smiles), expected, atol=1e-4)
    assert "1 longer SMILES" in caplog.text
    # The batch decides how much padding is shared, and must not show in the result.
    np.testing.assert_allclose(np.concatenate([chemnet.activations([one]) for one in smiles]), expected, atol=1e-4)


def test_wrong_weights_are_refused(monkeypatch):
    monkeypatch.setattr(chemnet, "WEIGHTS_SHA256", "0" * 64)
    with pytest.raises(ReproError, match="checksum"):
        chemnet._network.__wrapped__()


def test_frechet_distance_equals_the_textbook_formula():
    rng = np.random.default_rng(0)
    a, b = (fcd.Gaussian(rng.normal(size=6), np.cov(rng.normal(size=(6, 20)))) for _ in range(2))
    cross = linalg.sqrtm(a.covariance @ b.covariance).real
    expected = np.square(a.mean - b.mean).sum() + np.trace(a.covariance + b.covariance - 2 * cross)
    assert fcd.distance(a, b) == pytest.approx(expected)


def test_repeated_molecules_keep_their_weight():
    smiles = REAL + REAL[:2] * 3
    np.testing.assert_allclose(fcd.fit(smiles).covariance, np.cov(chemnet.activations(smiles).T), atol=1e-5)


def plain_features(smiles):
    """NSPDK's feature vector with no hashing, on the graph in which bonds are vertices."""
    mol, graph = Chem.MolFromSmiles(smiles), nx.Graph()
    atoms = range(mol.GetNumAtoms())
    graph.add_nodes_from((k, {"label": mol.GetAtomWithIdx(k).GetSymbol()}) for k in atoms)
    for bond in mol.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        graph.add_node(ends, label=str(int(bond.GetBondTypeAsDouble())))
        graph.add_edges_from((ends, end) for end in ends)
    layers = {v: list(nx.bfs_layers(graph, v))[:9] for v in atoms}
    shells = {v: [sorted((graph.nodes[w]["label"], len(graph[w])) for w in ring) for ring in layers[v]] for v in atoms}
    features = Counter()
    for r, d in np.ndindex(5, 5):
        block = Counter()
        for v in atoms:
            for u in layers[v][2 * d] if len(layers[v]) > 2 * max(r, d) else ():
                if len(layers[u]) > 2 * r:
                    of_v, of_u = (str(shells[w][: 2 * r + 1]) for w in (v, u))
                    block.update([(r, d, *sorted([of_v, of_u])), (r, d, of_u)])
        features.update({key: count / math.hypot(*block.values()) for key, count in block.items()})
    return Counter({key: value / math.hypot(*features.values()) for key, value in features.items()})


@pytest.mark.parametrize("other", REAL)
def test_nspdk_equals_its_definition(other):
    a, b = plain_features("CCC(=O)Nc1ccccc1O"), plain_features(other)
    expected = sum((a[key] - b[key]) ** 2 for key in a | b)
    found = nspdk.distance(nspdk.mean_features(["CCC(=O)Nc1ccccc1O"]), nspdk.mean_features([other]))
    assert found == pytest.approx(expected, abs=0.03)  # for hash collisions


def test_scores_ignore_spelling_and_order():
    respelt = [Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(one), 1, randomSeed=1)[0] for one in reversed(REAL)]
    scores = evaluate(respelt, REAL, REAL)
    assert (scores["fcd"], scores["nspdk"], scores["novel"]) == pytest.approx((0, 0, 0), abs=1e-3)


def test_validity_counts_every_draw_and_repairs_none():
    assert evaluate(["CCO", "CCN", "c1ccccc1", "C(C)(C)(C)(C)C"], REAL)["valid"] == 0.75
    assert evaluate(["CCO", "", " ", "?"], REAL)["valid"] == 0.25
    assert is_valid("C[N+](C)(C)C")
    assert not any(map(is_valid, ["CN(C)(C)C", "CCCC.F=F", "[H]=C", "C C", "Cé"]))


def test_shares_on_a_small_case():
    scores = evaluate(["CCO", "OCC", "N.CCO", "CC(N)O", "CCF", "F=F"], REAL, ["C(O)C", "C[C@H](N)O"])
    assert [scores[key] for key in ("valid", "connected", "unique", "novel")] == [5 / 6, 5 / 6, 3 / 5, 1 / 3]
    assert not {"novel", "atom_stable"} & set(evaluate(["CCO"], REAL))


def test_stability_of_real_molecules_is_the_same_in_either_spelling():
    smiles = ["c1cc[nH]c1", "C[N+](=O)[O-]", "CCO"]
    expected = {"atom_stable": 24 / 26, "mol_stable": 2 / 3}
    assert stability(smiles) == stability(decode(encode(smiles, hydrogens=True))) == expected
    assert stability(["[H]c1oc([H])c([H])c1[H]", ""]) == {"atom_stable": 1, "mol_stable": 0.5}


def test_tiny_sets_get_a_finite_score_their_sizes_and_a_warning(caplog):
    scores = evaluate(["CCO", "CCN", "?"], ["CCC", "CCF", "CO", "?"])
    assert 0 < scores["fcd"] < math.inf
    assert (scores["fcd_samples"], scores["fcd_reference"]) == (2, 3)
    assert "inflated" in caplog.text and "1 of 4 reference" in caplog.text


def test_undefined_scores_are_left_out_with_a_reason(caplog):
    assert set(evaluate(["CCO"], ["CCN"])) == {"valid", "connected", "unique", "nspdk"}
    assert evaluate(["F=F", ""], REAL, REAL) == {"valid": 0, "connected": 0.5}
    assert "at least 2" in caplog.text and "No sample is valid" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], REAL), "no samples"),
        ((REAL, []), "no reference"),
        ((REAL, ["?"]), "None of the reference"),
        ((REAL, REAL, ["?"]), "None of the training"),
        (("CCO", REAL), "list of SMILES"),
        ((["CCO", None], REAL), "list of SMILES"),
        ((["CCO", "C" * 20_000], REAL), "Number 2 of the samples"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises(ReproError, match=cause):
        evaluate(*arguments)


def test_reference_and_training_statistics_are_cached(monkeypatch):
    first = evaluate(["CCO", "CCS"], REAL, REAL)
    seen = []
    monkeypatch.setattr(molecules, "canonical", lambda smiles, **options: seen.append(smiles) or canonical(smiles))
    assert evaluate(["CCO", "CCS"], REAL, REAL) == first
    assert REAL not in seen
    assert evaluate(["CCO", "CCS"], REAL[1:], REAL[1:])["novel"] == 1


def test_properties_of_the_valid_molecules():
    table = properties(["F=F", "CC(=O)Oc1ccccc1C(=O)O", "[H]O[H]"])
    assert table.index.tolist() == [1, 2]
    assert table.loc[1].tolist() == pytest.approx([180.16, 1.31, 0.55, 1], abs=0.01)  # aspirin
    assert properties([]).columns.tolist() == ["weight", "logP", "QED", "rings"]
