"""The unit-free score of a partition, and the choice of the best one."""

from collections.abc import Sequence

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.runtime.jit import kernel

FULL_SHARE = 0.2
"""The share of the items that must be well placed outside the largest cluster for a silhouette to count in full."""
MINOR, FEW = 0.03, 20
"""A cluster under this share of the largest one's size, or of fewer items, counts in proportion to its size.

Among small clusters, one with a quarter of the largest one's size is never few.
"""
TIE = 1e-6
_LEAST_KEPT = 0.1
"""The share of a silhouette that counts even if noise would reach it, so that such cuts still have an order."""


def noise_silhouette(dimensions: int) -> float:
    """About the best mean silhouette of any cut through one Gaussian cloud: 0.6 on a line, 0.03 in 30 dimensions.

    The curve is fitted to simulations.
    """
    return 0.9 / (max(dimensions, 1) + 0.5)


def score(widths: Floats, labels: Ints, noise: float) -> float:
    """How far the mean silhouette lies from that of `noise` towards 1, scaled down if the cut only trims one cluster.

    An item is well placed if its silhouette is positive. That of a singleton is 0, and scattered outliers
    that share a cluster are no nearer to each other than to the rest, so neither counts. Labels are from 0.
    """
    silhouette = widths.mean()
    placed = _placed(widths, labels, np.bincount(labels)) / len(labels)
    return float(max((silhouette - noise) / (1 - noise), _LEAST_KEPT * silhouette) * min(1, placed / FULL_SHARE))


@kernel
def _placed(widths: Floats, labels: Ints, sizes: Ints) -> float:
    """The well-placed items outside the largest cluster. Of equally large ones, that which leaves the fewest."""
    placed = np.zeros(len(sizes))
    for i in range(len(labels)):
        placed[labels[i]] += widths[i] > TIE
    largest = sizes.max()
    total = 0.0
    in_largest = 0.0
    full_size = max(MINOR * largest, min(FEW, largest / 4))
    for c in range(len(sizes)):
        total += placed[c] * min(1.0, sizes[c] / full_size)
        if sizes[c] == largest:
            in_largest = max(in_largest, placed[c])
    return total - in_largest


def winner(scores: Sequence[float] | Floats, ks: Sequence[int]) -> int:
    """The position of the highest score. Those within 1e-6 of it tie: the smallest k wins, then the first."""
    tied = np.flatnonzero(np.array(scores) >= np.max(scores) - TIE)
    return int(min(tied, key=lambda position: ks[int(position)]))
