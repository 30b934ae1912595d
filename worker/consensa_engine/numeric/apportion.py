"""Sharing a whole number of places among groups."""

import numpy as np

from consensa_engine.arrays import Ints


def seats(sizes: Ints, taken: Ints, free: Ints, count: int, proportional: bool) -> Ints:
    """The group of each of `count` further places, in order of precedence.

    A group has `taken` places already, and room for `free` more. Places go round the groups from the largest
    down or, if `proportional`, by largest remainder: each to the group that is furthest below its share.
    Ties go to the larger group, then to the lower number.
    """
    groups = np.repeat(np.arange(len(sizes)), free)
    first_candidate = np.cumsum(free) - free
    held = taken[groups] + np.arange(len(groups)) - first_candidate[groups]
    surplus = held * sizes.sum() - (count + taken.sum()) * sizes[groups] if proportional else held
    return groups[np.lexsort((-sizes[groups], surplus))[:count]]


def apportion(sizes: Ints, total: int) -> Ints:
    """Share places among groups in proportion to their sizes, as `seats` does, in time that does not grow with them.

    Parameters
    ----------
    sizes
        Of the groups.
    total
        The places to share.

    Returns
    -------
    Ints
        The places that each group gets.

    Examples
    --------
    >>> apportion(np.array([5, 3, 2]), 4).tolist()
    [2, 1, 1]
    """
    whole = sizes * total // sizes.sum()
    rest = seats(sizes, whole, np.ones_like(sizes), total - int(whole.sum()), proportional=True)
    return np.asarray(whole + np.bincount(rest, minlength=len(sizes)))
