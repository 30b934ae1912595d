"""The indices that measure clusters about their means. They are Euclidean, whatever metric made the clusters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.units import range_unit
from consensa_engine.runtime.jit import summing_kernel

MOST_CENTRES = 4000
"""Davies-Bouldin compares all pairs of centres, and is left undefined for more."""


@dataclass(frozen=True)
class Dispersion:
    """Noise (-1) takes no part. An index is NaN where it would divide by 0, or if every cluster is a singleton."""

    inertia: float = np.nan
    calinski_harabasz: float = np.nan
    davies_bouldin: float = np.nan


def dispersion(points: Floats | Bits | None, labels: Ints) -> Dispersion:
    """The sum of squares within the clusters, and the indices of Calinski and Harabasz and of Davies and Bouldin.

    Parameters
    ----------
    points
        (items, features). None stands for distances alone, which have no means.
    labels
        From 0, with none unused; -1 is noise.

    Returns
    -------
    Dispersion
    """
    clustered = labels >= 0
    if points is None or not clustered.any():
        return Dispersion()
    sizes = np.bincount(labels[clustered])
    n = int(sizes.sum())
    k = len(sizes)
    unit = 1.0 if isinstance(points, Bits) else range_unit(points)
    squares = np.zeros(len(labels))
    between = 0.0
    products = np.zeros((k, k)) if 1 < k <= MOST_CENTRES else None
    for block in _feature_blocks(points):
        centres = add_squares(block, labels, 1 / unit, squares)
        centres -= sizes @ centres / n
        between += sizes @ np.vecdot(centres, centres)
        if products is not None:
            products += centres @ centres.T
    within = float(squares.sum())
    if not 1 < k < n:
        return Dispersion(within * unit * unit)
    radii = np.bincount(labels[clustered], np.sqrt(squares[clustered])) / sizes
    return Dispersion(
        within * unit * unit,
        between * (n - k) / (within * (k - 1)) if within else np.nan,
        np.nan if products is None else _davies_bouldin(radii, products),
    )


def _davies_bouldin(radii: Floats, products: Floats) -> float:
    """From each cluster's mean distance to its centre, and the centres' inner products."""
    norms = products.diagonal()
    worst = np.empty(len(radii))
    for c, row in enumerate(products):
        gaps = norms + norms[c] - 2 * row
        gaps[c] = np.inf
        if gaps.min() <= 1e-20 * radii.max() ** 2:
            return np.nan
        worst[c] = ((radii + radii[c]) / np.sqrt(gaps)).max()
    return float(worst.mean())


def _feature_blocks(points: Floats | Bits) -> Iterator[Floats]:
    """Fingerprints are unpacked a word at a time."""
    if isinstance(points, Bits):
        for word in points.words.T:
            yield Bits(word[:, np.newaxis].copy(), 64).unpack()
    else:
        yield np.ascontiguousarray(points)


@summing_kernel
def add_squares(points: Floats, labels: Ints, scale: float, squares: Floats) -> Floats:
    """Add each item's squared distance to its cluster's mean, times `scale`², to `squares`.

    Returns the means, scaled and as seen from the first item. Sums start from a member of the cluster, so that
    a cluster of equal items has a sum of exactly 0.
    """
    k = labels.max() + 1
    width = points.shape[1]
    means = np.zeros((k, width))
    sizes = np.zeros(k)
    anchors = np.zeros(k, np.int64)
    for i in range(len(points)):
        c = labels[i]
        if c >= 0:
            anchors[c] = anchors[c] if sizes[c] else i  # The cluster's first member.
            sizes[c] += 1
            for f in range(width):
                means[c, f] += np.float64(points[i, f]) - points[anchors[c], f]
    for c in range(k):
        for f in range(width):
            means[c, f] *= scale / sizes[c]
    for i in range(len(points)):
        c, total = labels[i], 0.0
        if c >= 0:
            for f in range(width):
                total += ((np.float64(points[i, f]) - points[anchors[c], f]) * scale - means[c, f]) ** 2
        squares[i] += total
    for c in range(k):
        for f in range(width):
            means[c, f] += (np.float64(points[anchors[c], f]) - points[0, f]) * scale
    return means
