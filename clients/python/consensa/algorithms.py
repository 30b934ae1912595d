"""The clustering algorithms: their traits, and the sizes at which they change their way of working.

The specs estimate costs from these, and the engine chooses by them, so this module imports no library.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

AlgorithmWithK = Literal["hierarchical", "kmeans", "pam", "gmm", "spectral", "nmf"]
"""Those that take a k, and so can run inside a consensus."""

Algorithm = Literal[AlgorithmWithK, "dbscan", "hdbscan", "butina"]

RESTARTS = 10
"""Of k-means, where it clusters the items just once."""

SAMPLED_ITEMS = 2000
"""About how many items the sampled route of a consensus draws, and builds its trees on."""
LANDMARKS = 1250
"""Of more items than this, the default consensus clusters so many at random, and places the others by them."""
SCOUTS = 20_000
"""The items among which rare groups are sought. A group of 0.1% has about 20 of them."""
MOST_RARE_LANDMARKS = 1500
"""The landmarks that may be added for rare groups, in all."""
FIRST_RESAMPLES = 192
"""A consensus that stops once it is settled runs so many, and doubles them up to `most_resamples`."""

NMF_RESAMPLES = 50
"""Of a consensus by NMF, whose fits are slow."""

LARGEST_AUTOMATIC_K = 50
"""With no k given, the range of a consensus may grow to this."""

METRICS_WITH_MEANS = ("euclidean", "pearson", "spearman", "cosine")
"""Those under which the centre of a cluster is a mean of coordinates."""


@dataclass(frozen=True)
class Traits:
    """What the rest of the product needs to know of an algorithm."""

    title: str
    """Its name in a sentence."""
    citation: str
    builds_tree: bool = False
    """One fit gives every k."""
    needs_coordinates: bool = False
    """It reads the features, so distances over incomplete pairs of items do not serve it."""
    needs_centres: bool = False
    """It is refused where a cluster has no centre: on uploaded distances, and under Chebyshev's metric."""
    coordinate_metrics: tuple[str, ...] = ()
    """The metrics under which it can do without the distance matrix, in time linear in the items."""
    small_tables_use_matrix: bool = False
    """Under those metrics it still takes the matrix where that is faster; see `coordinates_are_faster`."""
    searches_narrow_tables: bool = False
    """It needs no matrix on a table that `is_long_and_narrow`. Of the linkages, this holds for Ward's alone."""
    holds_memberships: bool = False
    """It keeps a number for each item and cluster."""
    uses_landmarks: bool = False
    """On the sampled route it clusters `LANDMARKS`, and every other item follows its nearest ones."""
    factorises: bool = False
    """It needs values from 0 up and takes no metric. It gives metagenes, and its time follows the table's cells."""
    relative_cost: float = 1
    """The time of one fit, where k-means takes 1."""


TRAITS = {
    "pooled": Traits(
        "Ward's linkage, k-means or spectral clustering",
        "Zelnik-Manor L, Perona P (2004). Self-tuning spectral clustering. Advances in Neural Information Processing "
        "Systems 17:1601–1608.",
        uses_landmarks=True,
    ),
    "hierarchical": Traits(
        "hierarchical clustering",
        "Müllner D (2011). Modern hierarchical, agglomerative clustering algorithms. arXiv:1109.2378.",
        builds_tree=True,
        searches_narrow_tables=True,
    ),
    "kmeans": Traits(
        "k-means",
        "Hartigan JA, Wong MA (1979). A k-means clustering algorithm. Applied Statistics 28:100–108.",
        needs_coordinates=True,
        needs_centres=True,
        coordinate_metrics=(*METRICS_WITH_MEANS, "manhattan"),
        small_tables_use_matrix=True,
    ),
    "pam": Traits(
        "partitioning around medoids",
        "Kaufman L, Rousseeuw PJ (1990). Finding Groups in Data. Wiley.",
        holds_memberships=True,
    ),
    "gmm": Traits(
        "a Gaussian mixture",
        (
            "Dempster AP, Laird NM, Rubin DB (1977). Maximum likelihood from incomplete data via the EM "
            "algorithm. Journal of the Royal Statistical Society B 39:1–38."
        ),
        needs_coordinates=True,
        coordinate_metrics=METRICS_WITH_MEANS,
        holds_memberships=True,
        relative_cost=15,
    ),
    "spectral": Traits(
        "spectral clustering",
        (
            "Damle A, Minden V, Ying L (2019). Simple, direct and efficient multi-way spectral clustering. "
            "Information and Inference 8:181–203."
        ),
        searches_narrow_tables=True,
        holds_memberships=True,
        relative_cost=10,
    ),
    "nmf": Traits(
        "non-negative matrix factorisation",
        (
            "Brunet JP, Tamayo P, Golub TR, Mesirov JP (2004). Metagenes and molecular pattern discovery using "
            "matrix factorization. Proceedings of the National Academy of Sciences 101:4164–4169."
        ),
        needs_coordinates=True,
        coordinate_metrics=("euclidean",),
        holds_memberships=True,
        factorises=True,
    ),
    "dbscan": Traits(
        "DBSCAN",
        (
            "Ester M, Kriegel HP, Sander J, Xu X (1996). A density-based algorithm for discovering clusters in "
            "large spatial databases with noise. Proceedings of the 2nd International Conference on Knowledge "
            "Discovery and Data Mining, 226–231."
        ),
        searches_narrow_tables=True,
    ),
    "hdbscan": Traits(
        "HDBSCAN",
        (
            "Campello RJGB, Moulavi D, Sander J (2013). Density-based clustering based on hierarchical density "
            "estimates. Pacific-Asia Conference on Knowledge Discovery and Data Mining, 160–172."
        ),
        searches_narrow_tables=True,
    ),
    "butina": Traits(
        "Butina's method",
        (
            "Butina D (1999). Unsupervised data base clustering based on Daylight's fingerprint and Tanimoto "
            "similarity. Journal of Chemical Information and Computer Sciences 39:747–750."
        ),
        needs_coordinates=True,
    ),
}


def coordinates_are_faster(n_items: int, n_features: int) -> bool:
    """Whether k-means leaves the distance matrix: tall tables are faster without it, and long ones have no room."""
    return n_items > 20_000 or n_items >= max(1200, 10 * n_features)


def is_long_and_narrow(n_items: int, n_features: int, metric: str | None) -> bool:
    """Whether a search among the points is faster than the distance matrix."""
    return metric == "euclidean" and n_items >= 2000 and n_features <= 6


def factorising_seconds(n_items: int, n_features: int, ks: Sequence[int]) -> float:
    """For one start of NMF at each k. A larger k takes more passes, and longer ones."""
    return 8e-9 * n_items * n_features * sum(k * k for k in ks)


def most_resamples(n_items: int) -> int:
    """1,536 for up to 312 items, falling to 384 for the landmarks: among those, more would settle only the sample."""
    return min(max(2 * FIRST_RESAMPLES * LANDMARKS // n_items, 2 * FIRST_RESAMPLES), 8 * FIRST_RESAMPLES)


def subsample_size(count: int, fraction: float) -> int:
    """floor(count × fraction), in which 100 × 0.29 is 29 although the float falls just short."""
    return math.floor(round(count * fraction, 9))


def default_min_samples(n_items: int) -> int:
    """How many items make a place dense: 5, as in scikit-learn, or half of very few."""
    return min(5, max(2, n_items // 2))
