"""Distances between chosen items, for methods that never hold the whole matrix."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from consensa.working_sizes import STRIP_CELLS
from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.distances.embedding import NORMS
from consensa_engine.distances.matrix import Tiles, tiles
from consensa_engine.errors import DataError
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_TILE_CELLS = 2**18


def between(space: Space, rows: Ints, columns: Ints) -> Floats:
    """The distances from some items to others, to single precision.

    Parameters
    ----------
    space
        The items.
    rows, columns
        Positions in it.

    Returns
    -------
    Floats
        (rows, columns).
    """
    return next(strips(space, rows, columns, len(rows)))[1]


def strips(space: Space, rows: Ints, columns: Ints, height: int | None = None) -> Iterator[tuple[int, Floats]]:
    """`between`, a few rows at a time, each strip with the position of its first row. `rows` is not empty."""
    height = height or max(STRIP_CELLS // max(len(columns), 1), 8)
    source = tiles_between(space, rows, columns)
    for top in range(0, len(rows), height):
        out = np.empty((min(height, len(rows) - top), len(columns)))
        in_blocks(partial(_fill, source, top, out), len(columns), min(_TILE_CELLS // len(out), 4096))
        yield top, out


def tiles_between(space: Space, rows: Ints, columns: Ints) -> Tiles:
    """Any block of the distances from some items to others, by positions in `rows` and in `columns`."""
    if space.given:
        known = space.distances

        def copy(top: int, left: int, out: Singles) -> None:
            out[:] = known.matrix[np.ix_(rows[top : top + out.shape[0]], columns[left : left + out.shape[1]])]

        return Tiles(copy, known.unit)
    assert space.points is not None
    both = tiles(space.points[np.r_[rows, columns]], space.metric)
    return Tiles(lambda top, left, out: both.fill(top, len(rows) + left, out), both.unit)


def _fill(source: Tiles, top: int, out: Floats, start: int, stop: int) -> None:
    tile = np.empty((len(out), stop - start), np.float32)
    source.fill(top, start, tile)
    np.multiply(tile, source.unit, out=out[:, start:stop], dtype=np.float64)


def check_defined(space: Space) -> None:
    """Raise `DataError` for items that the metric cannot take. From a block, it would name the wrong positions."""
    if space.points is not None and not space.given:
        tiles(space.points, space.metric)


def check_range(space: Space) -> None:
    """Raise `DataError` for items so large that, beside them, the distances among the rest would round away."""
    if isinstance(space.points, np.ndarray) and space.metric in NORMS:
        peaks = np.maximum(space.points.max(axis=1), -space.points.min(axis=1))
        usual = np.quantile(peaks, 0.9, method="lower")
        if usual and (far := peaks / 1e14 > usual).any():
            message = (
                "Some values are over 10¹⁴ times the usual ones, so the other items cannot be told apart. If they "
                "mark missing values, leave those cells empty; if not, use `preprocess.log2`. They are in items"
            )
            raise DataError("values_too_large", message, np.flatnonzero(far))


def inclusive(limit: float) -> float:
    """The limit, widened so that a distance that equals it to single precision is within it."""
    return limit * (1 + 2.0**-23)
