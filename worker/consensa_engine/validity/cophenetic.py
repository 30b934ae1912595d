"""The cophenetic correlation (Sokal and Rohlf 1962), from one pass over the distances."""

from collections.abc import Callable

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.distances.matrix import tiles
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_STRIP_CELLS = 2**18


def cophenetic_correlation(distances: Singles | Space, tree: Floats) -> float:
    """Pearson's r, over all pairs, between the distance and the height at which the tree joins them.

    With the leaves in the tree's order, those that a leaf meets at one merge are consecutive, so no matrix of
    heights is needed.

    Parameters
    ----------
    distances
        The matrix, or a space whose points are measured a strip at a time.
    tree
        A SciPy linkage matrix.

    Returns
    -------
    float
        NaN if either is constant.
    """
    n = len(distances)
    if n < 3 or np.ptp(tree[:, 2]) <= 1e-6 * tree[:, 2].max():
        return np.nan
    spans = leaf_spans(tree)
    pairs = (spans.middles - spans.starts) * (spans.stops - spans.middles)
    n_pairs = n * (n - 1) // 2
    heights = tree[:, 2] / tree[:, 2].max()
    heights -= pairs @ heights / n_pairs
    by_middle = np.argsort(spans.middles)
    stops, met_at = spans.stops[by_middle], heights[by_middle]
    read = (
        _from_points(distances, spans.order) if isinstance(distances, Space) else _from_matrix(distances, spans.order)
    )
    matrix, rows, columns = read(0, 1)
    shift = float(np.median(matrix[rows[0], columns[1:]]))

    def block(start: int, stop: int) -> tuple[float, float, float]:
        return _moments(*read(start, stop), stops[start:], met_at[start:], start, shift)

    total, squares, products = np.sum(in_blocks(block, n, 16 + _STRIP_CELLS // n), axis=0)
    spread = (squares - total * total / n_pairs) * (pairs @ np.square(heights))
    return float(np.clip(products / np.sqrt(spread), -1, 1)) if spread > 0 else np.nan


Read = Callable[[int, int], tuple[Singles, Ints, Array]]
"""For a range of the leaves: a matrix, their rows in it, and the columns of the leaves from the first of them on."""


def _from_matrix(matrix: Singles, order: Ints) -> Read:
    columns = order.astype(np.uint32)
    return lambda start, stop: (matrix, order[start:stop], columns[start:])


def _from_points(space: Space, order: Ints) -> Read:
    n = len(order)
    source = tiles(space.coordinates()[order], space.metric)
    columns = np.arange(n, dtype=np.uint32)

    def read(start: int, stop: int) -> tuple[Singles, Ints, Array]:
        strip = np.empty((stop - start, n - start), np.float32)
        source.fill(start, start, strip)
        return strip, np.arange(stop - start), columns[: n - start]

    return read


@summing_kernel
def _moments(
    matrix: Singles, rows: Ints, columns: Array, stops: Ints, heights: Floats, start: int, shift: float
) -> tuple[float, float, float]:
    """Sums of d, d² and d × height from some leaves to all later ones, where d is the distance less `shift`.

    Leaves count from `start`. The merge whose right side begins at leaf p has its end and centred height at p − 1.
    """
    total = squares = products = 0.0
    for leaf in range(len(rows)):
        row = matrix[rows[leaf]]
        first = leaf + 1
        while first < len(columns):
            others = columns[first : stops[first - 1] - start]
            part = 0.0
            for j in range(len(others)):
                distance = row[others[j]] - shift
                part += distance
                squares += distance * distance
            total += part
            products += part * heights[first - 1]
            first = stops[first - 1] - start
    return total, squares, products
