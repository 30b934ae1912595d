"""The nearest reference by Euclidean distance, at the speed of a matrix product.

Products in single precision only rule references out, by bounds that allow for all their rounding. The few that
remain are measured feature by feature, so the answer is that of measuring them all, whatever BLAS does.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.jit import inlined, kernel

_NONE = np.uint32(0xFFFFFFFF)


class EuclideanSearch:
    def __init__(self, references: Floats, labels: Ints) -> None:
        """`labels` are positive."""
        self._references, self._labels = np.ascontiguousarray(references), labels.astype(np.int32)
        self._origin = np.median(references[:: 1 + len(references) // 128], axis=0)
        self._rough, self._norms = self._narrowed(references)

    def two_nearest(self, queries: Floats, apart: bool, index: Ints, distance: Floats) -> None:
        """Fill `index` and `distance`, (queries, 2), for the nearest reference and the nearest with another label."""
        rough, norms = self._narrowed(queries)
        with np.errstate(all="ignore"):
            products = rough @ self._rough.T
        exact = np.ascontiguousarray(queries), self._references
        _search(*exact, norms, self._norms, products, self._labels, apart, index, distance)

    def _narrowed(self, points: Floats) -> tuple[Singles, Singles]:
        with np.errstate(all="ignore"):
            rows = (points - self._origin).astype(np.float32)
            return rows, np.vecdot(rows, rows)


@inlined
def _measure(a: Floats, b: Floats) -> float:
    total = 0.0
    for f in range(len(a)):
        total += (a[f] - b[f]) * (a[f] - b[f])
    return float(np.sqrt(total))


@kernel
def _search(
    queries: Floats,
    references: Floats,
    own: Singles,
    norms: Singles,
    products: Singles,
    labels: Array,
    apart: bool,
    index: Ints,
    distance: Floats,
) -> None:
    """`low` and `high` bound the squared distances. A bound that overflows rules nothing out.

    Non-negative floats order as their bits do, which lets the minimum vectorise.
    """
    m, slack, tiny = len(references), np.float32((queries.shape[1] + 16) * 2.0**-22), np.float32(1e-30)
    low, high, bound = np.empty(m, np.float32), np.empty(m, np.float32), np.empty(1, np.float32)
    high_bits, bound_bits = high.view(np.uint32), bound.view(np.uint32)
    for i in range(len(queries)):
        for j in range(m):
            both = own[i] + norms[j]
            square, error = both - np.float32(2) * products[i, j], slack * both + tiny
            low[j], high[j] = square - error, square + error
        barred = np.int32(0)
        for rank in range(2):
            least = _NONE
            for j in range(m):
                passed_over = (labels[j] == barred) | (apart & (not low[j] > 0))
                least = min(least, np.uint32(high_bits[j] | (_NONE if passed_over else np.uint32(0))))
            bound_bits[0] = least
            limit, best, shortest = bound[0], -rank, np.inf
            for j in range(m):
                if not low[j] > limit and labels[j] != barred:
                    found = _measure(queries[i], references[j])
                    if found < shortest and (found > 0 or not apart):
                        best, shortest = j, found
            index[i, rank], distance[i, rank], barred = best, shortest, labels[best]
