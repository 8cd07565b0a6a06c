"""Molecules in `.smi`, `.csv`, `.tsv` and `.sdf` files, compressed or not, and in a `.png` grid.

Invalid molecules are read and written like any other, because they count in the denominator of validity.
"""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

from rdkit import Chem, rdBase

from repro.data.chemistry import MAX_LENGTH, as_written, fold_hydrogens, parse
from repro.data.formats import table
from repro.data.formats.compression import format_of, located, reading, require_size, writing
from repro.data.formats.smiles_table import NO_STRUCTURE, read_column, spells_smiles
from repro.data.limits import MAX_LINE, require_readable
from repro.errors import ReproError, require_known

FORMATS = (".smi", ".csv", ".sdf", ".tsv")
GRID_LIMIT, GRID_COLUMNS, PANEL = 100, 10, (240, 200)

log = logging.getLogger("repro")


def read(path: Path | str) -> list[str]:
    """One SMILES for each record of the file, in order. Those of a text table come back as they were written."""
    path = Path(path)
    extension = format_of(path)
    require_known("molecule format", extension, FORMATS)
    smiles = _read_sdf(path) if extension == ".sdf" else read_column(path)
    if not smiles:
        raise ReproError(f"{path} holds no molecules.")
    return smiles


def write(smiles: Iterable[str], path: Path | str) -> None:
    """Write each draw as it comes, or a picture of the first 100. The file appears whole or not at all."""
    path = Path(path)
    picture = path.suffix.lower() == ".png"
    if not picture:
        require_known("molecule format", format_of(path), FORMATS)
    draws = _draws(smiles, path)
    if picture:
        with writing(path, "wb") as file:
            file.write(grid(list(draws)))
    elif format_of(path) not in _WRITERS:
        table.write(path, ["smiles", "valid"], ([one, parse(one) is not None] for one in draws))
    else:
        with writing(path, "wt", encoding="utf-8", newline="") as file:
            _WRITERS[format_of(path)](draws, file)


def spell(mol: Chem.Mol | None) -> str:
    """The SMILES of a molecule as it stands, whether or not it was sanitised."""
    if mol is None or not mol.GetNumAtoms():
        return NO_STRUCTURE
    if mol.GetNumAtoms() > MAX_LENGTH:
        raise ReproError(f"A molecule has {mol.GetNumAtoms():,} atoms, and the limit is {MAX_LENGTH:,}.")
    copy = Chem.Mol(mol)
    copy.UpdatePropertyCache(strict=False)
    return Chem.MolToSmiles(copy)


def grid(smiles: Sequence[str], columns: int = GRID_COLUMNS) -> bytes:
    """A PNG picture of the first 100 draws, numbered, with the invalid ones marked."""
    from rdkit.Chem.Draw import rdMolDraw2D  # needs system libraries that a server may lack

    if len(smiles) > GRID_LIMIT:
        log.warning("The picture shows the first %d of %d molecules. A .smi file holds all.", GRID_LIMIT, len(smiles))
    shown = smiles[:GRID_LIMIT]
    columns = min(columns, len(shown))
    canvas = rdMolDraw2D.MolDraw2DCairo(columns * PANEL[0], math.ceil(len(shown) / columns) * PANEL[1], *PANEL)
    options: Any = canvas.drawOptions()  # RDKit's stubs give its fields the wrong type.
    options.drawMolsSameScale = False  # One large molecule would shrink all the others.
    options.fixedBondLength = 30  # pixels at most, or a small molecule would swell to fill its panel
    legends = [str(k) if parse(one) else f"{k}: invalid" for k, one in enumerate(shown, 1)]
    with rdBase.BlockLogs():
        canvas.DrawMolecules([_structure(one) for one in shown], legends=legends)
    canvas.FinishDrawing()
    return canvas.GetDrawingText()


def _read_sdf(path: Path) -> list[str]:
    require_size(path)
    smiles, tables = [], False
    # A connection table is ASCII, so a name in another encoding does no harm.
    with reading(path, "rt", encoding="utf-8-sig", errors="replace") as file, rdBase.BlockLogs(), located(path):
        for number, record in enumerate(filter(str.strip, _records(file)), 1):
            tables = tables or "\nM  END" in record
            with located(path, f"record {number}"):
                smiles.append(_from_record(record))
    if broken := [str(k) for k, one in enumerate(smiles, 1) if one == NO_STRUCTURE]:
        if not tables:
            raise ReproError(f'{path} is not an SD file in UTF-8: no record has the line "M  END".')
        log.warning(
            "%d records of %s hold no readable structure, and count as invalid molecules: number %s.",
            *(len(broken), path, ", ".join(broken[:5])),
        )
    return smiles


def _records(lines: Iterable[str]) -> Iterator[str]:
    record = StringIO()
    for line in lines:
        if line.startswith("$$$$"):
            yield record.getvalue()
            record = StringIO()
        elif record.write(line) and record.tell() > MAX_LINE:
            raise ValueError(f"a record is longer than {MAX_LINE / 1e6:g} MB, which is the limit")
    yield record.getvalue()


def _from_record(record: str) -> str:
    # Not every impossible molecule has a connection table, so our own invalid draws are read from their text.
    if ours := re.search(r"> <smiles>\s+(\S+)\s+> <valid>\s+False\s", record):
        return ours[1]
    # The counts line must be the fourth, which a stray blank line between records would upset.
    counts = re.search(r"(?m)^.*V[23]000\s*$", record)
    if counts:
        record = "\n".join(["", "", "", *record[: counts.start()].splitlines()][-3:]) + "\n" + record[counts.start() :]
    drawn = Chem.MolFromMolBlock(record, sanitize=False, removeHs=False)
    if drawn is None or not drawn.GetNumAtoms():
        return NO_STRUCTURE
    require_readable(drawn.GetNumAtoms())
    if not _has_hydrogen_atoms(drawn) and (mol := Chem.MolFromMolBlock(record)) is not None:
        return Chem.MolToSmiles(mol)
    return spell(drawn)


def _has_hydrogen_atoms(mol: Chem.Mol) -> bool:
    """Such a structure is kept as it was drawn, because sanitising can change the bond orders that decide stability."""
    return mol.GetNumHeavyAtoms() < mol.GetNumAtoms()


def _structure(smiles: str) -> Chem.Mol:
    """What can be drawn of a molecule: its atoms and bonds even if they are impossible, or else a lone star."""
    if (mol := parse(smiles)) is not None:
        return fold_hydrogens(mol, keep_labels=True)
    return _unchecked(smiles if as_written(smiles) else "*")


def _unchecked(smiles: str) -> Chem.Mol:
    mol = as_written(smiles) or Chem.Mol()
    mol.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(mol)
    return mol


def _draws(smiles: Iterable[str], path: Path) -> Iterator[str]:
    draw = None
    for one in map(str.strip, smiles):
        if len(draw := one if spells_smiles(one) else NO_STRUCTURE) > MAX_LENGTH:
            raise ReproError(f"Cannot write {path}: a SMILES is longer than {MAX_LENGTH:,} characters.")
        yield draw
    if draw is None:
        raise ReproError(f"There is nothing to write to {path}.")


def _write_smi(smiles: Iterable[str], file: TextIO) -> None:
    file.writelines(f"{one}\n" for one in smiles)


def _write_sdf(smiles: Iterable[str], file: TextIO) -> None:
    for number, one in enumerate(smiles, 1):
        checked = parse(one)
        mol = _unchecked(one) if checked is None or _has_hydrogen_atoms(checked) else checked
        if checked is not None:
            Chem.AssignStereochemistry(mol, cleanIt=True)
        mol.SetProp("_Name", str(number))
        with rdBase.BlockLogs():
            block = Chem.MolToMolBlock(mol, kekulize=checked is not None)
        file.write(f"{block}> <smiles>\n{one}\n\n> <valid>\n{checked is not None}\n\n$$$$\n")


_WRITERS = {".smi": _write_smi, ".sdf": _write_sdf}
