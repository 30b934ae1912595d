"""The square matrix of distances, computed tile by tile."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Flags, Floats, Singles
from consensa_engine.distances import bits, dense
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere, refuse_undefined
from consensa_engine.numeric.units import centred, power_of_two, range_unit
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import parallel_map

TILE = 256


@dataclass(frozen=True)
class Distances:
    """`matrix` × `unit` is the distance. The unit is a power of two that keeps any data within float32."""

    matrix: Singles
    unit: float = 1.0

    @classmethod
    def of(cls, square: Floats) -> Self:
        """From a symmetric, non-negative matrix with a zero diagonal."""
        unit = power_of_two(square.max())
        matrix = np.empty(square.shape, np.float32)
        np.multiply(square, 1 / unit, out=matrix, casting="same_kind")
        return cls(np.abs(matrix, out=matrix), unit)


@dataclass(frozen=True)
class Tiles:
    """Any block of a distance matrix, on demand. Sums run in float64 and are then narrowed."""

    fill: Callable[[int, int, Singles], None]
    """`fill(top, left, out)`: the distances from the items from `top` on to those from `left` on."""
    unit: float = 1.0


def tiles(points: Floats | Bits, metric: str) -> Tiles:
    """Prepare the points so that any block of their distance matrix can be filled.

    Parameters
    ----------
    points
        (items, features), or packed bits.
    metric
        As SciPy defines it. pearson and spearman are 1 − r; two empty rows are 0 apart under jaccard.

    Returns
    -------
    Tiles

    Raises
    ------
    DataError
        For the items on which the metric is undefined.
    """
    if isinstance(points, Bits) or metric == "jaccard":
        return _bit_tiles(Bits.of(points), metric)
    if metric in dense.DIRECT:
        return direct_tiles(points, metric, 1.0 if metric == "hamming" else range_unit(points))
    rows, unit = (on_sphere(points, metric), 1.0) if metric in CORRELATIONS else centred(points)
    rows = np.ascontiguousarray(rows)
    norms = np.vecdot(rows, rows)

    def fill(top: int, left: int, out: Singles) -> None:
        products = rows[top : top + out.shape[0]] @ rows[left : left + out.shape[1]].T
        dense.tile_from_products(rows, norms, products, metric == "euclidean", top, left, out)

    return Tiles(fill, unit)


def measurable(points: Floats | Bits, metric: str) -> Flags:
    """False for the items whose correlation with anything is undefined."""
    if metric not in CORRELATIONS:
        return np.ones(points.shape[0], np.bool_)
    if isinstance(points, Bits):
        counts = points.counts()
        return (counts > 0) & ((counts < points.length) | (metric == "cosine"))
    return np.asarray(points.any(axis=1) if metric == "cosine" else np.ptp(points, axis=1) > 0)


def direct_tiles(points: Floats, metric: str, unit: float) -> Tiles:
    """For a metric of `dense.DIRECT`, in the given unit, which is 1 for hamming."""
    n, width = points.shape
    padded = np.zeros((n, -(-width // 4) * 4))
    padded[:, :width] = points
    factor = 1 / (width if metric == "hamming" else unit)
    code = dense.DIRECT.index(metric)
    return Tiles(lambda top, left, out: dense.tile_direct(padded, code, factor, top, left, out), unit)


def _bit_tiles(points: Bits, metric: str) -> Tiles:
    counts = points.counts().astype(np.float64)
    code = bits.METRICS.index(metric)
    refuse_undefined(~measurable(points, metric), metric)
    words = np.ascontiguousarray(points.words)
    columns = np.ascontiguousarray(points.words.T)
    return Tiles(lambda top, left, out: bits.fill_tile(words, columns, counts, points.length, code, top, left, out))


def pairwise(points: Floats | Bits, metric: str) -> Distances:
    """All distances between the rows: exactly symmetric, and exactly 0 between equal rows.

    Parameters
    ----------
    points, metric
        As for `tiles`.

    Returns
    -------
    Distances

    Examples
    --------
    >>> distances = pairwise(np.array([[0.0, 0.0], [3.0, 4.0]]), "manhattan")
    >>> (distances.matrix * distances.unit).tolist()
    [[0.0, 7.0], [7.0, 0.0]]
    """
    n = points.shape[0]
    source = tiles(points, metric)
    matrix = np.empty((n, n), np.float32)

    def place(corner: tuple[int, int]) -> None:
        top, left = corner
        tile = np.empty((min(TILE, n - top), min(TILE, n - left)), np.float32)
        source.fill(top, left, tile)
        _place(tile, top, left, matrix)

    parallel_map(place, [(top, left) for top in range(0, n, TILE) for left in range(top, n, TILE)])
    return Distances(matrix, source.unit)


@kernel
def _place(tile: Singles, top: int, left: int, matrix: Singles) -> None:
    """Write a tile and its mirror image. Of a tile on the diagonal, the upper half counts."""
    height, width = tile.shape
    for i in range(height):
        row = matrix[top + i, left:]
        for j in range(width):
            row[j] = tile[i, j]
    for j in range(width):
        row = matrix[left + j, top:]
        for i in range(j if top == left else height):
            row[i] = tile[i, j]
