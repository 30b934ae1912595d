"""Picks from clusters."""

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.cluster.medoids import least_of_each
from consensa_engine.numeric.apportion import seats
from consensa_engine.pick.diverse import most_diverse
from consensa_engine.space import Space


def from_clusters(
    space: Space,
    labels: Ints,
    remoteness: Floats,
    given: Ints,
    free: Flags,
    count: int,
    proportional: bool,
    weights: Ints | None = None,
) -> Ints:
    """Pick items cluster by cluster.

    A cluster's first pick is its least remote free member. Each further one is the member farthest from the
    cluster's picks so far.

    Parameters
    ----------
    space
        The items.
    labels
        Every item's cluster, from 0 without gaps.
    remoteness
        How far each item is from the middle of its cluster, by any measure.
    given
        The items that are picked already. They count toward their clusters' shares.
    free
        The items that may be picked.
    count
        How many of them to pick.
    proportional
        Give each cluster its share by largest remainder. Otherwise go round the clusters from the largest down.
    weights
        What the shares go by; by default the clusters' sizes. A cluster of weight 0 takes no part.

    Returns
    -------
    array of int
        The picks, in order of precedence.

    Examples
    --------
    >>> space, labels = Space(np.array([[0.0], [1.0], [2.0], [9.0]]), "manhattan"), np.array([0, 0, 0, 1])
    >>> from_clusters(space, labels, np.array([1.0, 0, 1, 0]), np.array([], int), np.ones(4, bool), 2, False)
    array([1, 3])
    """
    weights = np.bincount(labels) if weights is None else weights
    taken, room = (np.bincount(labels[some], minlength=len(weights)) for some in (given, free))
    clusters = seats(weights, np.where(weights > 0, taken, 0), room, count, proportional)
    central = np.full(len(weights), -1)
    central[room > 0] = least_of_each(np.where(free, labels, -1), remoteness)
    picks, totals = central[clusters], np.bincount(clusters, minlength=len(weights)) + taken
    for cluster in np.unique(clusters[totals[clusters] > 1]):
        places, anchors = np.flatnonzero(clusters == cluster), given[labels[given] == cluster]
        if not len(anchors):
            places, anchors = places[1:], picks[places[:1]]
        candidates = np.setdiff1d(np.flatnonzero(free & (labels == cluster)), anchors)
        picks[places] = most_diverse(space, candidates, anchors, len(places))
    return picks


def singled_out(labels: Ints) -> Ints:
    """Give each noise item a group of its own.

    Parameters
    ----------
    labels
        Negative for noise.

    Returns
    -------
    array of int
        From 0 without gaps: the clusters in their order, then the noise items.

    Examples
    --------
    >>> singled_out(np.array([-1, 3, 0, -1, 3]))
    array([2, 1, 0, 3, 1])
    """
    apart = np.where(labels >= 0, labels, max(labels.max(), 0) + 1 + np.arange(len(labels)))
    return np.unique(apart, return_inverse=True)[1]
