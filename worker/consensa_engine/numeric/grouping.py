"""The items of each cluster, from their labels."""

from itertools import pairwise

import numpy as np

from consensa_engine.arrays import Array, Ints


def offsets(lengths: Array) -> Ints:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def grouped(labels: Ints) -> tuple[Ints, Ints]:
    """`starts` and `items`, such that cluster c holds `items[starts[c] : starts[c + 1]]`, ascending."""
    counts = np.bincount(labels + 1, minlength=1)
    order = np.argsort((labels + 1).astype(np.min_scalar_type(len(counts))), kind="stable")
    return offsets(counts[1:]), order[counts[0] :]


def members_of(labels: Ints) -> list[Ints]:
    """The items of each cluster from 0 to the last, ascending. An item labelled -1 is in none.

    Examples
    --------
    >>> [members.tolist() for members in members_of(np.array([2, 0, -1, 2]))]
    [[1], [], [0, 3]]
    """
    starts, items = grouped(labels)
    return [items[start:stop] for start, stop in pairwise(starts.tolist())]
