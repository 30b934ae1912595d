"""From a SMILES or a mol block to the structure that is clustered."""

import re
from dataclasses import dataclass, replace
from typing import Any

from rdkit import Chem, rdBase
from rdkit.Chem.rdchem import MolSanitizeException

from consensa_engine.chem.salts import METALS, parent, with_ionic_bonds_broken
from consensa_engine.errors import DataError

MOST_ATOMS = 1000
"""Heavy atoms. Ring perception and canonical ordering slow down steeply on larger structures."""

_PARSER = Chem.SmilesParserParams()
_PARSER.sanitize = _PARSER.removeHs = False
_SMILES = re.compile(r"([!-~]+)( +\|.*\|)?")
"""Printable ASCII, since RDKit would stop silently at any other character; then perhaps a CXSMILES block, ignored."""
_METAL = re.compile(rf"\[\d*({'|'.join(sorted(METALS))})(?![a-z])")
"""Few structures have one, so this spares the rest a walk over their atoms."""


@dataclass(frozen=True)
class Structure:
    molecule: Any
    """RDKit's: sanitised, in one piece, with implicit hydrogens. Its stereochemistry is not perceived."""
    smiles: str
    """The text as it was given or, if salts were stripped or it was a mol block, the canonical SMILES."""
    stripped: bool


def from_smiles(smiles: str) -> Structure:
    """Read a SMILES, and strip its salts and solvents.

    Parameters
    ----------
    smiles
        Perhaps with a CXSMILES block, which is ignored.

    Returns
    -------
    Structure

    Raises
    ------
    DataError
        With the reason, in words that follow an id, if the text is no valid structure.

    Examples
    --------
    >>> from_smiles("[Na]OC(=O)c1ccccc1OC(C)=O").smiles
    'CC(=O)Oc1ccccc1C(=O)O'
    """
    if not smiles:
        raise _unreadable("no structure")
    with rdBase.BlockLogs():  # Only here: a library's caller may want RDKit's messages about other molecules.
        molecule, has_metal = _sanitised(_parsed(smiles), "not valid SMILES"), _METAL.search(smiles)
        mixture = with_ionic_bonds_broken(molecule) if has_metal else molecule
        if (has_metal or "." in smiles) and len(Chem.GetMolFrags(mixture)) > 1:
            return replace(from_smiles(Chem.MolToSmiles(parent(mixture))), stripped=True)
    return Structure(molecule, smiles, False)


def molecule_of(smiles: str) -> Any:
    """RDKit's molecule, with nothing stripped. So a stored structure stays what it was when it was read."""
    with rdBase.BlockLogs():
        return _sanitised(_parsed(smiles), "not valid SMILES")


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
    return str(Chem.MolToSmiles(molecule_of(smiles)))


def scaffold(smiles: str) -> str:
    """The rings and their linkers (Bemis and Murcko 1996), without stereochemistry; empty if there is no ring."""
    core = Chem.MurckoDecompose(molecule_of(smiles))
    core.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(core)
    return str(Chem.MolToSmiles(core, isomericSmiles=False))


def _parsed(text: str) -> Any:
    match = _SMILES.fullmatch(text)
    return Chem.MolFromSmiles(match[1], _PARSER) if match else None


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
