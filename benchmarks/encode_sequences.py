"""Encoding 100,000 peptides, against peptides.py. Both sides start from sequences that are already read."""

from itertools import product

import numpy as np
import peptides

from benchmarks.harness import comparison, comparison_header, job_time, seconds, timed
from consensa.kinds.encode_sequences import EncodeSequences
from consensa.schemas.descriptors import RESIDUES
from testbed.data import upload_fasta
from testbed.servers import Deployment

COUNT = 100_000
SCALES = list(peptides.tables.Z_SCALES.values())


def covariances(peptide):
    return [peptide.cross_covariance(a, b, lag, center=False) for lag, a, b in product((1, 2, 3), SCALES, SCALES)]


CASES = [
    ("mean Z-scales", {}, peptides.Peptide.z_scales, 1),
    ("mean BLOSUM indices", {"descriptors": "blosum"}, peptides.Peptide.blosum_indices, 1),
    ("auto-cross-covariance of Z-scales, 3 lags", {"method": "acc"}, covariances, 20),
]


def main():
    rng = np.random.default_rng(0)
    sequences = ["".join(rng.choice(list(RESIDUES), length)) for length in rng.integers(8, 31, COUNT)]
    with Deployment() as deployment:
        client = deployment.client()
        upload_fasta(client, {"warm": "ACD"})
        reading, dataset = timed(lambda: upload_fasta(client, {f"pep{n}": s for n, s in enumerate(sequences)}))
        comparison_header()
        for work, parameters, encode, step in CASES:
            ours, _ = job_time(deployment, EncodeSequences(dataset=dataset.id, **parameters))
            theirs, _ = timed(lambda encode=encode, step=step: [encode(peptides.Peptide(s)) for s in sequences[::step]])
            peer = f"peptides.py {peptides.__version__}" + (f" (scaled from 1 in {step})" if step > 1 else "")
            comparison(f"{COUNT:,} peptides of 8 to 30 residues: {work}", peer, theirs * step, ours)
        print(f"\nUploading and reading the FASTA file, once, took {seconds(reading)}.")


if __name__ == "__main__":
    main()
