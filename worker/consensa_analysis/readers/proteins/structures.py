"""PDB and mmCIF files."""

import re

import gemmi
import numpy as np

from consensa_analysis.readers.proteins.parts import Structure
from consensa_analysis.readers.source import unreadable

_BONDED = 4.3
"""Consecutive Cα atoms are closer than this, in Å."""
_NOWHERE = [np.nan] * 3


def read_structures(text: str, mmcif: bool) -> list[Structure]:
    """The protein chains of the first model, each residue in its first alternative location.

    Residues count in the file's order, so their numbers and insertion codes do not matter. A modified residue,
    such as selenomethionine, stands for its parent. Ligands, water and nucleic acids are passed over.
    """
    try:
        entry = gemmi.read_structure_string(text, format=gemmi.CoorFormat.Mmcif if mmcif else gemmi.CoorFormat.Pdb)
        entry.setup_entities()
        entry.remove_alternative_conformations()
        chains = [(chain.name, list(filter(_is_amino_acid, chain))) for chain in (entry[0] if len(entry) else [])]
        structures = [_structure(label, residues) for label, residues in chains if residues]
    except (RuntimeError, ValueError, IndexError) as error:
        cause = str(error)[:200].strip()
        lines = [int(line) for line in re.findall(r"^(?:Problem in line |\w+:)(\d+)", cause)]
        raise unreadable(f"It is not valid {'mmCIF' if mmcif else 'PDB'}: {cause}", lines) from error
    if not structures:
        raise unreadable("It holds no protein chain.")
    return structures


def _is_amino_acid(residue: gemmi.Residue) -> bool:
    known = gemmi.find_tabulated_residue(residue.name)
    by_atoms = all(residue.find_atom(name, "*") for name in ("N", "CA", "C"))
    in_chain = residue.het_flag != "H" or residue.entity_type == gemmi.EntityType.Polymer or residue.name == "MSE"
    return in_chain and (by_atoms or bool(known and known.is_amino_acid()))


def _letter(residue: gemmi.Residue) -> str:
    known = gemmi.find_tabulated_residue(residue.name)
    return (known.one_letter_code.upper().strip() if known else "") or "X"


def _structure(label: str, residues: list[gemmi.Residue]) -> Structure:
    alpha, beta = (
        np.array([atom.pos.tolist() if (atom := each.find_atom(name, "*")) else _NOWHERE for each in residues])
        for name in ("CA", "CB")
    )
    return Structure(
        label=label,
        sequence="".join(map(_letter, residues)),
        coordinates=np.where(np.isnan(beta), alpha, beta).astype(np.float32),
        breaks=~(np.linalg.norm(np.diff(alpha, axis=0), axis=1) < _BONDED),
        has_side_chains=bool(np.isnan(beta).mean() < 0.5),
    )
