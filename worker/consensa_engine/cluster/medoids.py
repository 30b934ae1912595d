"""The medoids of given clusters, from the distances within each cluster alone."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import strips
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_ROWS = 256


def sums_within(space: Space, labels: Ints) -> Floats:
    """Each item's summed distance to the members of its own cluster.

    Parameters
    ----------
    space
        The items. No matrix of all their distances is made.
    labels
        From 0; an item with a negative label has a sum of 0.

    Returns
    -------
    Floats
    """
    clustered = np.flatnonzero(labels >= 0)
    not_alone = clustered[np.bincount(labels[clustered])[labels[clustered]] > 1]
    order = not_alone[np.argsort(labels[not_alone], kind="stable")]
    ordered_labels = labels[order]
    sums = np.zeros(len(labels))

    def add(start: int, stop: int) -> None:
        first, last = ordered_labels[start], ordered_labels[stop - 1]
        band = slice(np.searchsorted(ordered_labels, first), np.searchsorted(ordered_labels, last, "right"))
        for top, distances in strips(space, order[start:stop], order[band]):
            rows = slice(start + top, start + top + len(distances))
            if first != last:
                distances *= ordered_labels[rows, np.newaxis] == ordered_labels[band]
            sums[order[rows]] = distances.sum(axis=1)

    in_blocks(add, len(order), _ROWS)
    return sums


def least_of_each(labels: Ints, scores: Floats) -> Ints:
    """For each label from 0 on that occurs, ascending, its item of least score.

    Scores that are equal to single precision tie, and the earlier item wins. With `sums_within`, these are the medoids.
    """
    order = np.lexsort((scores.astype(np.float32), labels))
    order = order[labels[order] >= 0]
    return order[np.diff(labels[order], prepend=-1) > 0]
