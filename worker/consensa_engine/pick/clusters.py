"""Picks from clusters."""

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.cluster.medoids import least_of_each
from consensa_engine.numeric.apportion import seats
from consensa_engine.pick.diverse import most_diverse
from consensa_engine.space import Space


def from_clusters(
    space: Space, labels: Ints, remoteness: Floats, given: Ints, free: Flags, count: int, proportional: bool
) -> Ints:
    """`count` of the free items, on top of those given. Every item has a label, and labels run from 0 without gaps.

    A cluster's first pick is its least remote free member. Each further one is the member farthest from the
    cluster's picks so far.
    """
    sizes = np.bincount(labels)
    taken, room = (np.bincount(labels[some], minlength=len(sizes)) for some in (given, free))
    clusters = seats(sizes, taken, room, count, proportional)
    central = np.full(len(sizes), -1)
    central[room > 0] = least_of_each(np.where(free, labels, -1), remoteness)
    picks = central[clusters]
    for cluster in np.unique(clusters[(np.bincount(clusters, minlength=len(sizes)) + taken)[clusters] > 1]):
        places, own = np.flatnonzero(clusters == cluster), given[labels[given] == cluster]
        if not len(own):
            places, own = places[1:], picks[places[:1]]
        picks[places] = most_diverse(
            space, np.setdiff1d(np.flatnonzero(free & (labels == cluster)), own), own, len(places)
        )
    return picks
