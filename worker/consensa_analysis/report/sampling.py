"""Choosing which of very many items, or features, a page or a figure shows."""

from collections.abc import Sequence

import numpy as np

from consensa_engine.arrays import Ints

MOST_SHOWN = 20_000
"""The items that a page lists, or a scatter plots."""
_SHARE_FOR_SMALL = 0.5


def evenly(count: int, most: int) -> Ints:
    """At most `most` positions: the middles of equal parts of `range(count)`, as the cells of a heatmap stand for."""
    return ((np.arange(min(count, most)) + 0.5) * count / min(count, most)).astype(np.int64)


def thinned(labelings: Sequence[Ints], most: int) -> Ints:
    """At most `most` items, in their own order: a random sample, with some of each cluster of each labeling.

    Up to half of the places are shared equally among the clusters, so a cluster below that share is kept whole.
    """
    n = len(labelings[0])
    if n <= most:
        return np.arange(n)
    shuffled = np.random.default_rng(0).permutation(n)
    rank = np.full(n, n)
    for labels in labelings:
        np.minimum(rank, _ranks_within(labels[shuffled]), out=rank)
    reserved = np.searchsorted(np.bincount(rank).cumsum(), _SHARE_FOR_SMALL * most, side="right")
    return np.sort(shuffled[np.argsort(rank >= reserved, kind="stable")[:most]])


def _ranks_within(labels: Ints) -> Ints:
    """For each item, how many before it have its label."""
    codes = labels - labels.min()
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")  # Small types sort by radix.
    sizes = np.bincount(codes)
    ranks = np.empty(len(labels), np.int64)
    ranks[order] = np.arange(len(labels)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return ranks
