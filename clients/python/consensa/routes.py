"""Which computations hold a value for every pair of items, and so cannot scale.

The engine makes these choices itself, since neither package may import the other. A test holds the two together.
"""

from typing import Any, Literal

from consensa.clustering import ItemsSpec
from consensa.datasets import Dataset

Route = Literal["exact", "sampled"]

SAMPLE = 2000
"""About how many items the sampled route draws and builds its trees on."""
EXACT_UP_TO = 10_000
"""Beyond this many items, an algorithm that needs no matrix takes the sampled route unless told otherwise."""
TREES_UP_TO = 20_000
"""Beyond this many items, k-means is the default where it can be: a tree's time grows with the square of the items."""


def needs_matrix(spec: ItemsSpec[Any], algorithm: str, dataset: Dataset) -> bool:
    """Whether clustering by this algorithm holds all the distances."""
    if not _has_coordinates(spec, dataset):
        return True
    n, means = dataset.n_items, spec.metric in ("euclidean", "pearson", "spearman", "cosine")
    if algorithm == "kmeans" and (means or spec.metric == "manhattan"):
        return n <= 20_000 and n < max(1200, 10 * spec.preprocess.width(dataset))
    return not (algorithm == "gmm" and means)


def is_long_and_narrow(spec: ItemsSpec[Any], dataset: Dataset) -> bool:
    """Whether Ward's linkage, DBSCAN, HDBSCAN and spectral clustering work on the points, without a matrix."""
    narrow = dataset.n_items >= 2000 and spec.preprocess.width(dataset) <= 6
    return narrow and spec.metric == "euclidean" and _has_coordinates(spec, dataset)


def _has_coordinates(spec: ItemsSpec[Any], dataset: Dataset) -> bool:
    return dataset.type == "table" and not (spec.preprocess.impute == "pairwise" and dataset.facts.n_missing)
