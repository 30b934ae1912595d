"""Which jobs work on a sparse table as it is, which make it dense, and what that costs."""

from consensa.datasets import Dataset
from consensa.errors import InvalidInput

SMALL_CELLS = 2**22
"""A sparse table with up to this many values, zeros included, is simply made dense by every job."""
MOST_DENSE_CELLS = 2**27
"""One with more than this, which is 1 GiB as numbers, is never made dense."""


def is_large_sparse(dataset: Dataset) -> bool:
    """Whether the table is worth working on as it is stored."""
    return dataset.is_sparse and dataset.n_items * dataset.n_features > SMALL_CELLS


def sparse_bytes(dataset: Dataset) -> int:
    """The most that the stored table takes in memory, with its names and the sums that are kept by feature."""
    by_item = 200 + 70 * len(dataset.annotations)
    return dataset.facts.counts["sparse_bytes"] + by_item * dataset.n_items + 1500 * dataset.n_features


def check_fits_dense(n_items: int, n_features: int, need: str) -> None:
    """Refuse to make a large table dense. `need` names what would, such as a kind."""
    if n_items * n_features > MOST_DENSE_CELLS:
        raise InvalidInput(
            "sparse_table",
            f"{need} needs a dense table, and this sparse one of {n_items:,} × {n_features:,} would then take "
            f"{8e-9 * n_items * n_features:,.1f} GB. `consensus` takes it at its defaults, and other clusterings with "
            "`preprocess.reduce`; `characterize` and `assign` take those jobs.",
        )
