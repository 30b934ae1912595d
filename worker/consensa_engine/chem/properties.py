"""Properties and structural alerts by which compounds are filtered."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from consensa_engine.chem.spread import spread
from consensa_engine.chem.structures import molecule_of

_PROPERTIES: dict[str, Callable[[Any], float]] = {
    "mw": rdMolDescriptors._CalcMolWt,
    "logp": lambda molecule: rdMolDescriptors.CalcCrippenDescriptors(molecule)[0],
    "tpsa": rdMolDescriptors.CalcTPSA,
    "hbd": rdMolDescriptors.CalcNumHBD,
    "hba": rdMolDescriptors.CalcNumHBA,
    "rotatable_bonds": rdMolDescriptors.CalcNumRotatableBonds,
    "heavy_atoms": rdMolDescriptors.CalcNumHeavyAtoms,
    "rings": rdMolDescriptors.CalcNumRings,
    "aromatic_rings": rdMolDescriptors.CalcNumAromaticRings,
    "fsp3": rdMolDescriptors.CalcFractionCSP3,
    "charge": Chem.GetFormalCharge,
}


def properties(smiles: Sequence[str], names: Sequence[str]) -> list[list[float]]:
    """Compute properties with RDKit, on all cores.

    Parameters
    ----------
    smiles
        Structures without their salts, as `library.parse` gave them.
    names
        Any of mw, logp, tpsa, hbd, hba, rotatable_bonds, heavy_atoms, rings, aromatic_rings, fsp3 and charge.

    Returns
    -------
    list of list of float
        For each structure, its properties in the order of `names`.

    Examples
    --------
    >>> properties(["Oc1ccccc1"], ["heavy_atoms", "hbd"])
    [[7, 1]]
    """
    return spread(partial(_properties, tuple(names)), smiles)


def pains_alerts(smiles: Sequence[str]) -> list[str | None]:
    """Match structures against RDKit's catalogue of pan-assay interference compounds, families A to C.

    Parameters
    ----------
    smiles
        As for `properties`.

    Returns
    -------
    list of str or None
        The name of each structure's first alert.

    Examples
    --------
    >>> pains_alerts(["O=C1C=CC(=O)C=C1", "CCO"])
    ['quinone_A(370)', None]
    """
    return spread(_alerts, smiles)


def _properties(names: tuple[str, ...], smiles: list[str]) -> list[list[float]]:
    return [[_PROPERTIES[name](molecule) for name in names] for molecule in map(molecule_of, smiles)]


def _alerts(smiles: list[str]) -> list[str | None]:
    matches = (_pains().GetFirstMatch(molecule_of(text)) for text in smiles)
    return [None if match is None else match.GetDescription() for match in matches]


@cache
def _pains() -> Any:
    from rdkit.Chem.FilterCatalog import FilterCatalog, FilterCatalogParams

    return FilterCatalog(FilterCatalogParams.FilterCatalogs.PAINS)
