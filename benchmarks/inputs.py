"""For each kind, input files of three sizes: small, usual, and ten times that."""

import gzip
import tarfile
from itertools import islice

import numpy as np
import pandas as pd

from testbed.data import SHARED_DATA, planted

RESIDUES = list("ACDEFGHIKLMNPQRSTVWY")


def table(width, seed=9):
    def write(n, folder):
        points, labels = planted([n // 2, n // 3, n - n // 2 - n // 3], width, 6 / width**0.4, seed)
        frame = pd.DataFrame(points.round(4)).rename(index="item{}".format, columns="f{}".format)
        frame.assign(label=np.where(labels == 2, "rare", "common")).to_csv(folder / f"{seed}.csv", index_label="id")
        return [folder / f"{seed}.csv"]

    return write


def conditions(n, folder):
    return [path for seed in range(3) for path in table(40, seed)(n, folder)]


def molecules(n, folder):
    with gzip.open(SHARED_DATA / "molecules/screening_library.smi.gz", "rt") as library:
        (folder / "library.smi").write_text("".join(islice(library, 50_000, 50_000 + n)))
    return [folder / "library.smi"]


def peptides(n, folder):
    letters = np.random.default_rng(9).choice(RESIDUES, (n, 30))
    (folder / "peptides.fasta").write_text(
        "".join(f">p{i}\n{''.join(row[: 10 + i % 20])}\n" for i, row in enumerate(letters))
    )
    return [folder / "peptides.fasta"]


def properties(n, folder):
    pd.DataFrame(np.random.default_rng(9).normal(size=(20, n)), RESIDUES).add_prefix("p").to_csv(folder / "own.csv")
    return [folder / "own.csv"]


def proteins(n, folder):
    stems = sorted(path.name.split(".")[0] for path in (SHARED_DATA / "proteins/pdb").iterdir())[-n:]
    with tarfile.open(folder / "proteins.tar", "w") as archive:
        for path in (path for stem in stems for path in SHARED_DATA.glob(f"proteins/*/{stem}.*")):
            archive.add(path, path.name)
    return [folder / "proteins.tar"]


CASES = {
    "consensus": ("items × 500", table(500), [40, 300, 3000]),
    "cluster": ("items × 100", table(100), [40, 2000, 20_000]),
    "explore": ("items × 100", table(100), [40, 300, 3000]),
    "characterize": ("items × 2,000", table(2000), [40, 300, 3000]),
    "assign": ("items × 100", table(100), [40, 5000, 50_000]),
    "ensemble": ("molecules", molecules, [100, 1500, 15_000]),
    "pick": ("molecules", molecules, [100, 10_000, 100_000]),
    "linkage_grid": ("genes × 60", table(60), [100, 1500, 15_000]),
    "pleiotropy": ("genes × 40, thrice", conditions, [100, 5000, 50_000]),
    "compare_descriptors": ("components", properties, [3, 10, 100]),
    "derive_descriptors": ("properties", properties, [50, 500, 5000]),
    "encode_sequences": ("peptides", peptides, [100, 50_000, 500_000]),
    "undersample": ("rows × 30", table(30), [200, 50_000, 500_000]),
    "contact_model": ("chains", proteins, [3, 8, 80]),
    "contact_map": ("chains", proteins, [2, 4, 40]),
}
