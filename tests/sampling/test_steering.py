import networkx as nx
import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

import repro
from repro import ReproError


@pytest.fixture(scope="module")
def qm9():
    return repro.load("qm9")


def similarity(example, samples):
    prints = rdFingerprintGenerator.GetMorganGenerator().GetFingerprint
    molecules = filter(None, map(Chem.MolFromSmiles, samples))
    return np.mean(DataStructs.BulkTanimotoSimilarity(prints(Chem.MolFromSmiles(example)), [*map(prints, molecules)]))


def test_neighbours_come_closer_with_strength_and_few_are_copies(qm9):
    example = "CC(=O)NC1CCOC1"
    free = qm9.sample(60, seed=0, steps=20)
    near, nearer = (qm9.sample(60, seed=0, steps=20, like=[example], strength=s) for s in (0.6, 0.8))
    assert similarity(example, free) + 0.03 < similarity(example, near) < similarity(example, nearer)
    assert near.count(Chem.CanonSmiles(example)) < len(near) / 4
    examples = 3 * [*filter(qm9.is_valid, free)]  # some molecules are copied far more often than others
    neighbours = qm9.sample(len(examples), seed=0, steps=20, like=examples)
    assert np.mean(np.equal(examples, neighbours)) < 1 / 4


def test_samples_take_the_examples_in_turn(qm9):
    samples = qm9.sample(5, seed=0, steps=4, like=["CCO", "CCCCC#N"])
    assert [Chem.MolFromSmiles(one, sanitize=False).GetNumAtoms() for one in samples] == [3, 6, 3, 6, 3]


@pytest.mark.parametrize(("name", "scaffold"), [("qm9", "C1COC1"), ("qm9h", "[H]C1([H])OC([H])([H])C1([H])[H]")])
def test_every_molecule_holds_the_scaffold_and_adds_to_it(name, scaffold):
    samples = repro.load(name).sample(12, seed=0, steps=20, keep=[scaffold], valid_only=True)
    molecules = [Chem.MolFromSmiles(one) for one in samples]
    assert all(one.HasSubstructMatch(Chem.MolFromSmarts("[#6]1~[#6]~[#8]~[#6]1")) for one in molecules)
    assert max(len(Chem.GetMolFrags(one)[0]) for one in molecules) > 4


def test_every_graph_holds_the_subgraph_on_its_first_nodes_at_the_size_asked_for():
    wheel = nx.wheel_graph(6)
    for sample in repro.load("planar").sample(3, seed=0, steps=5, keep=[wheel], nodes=20):
        assert len(sample) == 20
        assert nx.utils.edges_equal(sample.subgraph(range(6)).edges, wheel.edges)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (dict(like=["CCCl"]), "knows no Cl"),
        (dict(like=[nx.path_graph(3)]), "is for molecules"),
        (dict(like=["CCO"], nodes=5), "excludes keep and nodes"),
        (dict(like=["CCO"], strength=1), "from 0 to 0.99"),
        (dict(strength=0.5), "needs examples"),
        (dict(keep=["CCCC"], nodes=3), "from 4 to 1,000"),
        (dict(users="users.csv"), "for cascades"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(qm9, given, message):
    with pytest.raises(ReproError, match=message):
        qm9.sample(1, **given)
