"""Folds for cross-validation that keep each cluster whole, and how near their items come to one another."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import strips
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space


def cluster_folds(groups: Ints, strata: Ints, n_folds: int, seed: int) -> Ints:
    """Deal whole groups into folds that are as alike as the groups allow, in size and in each stratum.

    Groups are taken from the largest down, equal ones in random order. Each goes to the fold in which it adds
    least to the squared shares of the items and of the strata.

    Parameters
    ----------
    groups
        Each item's group, from 0 without gaps.
    strata
        Each item's class, such as hit or miss, from 0.
    n_folds
        At most the number of groups.
    seed
        Orders the groups of equal size.

    Returns
    -------
    array of int
        Each item's fold, from 0.

    Examples
    --------
    >>> cluster_folds(np.array([0, 0, 0, 1, 1, 2]), np.zeros(6, int), 2, seed=0)
    array([0, 0, 0, 1, 1, 1])
    """
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    order = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    n_strata = int(strata.max()) + 1
    members = np.bincount(groups * n_strata + strata, minlength=len(sizes) * n_strata).reshape(-1, n_strata)
    counts = np.column_stack([sizes, members])
    return np.asarray(_deal(counts / np.maximum(counts.sum(axis=0), 1), order, n_folds)[groups])


@kernel
def _deal(shares: Floats, order: Ints, n_folds: int) -> Ints:
    """`shares` is (groups, columns): the share of each column's total that a group holds."""
    loads, fold_of = np.zeros((n_folds, shares.shape[1])), np.empty(len(shares), np.int64)
    for group in order:
        best, least = 0, np.inf
        for fold in range(n_folds):
            overlap = 0.0
            for column in range(shares.shape[1]):
                overlap += loads[fold, column] * shares[group, column]
            if overlap < least:
                best, least = fold, overlap
        fold_of[group] = best
        for column in range(shares.shape[1]):
            loads[best, column] += shares[group, column]
    return fold_of


def nearest_outside(space: Space, items: Ints, partitions: Ints) -> Floats:
    """Measure how far some items are from the nearest item of another group.

    Parameters
    ----------
    space
        All the items.
    items
        Those to measure.
    partitions
        (partitions, all items) of groups. With each item in a group of its own, this is the nearest neighbour.

    Returns
    -------
    array of float
        (partitions, items), to single precision.

    Examples
    --------
    >>> space = Space(np.array([[0.0], [1.0], [4.0]]), "manhattan")
    >>> nearest_outside(space, np.arange(3), np.array([[0, 1, 2], [0, 0, 1]]))
    array([[1., 1., 3.],
           [4., 3., 3.]])
    """
    nearest = np.empty((len(partitions), len(items)))
    for top, distances in strips(space, items, np.arange(len(space))):
        rows = slice(top, top + len(distances))
        for groups, out in zip(partitions, nearest, strict=True):
            _least_outside(distances, groups[items[rows]], groups, out[rows])
    return nearest


@kernel
def _least_outside(distances: Floats, row_groups: Ints, groups: Ints, out: Floats) -> None:
    for row in range(len(distances)):
        least = np.inf
        for column in range(len(groups)):
            if distances[row, column] < least and groups[column] != row_groups[row]:
                least = distances[row, column]
        out[row] = least
