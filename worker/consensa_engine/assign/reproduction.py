"""Whether a model's clusters are there in another cohort: the in-group proportion of Kapp and Tibshirani (2007)."""

from dataclasses import dataclass

import numpy as np

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Floats, Ints
from consensa_engine.assign.standardize import z_scores
from consensa_engine.cluster.centres import cluster_means
from consensa_engine.runtime import draws
from consensa_engine.runtime.threads import in_blocks

_BLOCK_CELLS = 2**19
_TIE = 1e-9


@dataclass(frozen=True)
class Reproduced:
    """Each has an entry for each cluster. They are NaN for one that has under two of the cohort's items."""

    in_group_proportion: Floats
    by_chance: Floats
    """Its mean over the permutations."""
    p_value: Floats


def reproduction(
    training: Floats, training_labels: Ints, cohort: Floats, labels: Ints, permutations: int, seed: int
) -> Reproduced:
    """Each cluster's in-group proportion in the cohort, and its p-value.

    The proportion is the share of the cluster's items whose nearest neighbour is in the cluster too. Any rule that
    goes by distance gives a high one, even on noise. So it is compared with those of rules that mean nothing: the
    features of the training centroids are shuffled, and each centroid takes as many items as its cluster has, those
    that it wins by the widest margin. Where the proportions tie, the mean margin decides.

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
    >>> found = reproduction(training, labels, cohort, labels, 99, seed=0)
    >>> found.in_group_proportion.tolist(), found.p_value.tolist()
    ([1.0, 1.0], [0.01, 0.01])
    """
    centroids, points = cluster_means(z_scores(training), training_labels), z_scores(cohort)
    k, width = centroids.shape
    sizes, neighbours = np.bincount(labels, minlength=k), nearest_neighbours(points)
    tested = np.flatnonzero(sizes >= 2)
    own_margins = _margins(points, centroids[np.newaxis])[0]
    observed = np.full((2, k), np.nan)
    for cluster in tested:
        members = np.flatnonzero(labels == cluster)
        observed[:, cluster] = (labels[neighbours[members]] == cluster).mean(), own_margins[cluster, members].mean()

    def shuffled(start: int, stop: int) -> Floats:
        """(proportion or mean margin, permutations, clusters)."""
        streams = draws.streams(seed, "reproduction", range(start, stop))
        orders = np.stack([np.random.default_rng(stream).permutation(width) for stream in streams])
        margins = _margins(points, centroids[:, orders].swapaxes(0, 1))
        statistics = np.full((2, stop - start, k), np.nan)
        for cluster in tested:
            statistics[:, :, cluster] = _of_the_widest(margins[:, cluster], sizes[cluster], neighbours)
        return statistics

    step = max(_BLOCK_CELLS // (k * max(width, len(points))), 1)
    proportions, margins = np.concatenate(in_blocks(shuffled, permutations, min(step, 128)), axis=1)
    tied = np.abs(proportions - observed[0]) <= _TIE
    as_good = np.where(tied, margins >= observed[1] - _TIE, proportions > observed[0])
    p_values = np.where(sizes >= 2, (1 + as_good.sum(axis=0)) / (1 + permutations), np.nan)
    return Reproduced(observed[0], proportions.mean(axis=0), p_values)


def nearest_neighbours(points: Floats) -> Ints:
    """Each item's nearest other: by Pearson's correlation in a wide table, and by Euclidean distance otherwise."""
    if points.shape[1] >= WIDE:
        points = z_scores(points.T).T
    closeness = points @ points.T - np.einsum("if,if->i", points, points) / 2
    np.fill_diagonal(closeness, -np.inf)
    return np.asarray(closeness.argmax(axis=1))


def _margins(points: Floats, centroids: Floats) -> Floats:
    """(sets of centroids, clusters, items): half of how much nearer, in squares, a centroid is than any other."""
    count, k, width = centroids.shape
    closeness = (centroids.reshape(-1, width) @ points.T).reshape(count, k, -1)
    closeness -= np.square(centroids).sum(axis=2, keepdims=True) / 2
    ranked = np.sort(closeness, axis=1)
    best, second = ranked[:, -1:], ranked[:, -2:-1]
    return np.asarray(closeness - np.where(closeness == best, second, best))


def _of_the_widest(margins: Floats, size: int, neighbours: Ints) -> Floats:
    """For each row of margins: the in-group proportion of the `size` items with the widest, and their mean margin."""
    members = np.argpartition(-margins, size - 1, axis=1)[:, :size]
    inside = np.zeros(margins.shape, np.bool_)
    np.put_along_axis(inside, members, True, axis=1)
    proportions = np.take_along_axis(inside, neighbours[members], axis=1).mean(axis=1)
    return np.stack([proportions, np.take_along_axis(margins, members, axis=1).mean(axis=1)])
