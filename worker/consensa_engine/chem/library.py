"""Many structures at once, on all cores."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from consensa_engine.chem import structures
from consensa_engine.chem.fingerprints import encoder
from consensa_engine.chem.spread import spread
from consensa_engine.errors import DataError


class Parsed(NamedTuple):
    smiles: str
    stripped: bool
    fingerprint: bytes


def parse(texts: Sequence[str], mol_blocks: bool, name: str, bits: int) -> list[Parsed | str]:
    """Read many structures, strip their salts and make their fingerprints.

    Parameters
    ----------
    texts
        SMILES or, with `mol_blocks`, mol blocks.
    name, bits
        The fingerprint, as `fingerprints.encoder` takes it.

    Returns
    -------
    list
        For each text, its parent structure with the fingerprint, or why it cannot be read.

    Examples
    --------
    >>> salt, typo = parse(["NCc1ccccc1.Cl", "C1CC"], False, "ecfp4", 1024)
    >>> salt.smiles, typo
    ('NCc1ccccc1', 'not valid SMILES')
    """
    return spread(partial(_parse, mol_blocks, name, bits), texts)


def fingerprints(smiles: Sequence[str], name: str, bits: int) -> bytearray:
    """Make another fingerprint of structures that have been read.

    Parameters
    ----------
    smiles
        As `parse` gave them.
    name, bits
        The fingerprint, as `fingerprints.encoder` takes it.

    Returns
    -------
    bytearray
        The `Encoder`'s rows, end to end.
    """
    return bytearray().join(spread(partial(_fingerprints, name, bits), smiles))


def scaffolds(smiles: Sequence[str]) -> list[str]:
    """The Bemis–Murcko scaffold of each structure that `parse` gave; empty if it has no ring."""
    return spread(_scaffolds, smiles)


def canonical(smiles: Sequence[str]) -> list[str]:
    """One spelling for each structure that `parse` gave."""
    return spread(_canonical, smiles)


def _parse(mol_blocks: bool, name: str, bits: int, texts: list[str]) -> list[Parsed | str]:
    read, encode = structures.from_mol_block if mol_blocks else structures.from_smiles, encoder(name, bits).encode
    parsed: list[Parsed | str] = []
    for text in texts:
        try:
            structure = read(text)
        except DataError as error:
            parsed.append(str(error))
        else:
            parsed.append(Parsed(structure.smiles, structure.stripped, encode(structure.molecule)))
    return parsed


def _fingerprints(name: str, bits: int, smiles: list[str]) -> list[bytes]:
    encode = encoder(name, bits).encode
    return [encode(structures.molecule_of(text)) for text in smiles]


def _scaffolds(smiles: list[str]) -> list[str]:
    return [structures.scaffold(text) for text in smiles]


def _canonical(smiles: list[str]) -> list[str]:
    return [structures.canonical(text) for text in smiles]
