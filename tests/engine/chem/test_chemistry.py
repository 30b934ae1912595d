"""Salts, fingerprints, scaffolds and drawings, against RDKit called plainly."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import Crippen, MACCSkeys, rdFingerprintGenerator, rdMolDescriptors
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from rdkit.ML.Cluster.Butina import ClusterData

from consensa_analysis.data import samples
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.preparation.molecules import fingerprints
from consensa_engine.chem import drawing, library, spread, structures
from consensa_engine.chem.fingerprints import CRIPPEN_TYPES
from consensa_engine.cluster.butina import butina
from consensa_engine.space import Space

DRUGS = list(csv.DictReader(io.StringIO(samples.as_csv("drugs"))))
SMILES = [drug["smiles"] for drug in DRUGS] + ["[H]OC([2H])C", "[H]/N=C/C", "CN(=O)=O", "C[n+]1ccccc1", "[CH3]", "[U]"]


def described(name, bits, smiles=SMILES):
    stored = Molecules(smiles, smiles, None, np.zeros((len(smiles), 1), np.uint64), 64, np.full(len(smiles), -1))
    return fingerprints(stored, name, bits)


def test_each_drug_of_the_sample_has_its_formula():
    formulas = [rdMolDescriptors.CalcMolFormula(Chem.MolFromSmiles(drug["smiles"])) for drug in DRUGS]
    assert formulas == [drug["formula"] for drug in DRUGS]


@pytest.mark.parametrize(("name", "bits"), [("ecfp4", 1024), ("ecfp6", 100), ("fcfp4", 2048), ("fcfp6", 64)])
def test_morgan_fingerprints_are_rdkits(name, bits):
    features = rdFingerprintGenerator.GetMorganFeatureAtomInvGen() if name[0] == "f" else None
    plain = rdFingerprintGenerator.GetMorganGenerator(int(name[4]) // 2, fpSize=bits, atomInvariantsGenerator=features)
    expected = [plain.GetFingerprintAsNumPy(Chem.MolFromSmiles(smiles)) for smiles in SMILES]
    assert np.array_equal(described(name, bits).unpack(), expected)


def test_maccs_keys_are_rdkits_without_the_unused_first():
    expected = [list(MACCSkeys.GenMACCSKeys(Chem.MolFromSmiles(smiles)))[1:] for smiles in SMILES]
    assert np.array_equal(described("maccs", 1024).unpack(), expected)


def test_crippen_counts_cover_every_atom_and_determine_log_p():
    smiles = [drug["smiles"] for drug in DRUGS]
    counts, molecules = described("crippen", 1024, smiles), [Chem.MolFromSmiles(text) for text in smiles]
    assert counts.sum(axis=1).tolist() == [Chem.AddHs(molecule).GetNumAtoms() for molecule in molecules]
    log_p = np.array([Crippen.MolLogP(molecule) for molecule in molecules])
    assert np.linalg.matrix_rank(counts) < len(smiles)
    assert counts @ np.linalg.lstsq(counts, log_p)[0] == pytest.approx(log_p, abs=1e-9)
    ethanol = described("crippen", 1024, ["CCO"])[0]
    assert {name: n for name, n in zip(CRIPPEN_TYPES, ethanol, strict=True) if n} == {
        "C1": 1,
        "C3": 1,
        "H1": 5,
        "H2": 1,
        "O2": 1,
    }


@pytest.mark.parametrize(
    ("mixture", "parent"),
    [
        ("Cl.CCN", "CCN"),
        ("CC[NH3+].[Cl-]", "CCN"),
        ("[Na+].CC(=O)Oc1ccccc1C(=O)[O-].O", "CC(=O)Oc1ccccc1C(=O)O"),
        ("C[N+](C)(C)C.[Br-]", "C[N+](C)(C)C"),
        ("CC[NH3+].Cl", "CC[NH3+]"),
        ("NCCCl.Cc1ccc(cc1)S(=O)(=O)O", "NCCCl"),
        (r"CCN.[O-]C(=O)/C=C\C(=O)O", "CCN"),
        ("CCO.OC(=O)c1ccccc1", "OC(=O)c1ccccc1"),
        ("CN.OP(=O)(O)O", "CN"),
        ("C[C@H](N)CO.Br", "C[C@H](N)CO"),
        ("C1N2CN3CN1CN(C2)C3.OC(=O)CNC(=O)c1ccccc1", "C1N2CN3CN1CN(C2)C3"),
        ("CNC(C)CCC=C(C)C.OC(=O)[C@@H](O)[C@H](O)[C@H](O)[C@@H](O)C(=O)O", "CNC(C)CCC=C(C)C"),
        ("CCCC(CCC)C(=O)O.N[C@@H](CCCNC(N)=N)C(=O)O", "CCCC(CCC)C(=O)O"),
        ("NC(CCCNC(N)=N)C(=O)O.OC(=O)CC(O)(CC(=O)O)C(=O)O", "NC(CCCNC(N)=N)C(=O)O"),
        ("[Na]OC(=O)[C@@H](C)c1ccccc1", "OC(=O)[C@@H](C)c1ccccc1"),
        ("CCCC(=O)O[Ca]OC(=O)CCC.O", "CCCC(=O)O"),
        ("[K]n1ccnc1", "c1c[nH]cn1"),
        ("[Ag]N(c1ncccn1)S(=O)(=O)c1ccc(N)cc1", "N(c1ncccn1)S(=O)(=O)c1ccc(N)cc1"),
        ("CCCC(=O)O[Fe]OC(=O)CCC", "CCCC(=O)O"),
    ],
)
def test_a_salt_gives_its_parent_in_any_order(mixture, parent):
    for text in (mixture, ".".join(reversed(mixture.split(".")))):
        found = structures.from_smiles(text)
        assert (Chem.CanonSmiles(found.smiles), found.stripped) == (Chem.CanonSmiles(parent), True)


@pytest.mark.parametrize("smiles", ["N[Pt](N)(Cl)Cl", "CC[Hg]Sc1ccccc1", "CCCC[Li]", "C[Mg]Br", "CS[Au]", "[Na+]"])
def test_a_complex_or_an_organometallic_keeps_its_metal(smiles):
    structure = structures.from_smiles(smiles)
    assert (structure.smiles, structure.stripped) == (smiles, False)


def test_a_structure_that_was_stored_with_its_metal_keeps_its_fingerprint():
    with_metal, without = (library.fingerprints([smiles], "ecfp6", 512) for smiles in ("[Na]OC(=O)CC", "OC(=O)CC"))
    assert with_metal != without


def test_a_dot_within_one_molecule_strips_nothing():
    assert not structures.from_smiles("C1CC.O1").stripped


def test_scaffolds_are_rdkits():
    smiles = [*SMILES[:60], "CCO", "Cn1cccc1", "C[n+]1ccccc1"]
    assert library.scaffolds(smiles) == [MurckoScaffoldSmiles(text) for text in smiles]


def test_helper_processes_give_the_same_answers_in_order(monkeypatch):
    texts = [*SMILES, "C(", "Cl.CCN"] * 3
    alone = library.parse(texts, False, "ecfp4", 1024)
    for name, value in {"_LEAST_SHARE": 10, "_LARGEST_SHARE": 60, "_STARTING_UP": 7, "thread_count": lambda: 2}.items():
        monkeypatch.setattr(spread, name, value)
    assert library.parse(texts, False, "ecfp4", 1024) == alone
    assert spread._in_helper(library._scaffolds, ["Cc1ccccc1"]) == ["c1ccccc1"]


def test_a_mol_blocks_aliases_reach_no_drawing():
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("OC*")).replace("M  END", "A    3\n<b>R</b>\nM  END")
    picture = drawing.svg(structures.from_mol_block(block).smiles)
    assert {part.text for part in ElementTree.fromstring(picture).iter() if part.text} <= {"O", "H", "*", "3"}


def test_real_compounds_give_rdkits_fingerprints_scaffolds_and_clusters(shared_data):
    with (shared_data / "molecules/chembl_11_classes.csv").open() as file:
        smiles = [row["smiles"] for row in csv.DictReader(file)][:1200]
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
    prints, bits = (
        [morgan.GetFingerprint(Chem.MolFromSmiles(text)) for text in smiles],
        described("ecfp4", 1024, smiles),
    )
    apart = [1 - value for n, one in enumerate(prints) for value in DataStructs.BulkTanimotoSimilarity(one, prints[:n])]
    found = butina(Space(bits, "jaccard"), 0.4)
    clusters = [np.flatnonzero(found.labels == label).tolist() for label in range(len(found.centres))]
    assert clusters == [sorted(cluster) for cluster in ClusterData(apart, len(smiles), 0.4, isDistData=True)]
    assert library.scaffolds(smiles) == [MurckoScaffoldSmiles(text) for text in smiles]


def test_a_drawing_is_small_and_names_its_atoms_but_not_the_files_labels():
    picture = drawing.svg("NCc1ccccc1O |$<b>;$|")
    letters = [part.text for part in ElementTree.fromstring(picture).iter() if part.text]
    assert sorted(letters) == ["2", "H", "H", "N", "O"]
    assert len(picture) < 3000
