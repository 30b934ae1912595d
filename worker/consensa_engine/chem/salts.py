"""Stripping counter-ions and solvents."""

from functools import cache
from typing import Any

from rdkit import Chem
from rdkit.Chem.MolStandardize.rdMolStandardize import Uncharger

_ORGANIC_PARTNERS = {
    "acetate": "CC(=O)O",
    "adipate": "OC(=O)CCCCC(=O)O",
    "benzoate": "OC(=O)c1ccccc1",
    "besylate": "OS(=O)(=O)c1ccccc1",
    "camsylate": "CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2",
    "carbonate": "OC(=O)O",
    "citrate": "OC(=O)CC(O)(CC(=O)O)C(=O)O",
    "edisylate": "OS(=O)(=O)CCS(=O)(=O)O",
    "esylate": "CCS(=O)(=O)O",
    "formate": "OC=O",
    "fumarate, maleate": "OC(=O)C=CC(=O)O",
    "gluconate": "OCC(O)C(O)C(O)C(O)C(=O)O",
    "isethionate": "OCCS(=O)(=O)O",
    "lactate": "CC(O)C(=O)O",
    "lactobionate": "OCC(O)C(OC1OC(CO)C(O)C(O)C1O)C(O)C(O)C(=O)O",
    "lauryl sulfate": "CCCCCCCCCCCCOS(=O)(=O)O",
    "malate": "OC(=O)CC(O)C(=O)O",
    "malonate": "OC(=O)CC(=O)O",
    "mandelate": "OC(=O)C(O)c1ccccc1",
    "mesylate": "CS(=O)(=O)O",
    "methyl sulfate": "COS(=O)(=O)O",
    "napadisylate": "OS(=O)(=O)c1cccc2c(cccc12)S(=O)(=O)O",
    "napsylate": "OS(=O)(=O)c1ccc2ccccc2c1",
    "oxalate": "OC(=O)C(=O)O",
    "palmitate": "CCCCCCCCCCCCCCCC(=O)O",
    "pamoate": "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",
    "picrate": "Oc1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-]",
    "salicylate": "OC(=O)c1ccccc1O",
    "stearate": "CCCCCCCCCCCCCCCCCC(=O)O",
    "succinate": "OC(=O)CCC(=O)O",
    "tartrate": "OC(=O)C(O)C(O)C(=O)O",
    "tosylate": "Cc1ccc(cc1)S(=O)(=O)O",
    "triflate": "OS(=O)(=O)C(F)(F)F",
    "trifluoroacetate": "OC(=O)C(F)(F)F",
    "xinafoate": "OC(=O)c1ccc2ccccc2c1O",
    "benzathine": "C(NCCNCc1ccccc1)c1ccccc1",
    "choline": "C[N+](C)(C)CCO",
    "dicyclohexylamine": "C1CCC(CC1)NC1CCCCC1",
    "diethylamine": "CCNCC",
    "diolamine": "OCCNCCO",
    "erbumine": "CC(C)(C)N",
    "ethylenediamine": "NCCN",
    "meglumine": "CNCC(O)C(O)C(O)C(O)CO",
    "olamine": "NCCO",
    "pyridine": "c1ccncc1",
    "tetrabutylammonium": "CCCC[N+](CCCC)(CCCC)CCCC",
    "triethylamine": "CCN(CC)CC",
    "tromethamine": "NC(CO)(CO)CO",
    "acetone": "CC(C)=O",
    "acetonitrile": "CC#N",
    "dichloromethane": "ClCCl",
    "dimethyl sulfoxide": "CS(C)=O",
    "dimethylformamide": "CN(C)C=O",
    "dioxane": "C1COCCO1",
    "ethanol": "CCO",
    "ethyl acetate": "CCOC(C)=O",
    "isopropanol": "CC(C)O",
    "methanol": "CO",
    "toluene": "Cc1ccccc1",
}
_CARBON = Chem.MolFromSmarts("[#6]")


def parent(mixture: Any) -> Any:
    """The one fragment of a sanitised molecule that is the compound.

    Fragments with carbon come first, then those that are no common counter-ion or solvent, then the largest;
    the order in which they are written never matters. A charge that only balanced the others is neutralised
    where a proton can do it, so a salt and its free acid or base give one structure.
    """
    kept = max(Chem.GetMolFrags(mixture, asMols=True), key=_precedence)
    return kept if Chem.GetFormalCharge(kept) == Chem.GetFormalCharge(mixture) else _neutral(kept)


def _precedence(fragment: Any) -> tuple[bool, bool, int, str]:
    organic = fragment.HasSubstructMatch(_CARBON)
    return organic, _key(fragment) not in _partners(), fragment.GetNumHeavyAtoms(), Chem.MolToSmiles(fragment)


def _neutral(fragment: Any) -> Any:
    neutral = Uncharger().uncharge(fragment)
    Chem.SanitizeMol(neutral)
    return neutral


def _key(fragment: Any) -> str:
    return str(Chem.MolToSmiles(_neutral(fragment), isomericSmiles=False))


@cache
def _partners() -> frozenset[str]:
    return frozenset(_key(Chem.MolFromSmiles(smiles)) for smiles in _ORGANIC_PARTNERS.values())
