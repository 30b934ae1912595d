"""How deep the valleys between a cloud's clusters are."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Singles
from consensa_engine.runtime.jit import inlined, summing_kernel

_SHALLOW = 0.05
"""Taken off every valley, as a gradient in noise gains about so much from `_tails`."""


@inlined
def fill_squares(columns: Singles, points: Singles, which: int, out: Singles, row: int) -> None:
    """`out[row]` gets the squared distances from `points[which]` to as many of the first items as it holds."""
    for i in range(out.shape[1]):
        out[row, i] = 0
    for axis in range(len(columns)):
        at = points[which, axis]
        for i in range(out.shape[1]):
            out[row, i] += (columns[axis, i] - at) * (columns[axis, i] - at)


@summing_kernel
def separation(
    columns: Singles, labels: Array, centres: Singles, squares: Singles, sizes: Floats, smallest: int
) -> float:
    """The sum of `_valley`, weighted by its precision, over a tree that links the clusters by the shallowest.

    `columns` is (axes, items), and `squares` (clusters, items) the squared distances to the centres. Clusters
    of fewer than `smallest` items are left out. Tails count for less among more clusters, whose ranges are noisier.
    """
    k = len(centres)
    apart, scatter, valleys = np.full((k, k), 1e-12), np.zeros((k, k)), np.empty((k, k))
    for a in range(k):
        for b in range(k):
            for axis in range(len(columns)):
                apart[a, b] += (centres[a, axis] - centres[b, axis]) ** 2
    # `along` is an item's place on the line from b's centre through a's, past a's, times twice their distance.
    within, beyond = np.zeros(k), np.zeros((k, k))
    for i in range(len(labels)):
        a = labels[i]
        within[a] += squares[a, i]
        for b in range(k):
            along = squares[b, i] - squares[a, i] - apart[a, b]
            scatter[a, b] += along * along
            beyond[a, b] = max(beyond[a, b], along)
    for a in range(k):
        for b in range(k):
            scale = 4 * apart[a, b]
            valleys[a, b] = _valley(apart[a, b] / 4, scatter[a, b] / scale, scatter[b, a] / scale, sizes[a], sizes[b])
    joined, total = np.zeros(k, np.bool_), 0.0
    joined[np.argmax(sizes)] = True
    while True:
        least, inner, outer = np.inf, -1, -1
        for a in range(k):
            for b in range(k):
                if joined[a] and not joined[b] and sizes[b] >= smallest and valleys[a, b] < least:
                    least, inner, outer = valleys[a, b], a, b
        if outer < 0:
            return total
        joined[outer] = True
        bent = _bent_valley(columns, labels, centres, squares, sizes, inner, outer, apart[inner, outer])
        stray = _straying(within[inner], within[outer], sizes[inner], sizes[outer]) / apart[inner, outer]
        valley = min(least, bent) + np.log(max(1 - stray, 0.1)) / 2
        valley += _tails(apart[inner, outer], scatter, beyond, sizes, inner, outer) / np.sqrt(k - 1) - _SHALLOW
        total += valley * np.sqrt(sizes[inner] * sizes[outer] / (sizes[inner] + sizes[outer]))


@summing_kernel
def _tails(apart: float, scatter: Floats, beyond: Floats, sizes: Floats, a: int, b: int) -> float:
    """Credit for how far two clusters trail off behind their centres: from their range over that of an even spread.

    An even spread has chance gaps most readily, but it ends abruptly. Counting the tails tells it from normal
    clusters with about half the items. The credit stops at tails as long as a normal's, so that no tail can
    make up for a missing valley.
    """
    span = 1 + (beyond[a, b] + beyond[b, a]) / (2 * apart)
    variance = 0.25 + (scatter[a, b] / sizes[a] + scatter[b, a] / sizes[b]) / (8 * apart**2)
    return float(0.75 * min(np.log(span / np.sqrt(12 * variance)), 0.3))


@summing_kernel
def _straying(within_a: float, within_b: float, size_a: float, size_b: float) -> float:
    """How much more the errors of two centres add to their squared distance than if the clusters were equally wide.

    The centre of a few scattered items, such as a heavy tail, lies far from the rest by its error alone.
    References allow for the error of equally wide clusters, so only the excess is taken off.
    """
    errors = within_a / max(size_a * (size_a - 1), 1.0) + within_b / max(size_b * (size_b - 1), 1.0)
    return max(errors - (within_a + within_b) / max(size_a + size_b - 2, 1.0) * (1 / size_a + 1 / size_b), 0.0)


@summing_kernel
def _valley(square: float, scatter_a: float, scatter_b: float, size_a: float, size_b: float) -> float:
    """ln of the distance from two centres to the cut between them, over √3 times their mean spread along it.

    It is 0 wherever a uniform distribution is cut, below 0 for a hump or a tail, and above 0 for a valley:
    where a density only falls away from a cut, its mean is at most √3 standard deviations from it. A
    cluster's spread borrows two items' worth from the pair's, so that a few items cannot look tight by luck.
    """
    pooled = 2 * (scatter_a + scatter_b) / max(size_a + size_b - 2, 1.0) + 1e-6
    spread = np.sqrt(((scatter_a + pooled) / (size_a + 1) + (scatter_b + pooled) / (size_b + 1)) / 2)
    return float(np.log(np.sqrt(square / 3) / spread))


@summing_kernel
def _bent_valley(
    columns: Singles, labels: Array, centres: Singles, squares: Singles, sizes: Floats, a: int, b: int, apart: float
) -> float:
    """`_valley` along two arms that meet among the items nearest to the cut.

    A straight line foreshortens the ends of an arc, and so would see a valley in its middle.
    """
    axes, n = columns.shape
    weights, joint, total = np.empty((1, n), np.float32), np.empty((1, axes), np.float32), np.float32(1)
    for i in range(n):
        weight = np.float32(1) - abs(squares[a, i] - squares[b, i]) / np.float32(apart)
        weights[0, i] = weight if ((labels[i] == a) | (labels[i] == b)) & (weight > 0) else np.float32(0)
        total += weights[0, i]
    for axis in range(axes):
        moment = (centres[a, axis] + centres[b, axis]) / np.float32(2)
        for i in range(n):
            moment += weights[0, i] * columns[axis, i]
        joint[0, axis] = moment / total
    fill_squares(columns, joint, 0, weights, 0)
    arms, scatter = np.full(2, 1e-12), np.empty(2)
    for side, c in enumerate((a, b)):
        for axis in range(axes):
            arms[side] += (centres[c, axis] - joint[0, axis]) ** 2
        arm, spread = np.float32(arms[side]), np.float32(0)
        for i in range(n):
            along = weights[0, i] - squares[c, i] - arm
            spread += along * along if labels[i] == c else np.float32(0)
        scatter[side] = spread / (4 * arms[side])
    return _valley(((np.sqrt(arms[0]) + np.sqrt(arms[1])) / 2) ** 2, scatter[0], scatter[1], sizes[a], sizes[b])
