import csv
import io
from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from consensa_analysis.data import samples
from testbed.data import upload_file


@pytest.fixture(scope="session")
def drugs():
    """The rows of the built-in sample."""
    return list(csv.DictReader(io.StringIO(samples.as_csv("drugs"))))


@pytest.fixture(scope="session")
def similarity(drugs):
    """Their Tanimoto similarities, by RDKit alone."""
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
    prints = [morgan.GetFingerprint(Chem.MolFromSmiles(drug["smiles"])) for drug in drugs]
    return np.array([DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints])


@pytest.fixture(scope="session")
def library(local):
    """Their dataset's id."""
    return local.upload(Path(samples.__file__).with_name("drugs.csv")).id


@pytest.fixture
def upload(local):
    def upload(name, text, **options):
        return upload_file(local, text, name, **options).id

    return upload
