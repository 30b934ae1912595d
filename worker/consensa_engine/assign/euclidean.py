"""The nearest reference by Euclidean distance, and the nearest with another label, found by screening."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.distances.screening import Screened, bounds, squared_distance
from consensa_engine.runtime.jit import kernel

_NONE = np.uint32(0xFFFFFFFF)


def two_nearest(queries: Floats, known: Screened, labels: Ints, apart: bool, index: Ints, distance: Floats) -> None:
    """Fill `index` and `distance`, which are (queries, 2). The `labels` of the known points are positive."""
    new = Screened.of(queries, known.origin)
    with np.errstate(all="ignore"):
        products = new.rough @ known.rough.T
    _search(new.points, known.points, new.norms, known.norms, products, labels.astype(np.int32), apart, index, distance)


@kernel
def _search(
    queries: Floats,
    references: Floats,
    query_norms: Singles,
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
    m, features = references.shape
    low, high, bound = np.empty(m, np.float32), np.empty(m, np.float32), np.empty(1, np.float32)
    high_bits, bound_bits = high.view(np.uint32), bound.view(np.uint32)
    for i in range(len(queries)):
        for j in range(m):
            low[j], high[j] = bounds(query_norms[i] + norms[j], products[i, j], features)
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
                    between = np.sqrt(squared_distance(queries[i], references[j]))
                    if between < shortest and (between > 0 or not apart):
                        best, shortest = j, between
            index[i, rank], distance[i, rank], barred = best, shortest, labels[best]
