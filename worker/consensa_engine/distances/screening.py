"""Questions about Euclidean distances, answered at the speed of a matrix product in single precision.

The products give bounds that allow for all their rounding. Only the pairs that these leave in doubt are measured,
feature by feature, so the answer is that of measuring them all, whatever BLAS does.
"""

from typing import NamedTuple, Self

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere
from consensa_engine.numeric.units import range_unit, rough_middle
from consensa_engine.runtime.jit import inlined, kernel

_STRIP = 128


class Screened(NamedTuple):
    """Points, with a copy in single precision about an origin among them, and that copy's squared norms."""

    points: Floats
    rough: Singles
    norms: Singles
    origin: Floats

    @classmethod
    def of(cls, points: Floats, origin: Floats | None = None) -> Self:
        origin = rough_middle(points) if origin is None else origin
        with np.errstate(all="ignore"):
            rough = (points - origin).astype(np.float32, order="C")
            return cls(np.ascontiguousarray(points), rough, np.vecdot(rough, rough), origin)


@inlined
def bounds(norms: np.float32, product: np.float32, features: int) -> tuple[np.float32, np.float32]:
    """A squared distance's lower and upper bound, from the sum of the squared norms; NaN or infinite on overflow."""
    square = norms - np.float32(2) * product
    error = np.float32((features + 16) * 2.0**-22) * norms + np.float32(1e-30)
    return square - error, square + error


@inlined
def squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for f in range(len(a)):
        total += (a[f] - b[f]) * (a[f] - b[f])
    return total


class EuclideanPairs:
    """The `NearPairs` within a limit, under euclidean or a correlation."""

    def __init__(self, points: Floats, metric: str, limit: float) -> None:
        if metric in CORRELATIONS:
            self._items = Screened.of(on_sphere(points, metric))
            self._most = 2 * limit
        else:
            unit = range_unit(points)
            self._items = Screened.of(points / unit)
            self._most = min(limit / unit, 1e18) ** 2
        self.order: Ints = np.arange(len(points))

    def __call__(self, rows: Ints, columns: Ints) -> Array:
        points, rough, norms, _ = self._items
        pairs = np.empty((len(rows) * len(columns), 2), np.int32)
        others = rough[columns].T
        n_pairs = 0
        for top in range(0, len(rows), _STRIP):
            products = rough[rows[top : top + _STRIP]] @ others
            n_pairs += _within(points, norms, products, top, rows, columns, self._most, pairs[n_pairs:])
        return pairs[:n_pairs]


@kernel
def _within(
    points: Floats,
    norms: Singles,
    products: Singles,
    top: int,
    rows: Ints,
    columns: Ints,
    limit_squared: float,
    pairs: Array,
) -> int:
    """Write the positions of the pairs whose squared distance is at most `limit_squared`, and return their number."""
    width = len(columns)
    n_pairs = 0
    limit = np.float32(limit_squared)
    other_norms = norms[columns]
    possible = np.zeros(-(-width // 8) * 8, np.bool_)
    eights = possible.view(np.uint64)
    for i in range(len(products)):
        row = rows[top + i]
        norm = norms[row]
        for j in range(width):
            possible[j] = bounds(norm + other_norms[j], products[i, j], points.shape[1])[0] <= limit
        for eight in range(len(eights)):
            if not eights[eight]:  # One test passes over eight pairs.
                continue
            for j in range(8 * eight, 8 * eight + 8):
                if possible[j] and (
                    bounds(norm + other_norms[j], products[i, j], points.shape[1])[1] < limit
                    or squared_distance(points[row], points[columns[j]]) <= limit_squared
                ):
                    pairs[n_pairs, 0], pairs[n_pairs, 1] = top + i, j
                    n_pairs += 1
    return n_pairs
