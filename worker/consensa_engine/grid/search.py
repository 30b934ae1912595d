"""One metric's row of the grid: a tree for each linkage, with every cut scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa.working_sizes import TREES_AT_ONCE
from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.hierarchical import build_tree
from consensa_engine.distances.embedding import CORRELATIONS, NORMS
from consensa_engine.distances.matrix import pairwise
from consensa_engine.grid.nested import nested_silhouettes
from consensa_engine.grid.score import noise_silhouette, score
from consensa_engine.grid.within import within_cuts, within_partition
from consensa_engine.numeric.ratio import ratio
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.validity.cophenetic import cophenetic_correlation
from consensa_engine.validity.silhouette import cluster_sums, silhouettes


@dataclass(frozen=True)
class Scores:
    """An entry for each partition."""

    silhouette: Floats
    within: Floats
    score: Floats
    largest: Ints
    """The size of the largest cluster."""

    @property
    def fitness(self) -> Floats:
        """Choudhury and Ashraf's, as their prose describes it. NaN where there is no distance within clusters."""
        return ratio(self.silhouette, self.within)


@dataclass(frozen=True)
class ScoredTree:
    """One cell of the grid: a tree, its cophenetic correlation, and the scores of its cuts."""

    metric: str
    linkage: str
    tree: Floats
    cophenetic: float
    cuts: Scores


def search(
    points: Floats, metric: str, linkages: Sequence[str], ks: Sequence[int], advance: Callable[[int], None]
) -> list[ScoredTree]:
    """Build a tree for each linkage on one shared matrix, and score all its cuts.

    Parameters
    ----------
    points, metric
        The items, and the distance between them.
    linkages
        One for each tree.
    ks
        Ascending numbers of clusters.
    advance
        Is told of one unit of work for the matrix, and one for each linkage.

    Returns
    -------
    list of ScoredTree
        In the order of `linkages`.
    """
    points, unit = _unit_free(points, metric)
    distances = pairwise(points, metric)
    noise = _noise(points, metric)
    advance(1)

    def scored(linkage: str) -> ScoredTree:
        tree = build_tree(distances, linkage)
        cuts = nested_silhouettes(distances.matrix, tree, ks)
        measured = [(widths.mean(), score(widths, labels, noise), np.bincount(labels).max()) for labels, widths in cuts]
        silhouette, scores, largest = map(np.array, zip(*measured[::-1], strict=True))
        cut_scores = Scores(silhouette, within_cuts(points, metric, tree, ks) * unit, scores, largest)
        cophenetic = cophenetic_correlation(distances.matrix, tree)
        tree[:, 2] *= unit
        advance(1)
        return ScoredTree(metric, linkage, tree, cophenetic, cut_scores)

    trees: list[ScoredTree] = []
    for first in range(0, len(linkages), TREES_AT_ONCE):
        # Backwards, so that the slowest of the usual linkages start first.
        trees += parallel_map(scored, linkages[first : first + TREES_AT_ONCE][::-1])[::-1]
    if _as_lengths(distances.matrix, metric):
        for scored_tree in trees:
            cuts = nested_silhouettes(distances.matrix, scored_tree.tree, ks)
            scored_tree.cuts.score[::-1] = [score(widths, labels, noise) for labels, widths in cuts]
    return trees


def score_partitions(points: Floats, metric: str, partitions: Sequence[Ints]) -> Scores:
    """What `search` measures, for any labels from 0. NaN for a partition of one cluster."""
    points, unit = _unit_free(points, metric)
    matrix = pairwise(points, metric).matrix
    noise = _noise(points, metric)

    def all_widths() -> list[Floats]:
        return [silhouettes(cluster_sums(matrix, labels), labels) for labels in partitions]

    plain = all_widths()
    comparable = all_widths() if _as_lengths(matrix, metric) else plain
    return Scores(
        np.array([widths.mean() for widths in plain]),
        np.array([within_partition(points, metric, labels) * unit for labels in partitions]),
        np.array([score(widths, labels, noise) for widths, labels in zip(comparable, partitions, strict=True)]),
        np.array([np.bincount(labels).max() for labels in partitions]),
    )


def _unit_free(points: Floats, metric: str) -> tuple[Floats, float]:
    """The points within 0 to 1, and their unit. Distances then round alike in any unit, and so give one tree."""
    if metric not in NORMS:
        return points, 1.0
    unit = float(np.ptp(points, axis=0).max()) or 1.0
    return np.ascontiguousarray((points - points.min(axis=0)) / unit), unit


def _noise(points: Floats, metric: str) -> float:
    """Constant features add no dimension, and standardising the rows takes one or two away."""
    lost = {"cosine": 1, "pearson": 2, "spearman": 2}.get(metric, 0)
    return noise_silhouette(int(np.count_nonzero(np.ptp(points, axis=0))) - lost)


def _as_lengths(matrix: Singles, metric: str) -> bool:
    """Take roots in place if the distance is 1 − r: it is a squared length, which inflates silhouettes."""
    if metric in CORRELATIONS:
        np.sqrt(matrix, out=matrix)
    return metric in CORRELATIONS
