"""Stripping counter-ions and solvents."""

from functools import cache
from typing import Any

from rdkit import Chem
from rdkit.Chem.MolStandardize.rdMolStandardize import Uncharger

from consensa_engine.chem.counter_ions import ACIDS, ALSO_DRUGS, BASES, SOLVENTS

_CARBON = Chem.MolFromSmarts("[#6]")
_ACID_OXYGEN = Chem.MolFromSmarts("[#8][#6,#15,#16]=[#8]")
_SALT_METALS = {"Li", "Na", "K", "Rb", "Cs", "Mg", "Ca", "Sr", "Ba", "Al", "Zn", "Ag"}
"""Their bonds to N, O, S and the halogens are taken as ionic."""
_CARBOXYLATE_METALS = {"Mn", "Fe", "Co", "Ni", "Cu", "Cd", "Pb", "Bi"}
"""These form complexes too, so their bonds count as ionic only if all of them go to the oxygens of acids."""
_ANIONS = {"N", "O", "S", "F", "Cl", "Br", "I"}

METALS = _SALT_METALS | _CARBOXYLATE_METALS


def with_ionic_bonds_broken(molecule: Any) -> Any:
    """Redraw a salt that has a bond to its metal, such as `[Na]OC(C)=O`, as ions.

    Parameters
    ----------
    molecule
        RDKit's, sanitised. It is not changed.

    Returns
    -------
    rdkit.Chem.Mol
        A metal that is bound to carbon, and a complex such as cisplatin, stay as they were drawn.

    Examples
    --------
    >>> Chem.MolToSmiles(with_ionic_bonds_broken(Chem.MolFromSmiles("[Na]OC(C)=O")))
    'CC(=O)[O-].[Na+]'
    """
    acid_oxygens = {match[0] for match in molecule.GetSubstructMatches(_ACID_OXYGEN)}
    ions = Chem.RWMol(molecule)
    for metal in (atom for atom in molecule.GetAtoms() if _is_counter_ion(atom, acid_oxygens)):
        for bond in metal.GetBonds():
            ends = metal.GetIdx(), bond.GetOtherAtomIdx(metal.GetIdx())
            ions.RemoveBond(*ends)
            if bond.GetBondType() == Chem.BondType.SINGLE:  # A dative bond moves no charge.
                for atom, change in zip(map(ions.GetAtomWithIdx, ends), (1, -1), strict=True):
                    atom.SetFormalCharge(atom.GetFormalCharge() + change)
    return molecule if Chem.SanitizeMol(ions, catchErrors=True) else ions.GetMol()


def _is_counter_ion(atom: Any, acid_oxygens: set[int]) -> bool:
    if atom.GetSymbol() not in METALS:
        return False
    if any(bond.GetBondType() not in (Chem.BondType.SINGLE, Chem.BondType.DATIVE) for bond in atom.GetBonds()):
        return False
    if atom.GetSymbol() in _SALT_METALS:
        return all(neighbour.GetSymbol() in _ANIONS for neighbour in atom.GetNeighbors())
    return all(neighbour.GetIdx() in acid_oxygens for neighbour in atom.GetNeighbors())


def parent(mixture: Any) -> Any:
    """Choose the one fragment of a mixture that is the compound.

    Fragments with carbon come first, then those that are no common counter-ion or solvent, then the largest;
    the order in which they are written never matters. A charge that only balanced the others is neutralised
    where a proton can do it, so a salt and its free acid or base give one structure.

    Parameters
    ----------
    mixture
        RDKit's molecule, sanitised.

    Returns
    -------
    rdkit.Chem.Mol

    Examples
    --------
    >>> Chem.MolToSmiles(parent(Chem.MolFromSmiles("C1N2CN3CN1CN(C2)C3.OC(=O)CNC(=O)c1ccccc1")))
    'C1N2CN3CN1CN(C2)C3'
    """
    kept = max(Chem.GetMolFrags(mixture, asMols=True), key=_precedence)
    return kept if Chem.GetFormalCharge(kept) == Chem.GetFormalCharge(mixture) else _neutral(kept)


def _precedence(fragment: Any) -> tuple[bool, int, int, str]:
    is_organic, standing = fragment.HasSubstructMatch(_CARBON), _standings().get(_key(fragment), 0)
    return is_organic, standing, fragment.GetNumHeavyAtoms(), Chem.MolToSmiles(fragment)


def _neutral(fragment: Any) -> Any:
    neutral = Uncharger().uncharge(fragment)
    Chem.SanitizeMol(neutral)
    return neutral


def _key(fragment: Any) -> str:
    return str(Chem.MolToSmiles(_neutral(fragment), isomericSmiles=False))


@cache
def _standings() -> dict[str, int]:
    """For each listed partner, how far it ranks below a fragment that is not listed."""
    tiers = {-2: ACIDS | BASES | SOLVENTS, -1: ALSO_DRUGS}
    return {_key(Chem.MolFromSmiles(smiles)): tier for tier, listed in tiers.items() for smiles in listed.values()}
