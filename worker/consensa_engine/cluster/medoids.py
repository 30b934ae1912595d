"""The medoids of given clusters, from the distances within each cluster alone."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import strips
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_ROWS = 256


def own_sums(space: Space, labels: Ints) -> Floats:
    """Each item's summed distance to the members of its cluster; 0 for a negative label."""
    clustered = np.flatnonzero(labels >= 0)
    shared = clustered[np.bincount(labels[clustered])[labels[clustered]] > 1]
    order = shared[np.argsort(labels[shared], kind="stable")]
    ordered, sums = labels[order], np.zeros(len(labels))

    def add(start: int, stop: int) -> None:
        band = slice(np.searchsorted(ordered, ordered[start]), np.searchsorted(ordered, ordered[stop - 1], "right"))
        for top, distances in strips(space, order[start:stop], order[band]):
            rows = slice(start + top, start + top + len(distances))
            if ordered[start] != ordered[stop - 1]:
                distances *= ordered[rows, np.newaxis] == ordered[band]
            sums[order[rows]] = distances.sum(axis=1)

    in_blocks(add, len(order), _ROWS)
    return sums


def least_of_each(labels: Ints, scores: Floats) -> Ints:
    """For each label from 0 on that occurs, ascending, its item of least score.

    Scores that are equal to single precision tie, and the earlier item wins. With `own_sums`, these are the medoids.
    """
    order = np.lexsort((scores.astype(np.float32), labels))
    order = order[labels[order] >= 0]
    return order[np.diff(labels[order], prepend=-1) > 0]
