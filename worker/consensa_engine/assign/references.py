"""The nearest of some labelled references to each new point, and the nearest with another label.

Each distance that is reported is summed on its own, in a fixed order, so it has the same bits in any batch.
Those of `distances.anchors` do not: they come from products about the batch's own mean.
"""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.dense import DIRECT
from consensa_engine.distances.matrix import direct_tiles, tiles
from consensa_engine.distances.screening import Screened, bounds, squared_distance
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks

Points = Floats | Bits

_NONE = np.uint32(0xFFFFFFFF)


@dataclass(frozen=True)
class Nearest:
    index: Ints
    """The nearest reference; the first of equals."""
    distance: Floats
    rival: Ints
    """The nearest reference with another label; -1 if there is none."""
    rival_distance: Floats

    @property
    def margin(self) -> Floats:
        """From 0, halfway between two clusters, to 1, on a reference or without a rival."""
        with np.errstate(all="ignore"):
            ratio = np.nan_to_num(self.distance / self.rival_distance, nan=1)
        return np.asarray((1 - ratio) / (1 + ratio))


def nearest(queries: Points, references: Points, labels: Ints, metric: str, apart: bool = False) -> Nearest:
    """Search the references, whose `labels` are positive, for each query.

    The points are those of `placement.embedded`, in which the correlations are Euclidean distances.
    With `apart`, references at distance 0 are passed over, which leaves out an item itself and its copies.
    """
    n, m = queries.shape[0], len(labels)
    index, distance = np.empty((n, 2), np.int64), np.empty((n, 2))
    if isinstance(queries, Bits) or isinstance(references, Bits) or metric in DIRECT:
        both = stacked(references, queries)
        # The unit is 1, where `tiles` would take a table's from the batch.
        source = tiles(both, metric) if isinstance(both, Bits) else direct_tiles(both, metric, 1.0)
        fewest_rows = 0

        def search(start: int, stop: int) -> None:
            tile = np.empty((stop - start, m), np.float32)
            source.fill(m + start, 0, tile)
            _two_nearest(tile, labels, apart, index[start:stop], distance[start:stop])
    else:
        known = Screened.of(references)
        narrow_labels = labels.astype(np.int32)
        # A product of wide matrices reaches its full speed only with many rows.
        fewest_rows = min(references.shape[1], 256, 2**21 // m)

        def search(start: int, stop: int) -> None:
            new = Screened.of(queries[start:stop], known.origin)
            with np.errstate(all="ignore"):
                products = new.rough @ known.rough.T
            out = index[start:stop], distance[start:stop]
            _two_nearest_screened(
                new.points, known.points, new.norms, known.norms, products, narrow_labels, apart, *out
            )

    in_blocks(search, n, min(max(32 + 2**17 // m, fewest_rows), 2048))
    return Nearest(index[:, 0], distance[:, 0], index[:, 1], distance[:, 1])


def stacked(first: Points, second: Points) -> Points:
    """The rows of one above those of the other. Both are bits, or neither."""
    if isinstance(first, Bits):
        assert isinstance(second, Bits)
        return Bits(np.concatenate([first.words, second.words]), first.length)
    assert isinstance(second, np.ndarray)
    return np.concatenate([first, second])


@kernel
def _two_nearest(distances: Singles, labels: Ints, apart: bool, index: Ints, distance: Floats) -> None:
    """Fill `index` and `distance`, which are (queries, 2): each row's nearest column, then its rival."""
    for i in range(len(distances)):
        first, second, least, next_least = 0, -1, np.inf, np.inf
        for j in range(distances.shape[1]):
            between = distances[i, j]
            if between < next_least and not (apart and between == 0):
                if between < least:
                    if labels[j] != labels[first] and least < np.inf:
                        second, next_least = first, least
                    first, least = j, between
                elif labels[j] != labels[first]:
                    second, next_least = j, between
        index[i, 0], distance[i, 0], index[i, 1], distance[i, 1] = first, least, second, next_least


@kernel
def _two_nearest_screened(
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
    """`_two_nearest` by Euclidean distance, measuring only the references that the `products` leave in doubt.

    `low` and `high` bound the squared distances. A bound that overflows rules nothing out. Non-negative floats order
    as their bits do, which lets the minimum vectorise.
    """
    m, features = references.shape
    low, high, bound = np.empty(m, np.float32), np.empty(m, np.float32), np.empty(1, np.float32)
    high_bits, bound_bits = high.view(np.uint32), bound.view(np.uint32)
    for i in range(len(queries)):
        for j in range(m):
            low[j], high[j] = bounds(query_norms[i] + norms[j], products[i, j], features)
        barred = np.int32(0)  # No label at first, since they are positive; then that of the nearest.
        for rank in range(2):
            least = _NONE
            for j in range(m):
                passed_over = (labels[j] == barred) | (apart & (not low[j] > 0))
                least = min(least, np.uint32(high_bits[j] | (_NONE if passed_over else np.uint32(0))))
            bound_bits[0] = least
            limit, best, shortest = bound[0], -rank, np.inf  # If none is found: 0 for the nearest, -1 for the rival.
            for j in range(m):
                if not low[j] > limit and labels[j] != barred:
                    between = np.sqrt(squared_distance(queries[i], references[j]))
                    if between < shortest and (between > 0 or not apart):
                        best, shortest = j, between
            index[i, rank], distance[i, rank], barred = best, shortest, labels[best]
