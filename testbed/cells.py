"""Generated counts of single cells, and the files that they come in."""

import gzip
from pathlib import Path

import h5py
import numpy as np
import scipy.io
from scipy import sparse

BLOOD = (0.3, 0.2, 0.15, 0.12, 0.1, 0.06, 0.04, 0.02, 0.01)
"""Shares of cell types as uneven as those of blood."""
_SLOTS = 2**20


def cell_counts(n_cells, n_genes, shares=BLOOD, depth=3500, seed=0):
    """Counts like those of a droplet experiment, as CSR of (cells, genes), and each cell's type.

    The genes' abundances span five decades, and the cells' depths about fourfold around `depth`. The types come in
    three lineages. A lineage changes a tenth of the genes about twofold, and a type a twentieth; a few markers are
    nearly off elsewhere. Every cell also has its own share of one common state, as of stress. Molecules are caught
    in bursts, so the counts vary more than Poisson's.
    """
    rng = np.random.default_rng(seed)

    def changes(share):
        effects = rng.normal(0, 0.9, n_genes) * (rng.random(n_genes) < share)
        return effects + rng.uniform(2, 4, n_genes) * (rng.random(n_genes) < share / 12)

    def slots(log_abundance):
        """Genes, each as often as it is abundant, to draw molecules from."""
        cumulative = np.cumsum(np.exp(np.minimum(log_abundance, 6.5)))
        return np.searchsorted(cumulative / cumulative[-1], (np.arange(_SLOTS) + 0.5) / _SLOTS).astype(np.int32)

    base, lineages = rng.normal(0, 2, n_genes), [changes(0.1) for _ in range(3)]
    profiles = [base + lineages[type % 3] + changes(0.05) for type in range(len(shares))]
    genes_of = np.concatenate([*map(slots, profiles), slots(base + changes(0.05))])
    types = rng.choice(len(shares), n_cells, p=np.divide(shares, sum(shares)))
    bursts = 1 + rng.poisson(depth / 1.25 * rng.lognormal(0, 0.35, n_cells))
    in_state, blocks = rng.beta(2, 18, n_cells), []
    for start in range(0, n_cells, 200):
        cells = slice(start, start + 200)
        rows = np.repeat(np.arange(len(bursts[cells])), bursts[cells])
        sources = np.where(rng.random(len(rows)) < in_state[cells][rows], len(shares), types[cells][rows])
        genes = genes_of[sources * _SLOTS + rng.integers(_SLOTS, size=len(rows))]
        counts = np.bincount(rows * n_genes + genes, rng.geometric(0.8, len(rows)), (rows[-1] + 1) * n_genes)
        blocks.append(sparse.csr_matrix(counts.reshape(-1, n_genes).astype(np.float32)))
    return sparse.vstack(blocks, format="csr"), types


def barcodes(count):
    return [f"CELL{number:07}-1" for number in range(count)]


def gene_names(count):
    return [f"G{number}" for number in range(count)]


def write_10x_folder(folder, counts, version=3, prefix="", cells=None, genes=None, types=None):
    """Cell Ranger's three files: compressed and with feature types from version 3, and plain before."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    genes = genes or gene_names(counts.shape[1])
    columns = [[f"ENSG{number:011}" for number in range(len(genes))], genes]
    if version >= 3:
        columns.append(types or ["Gene Expression"] * len(genes))

    def opened(name):
        path = folder / f"{prefix}{name}"
        return gzip.open(f"{path}.gz", "wb", 1) if version >= 3 else path.open("wb")

    with opened("matrix.mtx") as file:
        scipy.io.mmwrite(file, counts.T.astype(np.int64), symmetry="general")
    with opened("barcodes.tsv") as file:
        file.write("".join(f"{cell}\n" for cell in cells or barcodes(counts.shape[0])).encode())
    with opened("features.tsv" if version >= 3 else "genes.tsv") as file:
        file.write("".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)).encode())
    return folder


def write_10x_h5(path, counts, version=3, types=None):
    """Cell Ranger's HDF5 file, which before version 3 has a group for each genome."""
    n_cells, n_genes = counts.shape
    ids, names = np.array([f"ENSG{number:011}" for number in range(n_genes)], "S"), np.array(gene_names(n_genes), "S")
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix" if version >= 3 else "GRCh38")
        group["data"], group["indices"] = counts.data.astype(np.int32), counts.indices.astype(np.int64)
        group["indptr"], group["shape"] = counts.indptr.astype(np.int64), [n_genes, n_cells]
        group["barcodes"] = np.array(barcodes(n_cells), "S")
        if version >= 3:
            group["features/id"], group["features/name"] = ids, names
            group["features/feature_type"] = np.array(types or ["Gene Expression"] * n_genes, "S")
        else:
            group["genes"], group["gene_names"] = ids, names
    return path
