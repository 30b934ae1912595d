"""Which computations hold a value for every pair of items, and so cannot scale."""

from typing import Any, Literal

from consensa.clustering import ItemsSpec
from consensa.datasets import Dataset

Route = Literal["exact", "sampled"]

SAMPLE = 2000
"""About how many items the sampled route draws and builds its trees on."""
EXACT_UP_TO = 10_000
"""Beyond this many items, an algorithm that needs no matrix takes the sampled route unless told otherwise."""


def needs_matrix(spec: ItemsSpec[Any], algorithm: str, dataset: Dataset) -> bool:
    """Whether clustering by this algorithm holds all the distances.

    The engine makes this choice itself, since neither package may import the other. A test holds the two together.
    """
    n, preprocess = dataset.n_items, spec.preprocess
    if dataset.type != "table" or (preprocess.impute == "pairwise" and dataset.facts.n_missing):
        return True
    means = spec.metric in ("euclidean", "pearson", "spearman", "cosine")
    if algorithm == "kmeans" and (means or spec.metric == "manhattan"):
        return n <= 20_000 and n < max(1200, 10 * (preprocess.pca or preprocess.features_before_pca(dataset)))
    return not (algorithm == "gmm" and means)
