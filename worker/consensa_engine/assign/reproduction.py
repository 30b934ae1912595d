"""Whether a model's clusters are there in another cohort: the in-group proportion of Kapp and Tibshirani (2007)."""

from dataclasses import dataclass

import numpy as np

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Floats, Ints
from consensa_engine.assign.standardize import ROUNDING
from consensa_engine.numeric.centres import cluster_means
from consensa_engine.numeric.moments import z_scores
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import in_blocks

_BLOCK_CELLS = 2**19
_TIE = 1e-9
_FEWEST_ITEMS = 3


@dataclass(frozen=True)
class Reproduced:
    """Each has an entry for each cluster. They are NaN for one that has under three of the cohort's items."""

    in_group_proportion: Floats
    by_chance: Floats
    """Its mean over the permutations."""
    p_value: Floats


def reproduction(
    training: Floats, training_labels: Ints, cohort: Floats, labels: Ints, permutations: int, seed: int
) -> Reproduced:
    """Each cluster's in-group proportion in the cohort, and its p-value.

    The proportion is the share of the cluster's items whose nearest neighbour is in the cluster too. Any rule that
    goes by distance gives a high one, even on noise. So it is compared with those of centroids that mean nothing:
    the cluster's difference from its nearest other centroid is shuffled among the features, and the centroid so made
    takes as many items as the cluster has, those that it wins by the widest margin. The other centroids stay, or else
    a shuffled one would often find the strongest of them. Between proportions of 1, the mean margin decides.

    Parameters
    ----------
    training, cohort
        (items, features), with the same features. Each is z-scored by itself.
    training_labels, labels
        Their clusters, from 0. A training item with -1 is left out. There are at least two training clusters.
    permutations, seed
        Of the features.

    Returns
    -------
    Reproduced

    Examples
    --------
    >>> rng, labels = np.random.default_rng(0), np.arange(60) % 2
    >>> pattern = rng.normal(size=(2, 200))
    >>> training, cohort = pattern[labels] + rng.normal(size=(2, 60, 200))
    >>> tested = reproduction(training, labels, cohort, labels, 99, seed=0)
    >>> tested.in_group_proportion.tolist(), tested.p_value.tolist()
    ([1.0, 1.0], [0.01, 0.01])
    """
    centroids = cluster_means(z_scores(training, ROUNDING), training_labels)
    points = z_scores(cohort, ROUNDING)
    k, width = centroids.shape
    sizes = np.bincount(labels, minlength=k)
    # In a wide table an item's neighbour is found by Pearson's correlation.
    neighbours = _nearest_other(z_scores(points.T, ROUNDING).T if width >= WIDE else points)
    tested = np.flatnonzero(sizes >= _FEWEST_ITEMS)
    contrasts, handicaps = _contrasts(centroids, points)
    observed = np.full((2, k), np.nan)
    for cluster in tested:
        inside, margins = labels == cluster, points @ contrasts[cluster] - handicaps[cluster]
        observed[:, cluster] = inside[neighbours[inside]].mean(), margins[inside].mean() - margins.mean()

    def shuffled(start: int, stop: int) -> Floats:
        """(proportion or mean margin, permutations, clusters)."""
        streams = draws.streams(seed, "reproduction", range(start, stop))
        orders = np.stack([np.random.default_rng(stream).permutation(width) for stream in streams])
        statistics = np.full((2, stop - start, k), np.nan)
        for cluster in tested:
            margins = contrasts[cluster, orders] @ points.T - handicaps[cluster]
            statistics[:, :, cluster] = _of_the_widest(margins, sizes[cluster], neighbours)
        return statistics

    step = min(_BLOCK_CELLS // max(width, len(points)), 256)
    proportions, margins = np.concatenate(in_blocks(shuffled, permutations, step), axis=1)
    as_good = (proportions >= observed[0] - _TIE) & ((observed[0] < 1) | (margins >= observed[1] - _TIE))
    p_values = np.where(sizes >= _FEWEST_ITEMS, (1 + as_good.sum(axis=0)) / (1 + permutations), np.nan)
    return Reproduced(observed[0], proportions.mean(axis=0), p_values)


def _nearest_other(points: Floats) -> Ints:
    """For each point, by Euclidean distance."""
    closeness = _closeness(points, points)
    np.fill_diagonal(closeness, -np.inf)
    return np.asarray(closeness.argmax(axis=1))


def _contrasts(centroids: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Each centroid less its nearest, and (clusters, items) handicaps.

    An item's margin for a cluster is its product with the contrast, less its handicap. Up to a constant, that is half
    of how much nearer, in squares, the cluster's centroid is than any other.
    """
    rivals = _nearest_other(centroids)
    closeness = _closeness(points, centroids).T
    best_other = np.stack([np.delete(closeness, cluster, axis=0).max(axis=0) for cluster in range(len(centroids))])
    return centroids - centroids[rivals], best_other - closeness[rivals]


def _closeness(points: Floats, others: Floats) -> Floats:
    """(points, others): minus half the squared distance, but for a constant in each row."""
    return np.asarray(points @ others.T - np.einsum("if,if->i", others, others) / 2)


def _of_the_widest(margins: Floats, size: int, neighbours: Ints) -> Floats:
    """For each row of margins: the in-group proportion of the `size` items with the widest, and their mean margin."""
    members = np.argpartition(-margins, size - 1, axis=1)[:, :size]
    inside = np.zeros(margins.shape, np.bool_)
    np.put_along_axis(inside, members, True, axis=1)
    proportions = np.take_along_axis(inside, neighbours[members], axis=1).mean(axis=1)
    return np.stack([proportions, np.take_along_axis(margins, members, axis=1).mean(axis=1) - margins.mean(axis=1)])
