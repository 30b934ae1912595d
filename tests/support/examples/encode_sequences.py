"""Peptides of three families, as FASTA."""

import numpy as np

from consensa.kinds.encode_sequences import EncodeSequences
from testbed.data import upload_fasta

FAMILIES = {"greasy": "AVLIMFW", "acidic": "DESNG", "basic": "KRHQK"}


def peptides(each=20, seed=0):
    rng = np.random.default_rng(seed)
    return {
        f"{family}{number}": "".join(rng.choice(list(letters), rng.integers(12, 25)))
        for family, letters in FAMILIES.items()
        for number in range(each)
    }


def example(client):
    return EncodeSequences(dataset=upload_fasta(client, peptides()).id, descriptors="vhse", method="acc")
