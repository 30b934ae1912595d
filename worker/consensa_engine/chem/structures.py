"""From a SMILES or a mol block to the structure that is clustered."""

import re
from dataclasses import dataclass, replace
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.rdchem import MolSanitizeException

from consensa_engine.chem.salts import parent
from consensa_engine.errors import DataError

MOST_ATOMS = 1000
"""Heavy atoms. Ring perception and canonical ordering slow down steeply on larger structures."""

_PARSER = Chem.SmilesParserParams()
_PARSER.sanitize = _PARSER.removeHs = False
_SMILES = re.compile(r"([!-~]+)( +\|.*\|)?")
"""Printable ASCII, since RDKit would stop silently at any other character; then perhaps a CXSMILES block, ignored."""


@dataclass(frozen=True)
class Structure:
    molecule: Any
    """RDKit's: sanitised, in one piece, with implicit hydrogens. Its stereochemistry is not perceived."""
    smiles: str
    """The text as it was given or, if salts were stripped or it was a mol block, the canonical SMILES."""
    stripped: bool


def from_smiles(smiles: str) -> Structure:
    """Raises `DataError` with the reason, in words that follow an id, if the text is no valid structure."""
    if not smiles:
        raise _unreadable("no structure")
    with rdBase.BlockLogs():  # Only here: a library's caller may want RDKit's messages about other molecules.
        molecule = _sanitised(_parsed(smiles), "not valid SMILES")
        if "." in smiles and len(Chem.GetMolFrags(molecule)) > 1:
            return replace(from_smiles(Chem.MolToSmiles(parent(molecule))), stripped=True)
    return Structure(molecule, smiles, False)


def from_mol_block(block: str) -> Structure:
    """By way of its SMILES, so that both formats give one result."""
    with rdBase.BlockLogs():
        _sanitised(Chem.MolFromMolBlock(block, sanitize=False, removeHs=False), "not a valid mol block")
        molecule = Chem.MolFromMolBlock(block)
    if molecule is None:
        raise _unreadable("not a valid mol block")
    return from_smiles(Chem.MolToSmiles(molecule))


def is_smiles(text: str) -> bool:
    """By its syntax alone."""
    with rdBase.BlockLogs():
        return _parsed(text) is not None


def canonical(smiles: str) -> str:
    """One spelling for a structure that `from_smiles` gave. Stereoisomers differ."""
    return str(Chem.MolToSmiles(from_smiles(smiles).molecule))


def scaffold(smiles: str) -> str:
    """The rings and their linkers (Bemis and Murcko 1996), without stereochemistry; empty if there is no ring."""
    core = Chem.MurckoDecompose(from_smiles(smiles).molecule)
    core.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(core)
    return str(Chem.MolToSmiles(core, isomericSmiles=False))


def _parsed(text: str) -> Any:
    found = _SMILES.fullmatch(text)
    return Chem.MolFromSmiles(found[1], _PARSER) if found else None


def _sanitised(molecule: Any, otherwise: str) -> Any:
    if molecule is None:
        raise _unreadable(otherwise)
    atoms, heavy = molecule.GetNumAtoms(), molecule.GetNumHeavyAtoms()
    if not atoms:
        raise _unreadable("no structure")
    if heavy > MOST_ATOMS or atoms > 4 * MOST_ATOMS:
        raise _unreadable(f"more than {MOST_ATOMS:,} heavy atoms")
    try:
        if atoms > heavy:
            return Chem.RemoveHs(molecule)
        Chem.SanitizeMol(molecule)
    except (MolSanitizeException, RuntimeError) as error:
        raise _unreadable(f"not a valid structure: {' '.join(str(error).split())[:100]}") from error
    return molecule


def _unreadable(reason: str) -> DataError:
    return DataError("unreadable_structure", reason)
