"""Distances between items with missing values, each pair over the features that both have."""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.distances.matrix import Distances
from consensa_engine.errors import DataError
from consensa_engine.numeric.ranks import rank_shared
from consensa_engine.numeric.units import power_of_two
from consensa_engine.runtime.jit import kernel, summing_kernel
from consensa_engine.runtime.threads import in_blocks

_METRICS = ("euclidean", "manhattan", "chebyshev", "hamming", "jaccard", "cosine", "pearson", "spearman")
_EUCLIDEAN, _MANHATTAN, _CHEBYSHEV, _HAMMING, _JACCARD, _COSINE, _PEARSON, _SPEARMAN = range(len(_METRICS))
_TOO_FEW = -1.0


def pairwise_complete(points: Floats, metric: str, overlap: int) -> Distances:
    """Distances over the features that both items of a pair have.

    As in R's `dist` and `cor(use = "pairwise.complete.obs")`, sums are scaled up to the full number of features.

    Parameters
    ----------
    points
        (items, features), with NaN for a missing value.
    metric
        Any of the contract's.
    overlap
        The fewest features that a pair must share.

    Returns
    -------
    Distances

    Raises
    ------
    DataError
        For the first pair that shares too few features, or has no correlation over them.
    """
    n = len(points)
    code = _METRICS.index(metric)
    unit = power_of_two(max(np.nanmax(points), -np.nanmin(points)))
    rows = np.ascontiguousarray(points / unit)
    order = np.argsort(rows, axis=1) if metric == "spearman" else np.zeros((n, 0), np.int64)
    matrix = np.zeros((n, n), np.float32)
    in_blocks(lambda start, stop: _rows(rows, order, code, overlap, start, stop, matrix), n, 16)
    if not matrix.min() >= 0:
        pair = divmod(int(np.argmin(matrix >= 0)), n)
        shared = int((~np.isnan(rows[list(pair)]).any(axis=0)).sum())
        if shared < overlap:
            message = f"Two items share {shared} of the features, and `preprocess.min_overlap` asks for {overlap}"
            raise DataError("too_little_overlap", message, pair)
        message = f"The {metric} distance is undefined for a pair in which one is constant over the features they share"
        raise DataError("constant_items", message, pair)
    return Distances(matrix, unit if code <= _CHEBYSHEV else 1.0)


@kernel
def _rows(points: Floats, order: Ints, metric: int, overlap: int, start: int, stop: int, matrix: Singles) -> None:
    """Rows `start` to `stop` of the upper triangle, and their mirror image."""
    ranks_i, ranks_j = np.empty(points.shape[1]), np.empty(points.shape[1])
    for j in range(start + 1, len(points)):
        for i in range(start, min(stop, j)):
            if metric == _SPEARMAN:
                rank_shared(points[i], order[i], points[j], ranks_i)
                rank_shared(points[j], order[j], points[i], ranks_j)
                shared, distance = _correlation(ranks_i, ranks_j, metric)
            elif metric >= _COSINE:
                shared, distance = _correlation(points[i], points[j], metric)
            else:
                shared, distance = _difference(points[i], points[j], metric)
            matrix[i, j] = matrix[j, i] = distance if shared >= overlap else _TOO_FEW


@summing_kernel
def _difference(a: Floats, b: Floats, metric: int) -> tuple[float, float]:
    """The features that both have, and the distance over them. `gap == gap` is False for NaN, and vectorises."""
    shared = squares = total = largest = unequal = either = 0.0
    if metric <= _MANHATTAN:
        for f in range(len(a)):
            gap = abs(a[f] - b[f])
            shared += 1.0 if gap == gap else 0.0
            gap = gap if gap == gap else 0.0
            squares += gap * gap
            total += gap
        if metric == _MANHATTAN:
            return shared, total * len(a) / shared
        return shared, np.sqrt(squares * len(a) / shared)
    for f in range(len(a)):
        gap = abs(a[f] - b[f])
        if gap == gap:
            shared += 1
            largest = max(largest, gap)
            unequal += gap > 0 if metric == _HAMMING else (a[f] != 0) != (b[f] != 0)
            either += a[f] != 0 or b[f] != 0
    if metric == _CHEBYSHEV:
        return shared, largest
    return shared, unequal / (shared if metric == _HAMMING else max(either, 1.0))


@summing_kernel
def _correlation(a: Floats, b: Floats, metric: int) -> tuple[float, float]:
    """The features that both have, and 1 − cosine or 1 − r. Sums are about a shared value, so a constant gives NaN."""
    origin_a = origin_b = shared = sum_a = sum_b = aa = bb = ab = 0.0
    if metric != _COSINE:
        for f in range(len(a)):
            if not np.isnan(a[f] - b[f]):
                origin_a, origin_b = a[f], b[f]
                break
    for f in range(len(a)):
        known = a[f] == a[f] and b[f] == b[f]
        x, y = a[f] - origin_a if known else 0.0, b[f] - origin_b if known else 0.0
        shared += 1.0 if known else 0.0
        sum_a += x
        sum_b += y
        aa += x * x
        bb += y * y
        ab += x * y
    if metric != _COSINE:
        aa -= sum_a * sum_a / shared
        bb -= sum_b * sum_b / shared
        ab -= sum_a * sum_b / shared
    return shared, max(1 - ab / np.sqrt(aa * bb), 0.0) if aa > 0 and bb > 0 else np.nan
