"""Ordinary molecule files just work, and invalid draws are never lost."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rdkit import Chem
from rdkit.Chem import rdDistGeom

from repro.data.formats.molecule_files import PANEL, read, write
from repro.errors import ReproError
from repro.metrics.molecules import canonical, is_valid, stability

CLEAN = ["CCO", "C#N", "C(C)(C)(C)(C)C", "c1ccccc1"]
DRAWS = [
    *("C1CC", "CCO", "", "c1cc[nH]c1", "C[N+](=O)[O-]", "[Cl-].[Na+]", "C[C@H](N)O", "C/C=C\\C", "CC=CC", "CC(N)O"),
    *("C(C)(C)(C)(C)C", "CN(C)(C)C", "CCCC.F=F", "c1cccc1", "cC", "[H]=C", "[CH5]", "[CH3]", "[H]/N=C/C", "[2H]C"),
]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("", "{}\n"),
        ("\ufeff", "{}\r\n"),
        ("", "{}\r"),
        ("\n\n", "  {}  \n\n"),
        ("", "{} a name, with a comma\n"),
        ("", "{}\tmy_smiles\n"),
        ("", "{};name\n"),
        ("", '"{}","name"\n'),
        ("My library\n", "{}\n"),
        ("# exported today\n", "{}\n"),
        ("SMILES\n", "{}\n"),
        ("SMILES\n", "{} name\n"),
        ("Canonical SMILES\n", "{}\n"),
        ("Canonical SMILES\n", "{} name\n"),
        ("smiles name\n", "{} ethyl alcohol\n"),
        ("id  smiles\n", "7   {}\n"),
        ("id,Smiles,weight\n", "7,{},1.5\n,,\n"),
        ("No,SMILES\n", "7,{}\n"),
        (",smiles\n", "0,{}\n"),
        ("\ufeffsep=;\nname;SMILES\n", '"a;b";{}\r\n'),
        ("CNS library\n\nname\tcanonical_smiles\n", "\t{}\n"),
        ("QM9 smiles,,\n,,\nname, isomeric_smiles, smiles\n", '"two\nlines", C, {}\n'),
        ("", "id,smiles\n7,{}\n"),
    ],
)
@pytest.mark.parametrize("name", ["mine.smi", "MINE.CSV"])
def test_tables_as_people_save_them(tmp_path, name, head, row):
    path = tmp_path / name
    path.write_bytes((head + "".join(row.format(one) for one in CLEAN)).encode())
    assert read(path) == CLEAN


def test_a_name_in_another_encoding_does_no_harm(tmp_path):
    (tmp_path / "a.smi").write_bytes("CCO éthanol\n".encode("cp1252"))
    assert read(tmp_path / "a.smi") == ["CCO"]


def test_rows_without_smiles_are_located(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("id,smiles\n1,CCO\n2,\n3,CCN\n")
    assert read(tmp_path / "a.csv") == ["CCO", "CCN"]
    assert "1 rows" in caplog.text and "lines 3" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.smi", b"\n\n", "no molecules"),
        ("a.csv", b"id,smiles\n", "no SMILES"),
        ("a.csv", b"id,structure\n1,CCO\n", 'column "smiles"'),
        ("a.csv", b"id,structure\nC1,CCO\nC2,CCN\n", 'column "smiles"'),
        ("a.csv", b"parent_smiles,salt_smiles\nC,C\n", "parent_smiles, salt_smiles"),
        ("a.smi", "CCO\nCCN\n".encode("utf-16"), "UTF-8"),
        ("a.sdf", b"CCO\n", "not an SD file"),
        ("a.smi.gz", gzip.compress(b"CCO\n" * 99)[:-9], "Cannot read"),
        ("a.smi.xz", b"CCO\n" * 9, "Cannot read"),
        ("a.mol2", b"CCO\n", ".smi, .csv, .sdf"),
        ("absent.smi", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ReproError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.smi", "a.csv", "a.sdf", "a.smi.gz", "a.CSV.XZ", "a.sdf.bz2"])
def test_every_draw_comes_back_with_its_verdict(tmp_path, name):
    write(DRAWS, tmp_path / name)
    back = read(tmp_path / name)
    assert list(map(is_valid, back)) == list(map(is_valid, DRAWS))
    assert canonical(back) == canonical(DRAWS)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["a.smi", "a.csv", "a.sdf"])
def test_stability_survives_a_file(tmp_path, name):
    draws = ["[H]O[H]", "[H]C([H])[H]", "[H]C([H])([H])N(=O)=O", "[H]O[H].[HH]", "[H]C1=C([H])OC([H])=C1[H]"]
    write(draws, tmp_path / name)
    assert stability(read(tmp_path / name)) == stability(draws)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(st.sampled_from([*"CCCNOFcn=#()1.", "[H]", "[N+]"]), max_size=6).map("".join), max_size=4),
    st.sampled_from(["a.smi", "a.csv", "a.sdf"]),
)
def test_any_draws_keep_their_count_and_verdicts(tmp_path_factory, draws, name):
    path = tmp_path_factory.getbasetemp() / name
    write([*draws, "C"], path)
    assert list(map(is_valid, read(path))) == [*map(is_valid, draws), True]


def test_sd_files_are_shared_with_rdkit(tmp_path, caplog):
    smiles = ["C[C@H](N)O", "c1ccncc1", "C/C=C/C"]
    write(smiles, tmp_path / "ours.sdf")
    assert [Chem.MolToSmiles(mol) for mol in Chem.SDMolSupplier(tmp_path / "ours.sdf")] == smiles

    records = [Chem.MolToMolBlock(Chem.MolFromSmiles(one)) for one in smiles]
    text = "\ufeff" + "$$$$\n\n".join([*records, records[0][:120] + "\n"]) + "$$$$\n\n"
    (tmp_path / "theirs.sdf").write_bytes(text.replace("\n", "\r\n").encode())
    assert read(tmp_path / "theirs.sdf") == [*smiles, "?"]
    assert "number 4" in caplog.text


def test_conformers_with_hydrogens_keep_their_stereo(tmp_path):
    smiles = ["C[C@H](N)O", "C/C=C\\c1ccc[nH]1", "C[N+](=O)[O-]"]
    with Chem.SDWriter(tmp_path / "a.sdf") as writer:
        for one in smiles:
            mol = Chem.AddHs(Chem.MolFromSmiles(one))
            rdDistGeom.EmbedMolecule(mol, randomSeed=1)
            writer.write(mol)
    assert canonical(read(tmp_path / "a.sdf")) == smiles


def test_the_picture_is_capped_and_says_so(tmp_path, caplog):
    write(DRAWS * 6, tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (10 * PANEL[0], 10 * PANEL[1])
    assert "first 100 of 120" in caplog.text


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write(["CCO"], tmp_path / "a.smi")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(ReproError, match="No space"):
        write(["CCN"], tmp_path / "a.smi")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["CCO\n"]


@pytest.mark.parametrize("name", ["a.smi", "a.csv", "a.sdf"])
def test_draws_are_written_as_they_come_and_a_late_refusal_leaves_nothing(tmp_path, name):
    def draws():
        yield from ["CCO"] * 5_000
        assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
        yield "C" * 10_001

    with pytest.raises(ReproError, match="longer than"):
        write(draws(), tmp_path / name)
    assert not list(tmp_path.iterdir())
