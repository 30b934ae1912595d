"""Kernels that fill one tile of a distance matrix from float64 rows."""

import numpy as np

from consensa_engine.arrays import Floats, Singles
from consensa_engine.runtime.jit import inlined, kernel, summing_kernel

DIRECT = ("manhattan", "chebyshev", "hamming")
_MANHATTAN, _CHEBYSHEV = DIRECT.index("manhattan"), DIRECT.index("chebyshev")
_FEATURE_BLOCK = 16
"""So many features of 256 items take 32 kB, which the first-level cache holds."""


@summing_kernel
def tile_from_products(
    points: Floats, norms: Floats, products: Floats, root: bool, top: int, left: int, out: Singles
) -> None:
    """Euclidean distances if `root`, else half their squares, from the rows' inner products and squared norms.

    A pair so close that the products cancel is summed directly, so that equal rows are exactly 0 apart.
    """
    width, other_norms = out.shape[1], norms[left:]
    for i in range(len(out)):
        norm = norms[top + i]
        squares = products[i]
        row = out[i]
        n_close = 0
        for j in range(width):
            squares[j] = norm + other_norms[j] - 2 * squares[j]
            n_close += squares[j] <= 1e-6 * norm
        if n_close:
            for j in range(width):
                if squares[j] <= 1e-6 * norm:
                    a, b = points[top + i], points[left + j]
                    total = 0.0
                    for f in range(len(a)):
                        total += (a[f] - b[f]) * (a[f] - b[f])
                    squares[j] = total
        for j in range(width):
            row[j] = np.sqrt(squares[j]) if root else 0.5 * squares[j]


@inlined
def _fold(metric: int, total: float, a: float, b: float, c: float, d: float) -> float:
    """Add four features' differences to a running distance."""
    if metric == _MANHATTAN:
        return total + ((abs(a) + abs(b)) + (abs(c) + abs(d)))
    if metric == _CHEBYSHEV:
        return max(total, max(max(abs(a), abs(b)), max(abs(c), abs(d))))
    return total + ((1.0 if a else 0.0) + (1.0 if b else 0.0) + (1.0 if c else 0.0) + (1.0 if d else 0.0))


@kernel
def _aligned_zeros(height: int, width: int) -> Floats:
    """Rows of at least `width`, each starting on a cache line, so that no vector straddles two."""
    stride = -(-width // 8) * 8
    spare = np.zeros(height * stride + 8)
    start = (64 - np.int64(spare.ctypes.data % 64)) // 8
    return spare[start : start + height * stride].reshape(height, stride)


@kernel
def tile_direct(points: Floats, metric: int, factor: float, top: int, left: int, out: Singles) -> None:
    """Distances times `factor`, feature by feature. `metric` indexes `DIRECT`.

    `points` is padded with zeros to a multiple of four features. The inner loop runs across the tile's
    items, on a transposed block that stays in cache, so it vectorises for narrow tables too.
    """
    height, width = out.shape
    totals, block = _aligned_zeros(height, width), _aligned_zeros(_FEATURE_BLOCK, width)
    for first in range(0, points.shape[1], _FEATURE_BLOCK):
        depth = min(_FEATURE_BLOCK, points.shape[1] - first)
        for j in range(width):
            for f in range(depth):
                block[f, j] = points[left + j, first + f]
        for i in range(height):
            point = points[top + i, first:]
            for quad in range(depth // 4):
                f = 4 * quad
                a, b, c, d = point[f], point[f + 1], point[f + 2], point[f + 3]
                for j in range(width):
                    gaps = a - block[f, j], b - block[f + 1, j], c - block[f + 2, j], d - block[f + 3, j]
                    totals[i, j] = _fold(metric, totals[i, j], *gaps)
    for i in range(height):
        for j in range(width):
            out[i, j] = totals[i, j] * factor
