"""Fingerprints: Morgan's (Rogers and Hahn 2010), the MACCS keys, and counts of Wildman and Crippen's atom types."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

_NUMBERED = {"C": 27, "H": 4, "N": 14, "O": 12, "S": 3, "Me": 2}
CRIPPEN_TYPES = [f"{element}{n + 1}" for element, count in _NUMBERED.items() for n in range(count)]
CRIPPEN_TYPES += ["CS", "HS", "NS", "OS", "F", "Cl", "Br", "I", "Hal", "P"]

_MACCS_KEYS = 166


@dataclass(frozen=True)
class Encoder:
    """Turns a molecule into one row, as bytes: bits in whole 64-bit words, lowest first, or uint16 counts."""

    encode: Callable[[Any], bytes]
    length: int
    counts: bool = False


def encoder(name: str, bits: int) -> Encoder:
    """Set up one of RDKit's fingerprints. Stereochemistry is ignored.

    Parameters
    ----------
    name
        maccs, crippen, or ecfp or fcfp with a diameter. MACCS key n is bit n − 1, as in FPS files; RDKit's unused
        bit 0 is dropped.
    bits
        The length of an ecfp or fcfp.

    Returns
    -------
    Encoder

    Examples
    --------
    >>> len(encoder("ecfp4", 1024).encode(Chem.MolFromSmiles("CCO")))
    128
    """
    if name == "maccs":
        return Encoder(_maccs, _MACCS_KEYS)
    if name == "crippen":
        return Encoder(_crippen, len(CRIPPEN_TYPES), counts=True)
    invariants = rdFingerprintGenerator.GetMorganFeatureAtomInvGen() if name.startswith("fcfp") else None
    morgan = rdFingerprintGenerator.GetMorganGenerator(
        radius=int(name[4:]) // 2, fpSize=bits, atomInvariantsGenerator=invariants
    )
    width = row_bytes(bits)
    return Encoder(lambda mol: DataStructs.BitVectToBinaryText(morgan.GetFingerprint(mol)).ljust(width, b"\0"), bits)


def row_bytes(bits: int) -> int:
    return -(-bits // 64) * 8


def _maccs(molecule: Any) -> bytes:
    keys = DataStructs.BitVectToBinaryText(rdMolDescriptors.GetMACCSKeysFingerprint(molecule))
    return (int.from_bytes(keys, "little") >> 1).to_bytes(row_bytes(_MACCS_KEYS), "little")


def _crippen(molecule: Any) -> bytes:
    """Hydrogens count. An atom of no type, such as uranium, does not."""
    molecule = Chem.AddHs(molecule)
    atoms = molecule.GetNumAtoms()
    types = [""] * atoms
    rdMolDescriptors._CalcCrippenContribs(molecule, True, [0] * atoms, types)
    return b"".join(types.count(name).to_bytes(2, "little") for name in CRIPPEN_TYPES)
