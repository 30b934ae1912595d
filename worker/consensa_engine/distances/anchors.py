"""The nearest few of some chosen items, the anchors, to each of very many items. No matrix is held."""

from typing import NamedTuple

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.distances.blocks import tiles_between
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_BLOCK = 4096
"""The items that a thread takes at a time."""
_TILE_WIDTH, _TILE_CELLS = 2048, 2**16
"""A tile of this size stays in the second-level cache."""
_LANES = 64
_INFINITY = np.float32(np.inf).view(np.int32)


class Nearest(NamedTuple):
    """Both are (items, count), nearest first. An item that is an anchor finds itself, or one equal to it."""

    positions: Array
    """Among the anchors."""
    distances: Floats


def nearest_anchors(space: Space, items: Ints, anchors: Ints, count: int = 1) -> Nearest:
    """The `count` nearest anchors of each item. There must be so many.

    Examples
    --------
    >>> line = Space(np.array([[0.0], [1.0], [5.0], [8.0]]), "euclidean")
    >>> nearest = nearest_anchors(line, np.array([1, 2]), np.array([0, 3]), 2)
    >>> nearest.positions.tolist(), nearest.distances.tolist()
    ([[0, 1], [1, 0]], [[1.0, 7.0], [3.0, 5.0]])
    """
    nearest = Nearest(np.zeros((len(items), count), np.int32), np.empty((len(items), count)))
    width = min(len(anchors), _TILE_WIDTH)
    height = max(_TILE_CELLS // width, min(space.n_features, 256))

    def search(start: int, stop: int) -> None:
        source, positions = tiles_between(space, items[start:stop], anchors), nearest.positions[start:stop]
        least = np.full(positions.shape, np.inf, np.float32)
        for left in range(0, len(anchors), width):
            for top in range(0, stop - start, height):
                tile = np.empty((min(height, stop - start - top), min(width, len(anchors) - left)), np.float32)
                source.fill(top, left, tile)
                _take_least(tile, left, positions[top:], least[top:])
        np.multiply(least, source.unit, out=nearest.distances[start:stop], dtype=np.float64)

    in_blocks(search, len(items), _BLOCK)
    return nearest


@kernel
def _take_least(tile: Singles, left: int, positions: Array, least: Singles) -> None:
    """Merge each row of the tile, which this spoils, into that row's sorted `least` so far.

    One vectorised pass gives the minimum of every 64th column, a lane. After that only the winning lanes are read.
    Non-negative floats order as their bits do.
    """
    width, last = tile.shape[1], least.shape[1] - 1
    bits, least_bits = tile.view(np.int32), least.view(np.int32)
    minima = np.empty(_LANES, np.int32)
    for i in range(len(tile)):
        minima[:] = _INFINITY
        for start in range(0, width, _LANES):
            for lane in range(min(_LANES, width - start)):
                minima[lane] = min(minima[lane], bits[i, np.uint64(start + lane)])
        while True:
            key = np.int64(_INFINITY) * _LANES
            for lane in range(len(minima)):
                key = min(key, np.int64(minima[lane]) * _LANES + lane)
            value, winner = key // _LANES, key % _LANES
            if value >= least_bits[i, last]:
                break
            column = width
            for j in range(winner, width, _LANES):
                column = min(column, j if bits[i, np.uint64(j)] == value else width)
            bits[i, column] = runner_up = _INFINITY
            for j in range(winner, width, _LANES):
                runner_up = min(runner_up, bits[i, np.uint64(j)])
            minima[winner] = runner_up
            place = last
            while place and least_bits[i, place - 1] > value:
                least_bits[i, place], positions[i, place] = least_bits[i, place - 1], positions[i, place - 1]
                place -= 1
            least_bits[i, place], positions[i, place] = value, left + column
