"""Labelled points to measure new ones against.

Each distance that is reported is summed on its own, in a fixed order, so it has the same bits in any batch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.assign import euclidean
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.dense import DIRECT
from consensa_engine.distances.matrix import direct_tiles, tiles
from consensa_engine.distances.screening import Screened
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks

Points = Floats | Bits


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
    """The points are those of `placement.embedded`, in which the correlations are Euclidean distances.

    With `apart`, references at distance 0 are passed over, which leaves out an item itself and its copies.
    """
    n, m = queries.shape[0], len(labels)
    index, distance = np.empty((n, 2), np.int64), np.empty((n, 2))
    if isinstance(queries, Bits) or isinstance(references, Bits) or metric in DIRECT:
        fill, fewest_rows = _tiles(references, queries, metric), 0

        def search(rows: slice) -> None:
            tile = np.empty((rows.stop - rows.start, m), np.float32)
            fill(m + rows.start, 0, tile)
            _two_nearest(tile, labels, apart, index[rows], distance[rows])
    else:
        # A product of wide matrices reaches its full speed only with many rows.
        known, fewest_rows = Screened.of(references), min(references.shape[1], 256, 2**21 // m)

        def search(rows: slice) -> None:
            euclidean.two_nearest(queries[rows], known, labels, apart, index[rows], distance[rows])

    in_blocks(lambda start, stop: search(slice(start, stop)), n, min(max(32 + 2**17 // m, fewest_rows), 2048))
    return Nearest(index[:, 0], distance[:, 0], index[:, 1], distance[:, 1])


def _tiles(references: Points, queries: Points, metric: str) -> Callable[[int, int, Singles], None]:
    """Over the references and then the queries. `tiles` would take a table's unit from the batch."""
    if isinstance(references, Bits):
        assert isinstance(queries, Bits)
        return tiles(Bits(np.concatenate([references.words, queries.words]), references.length), metric).fill
    assert isinstance(queries, np.ndarray)
    return direct_tiles(np.concatenate([references, queries]), metric, 1.0).fill


@kernel
def _two_nearest(distances: Singles, labels: Ints, apart: bool, index: Ints, distance: Floats) -> None:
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
