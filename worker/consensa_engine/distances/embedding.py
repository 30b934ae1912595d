"""Coordinates in which a metric's distances are Euclidean, or half the squares of Euclidean ones."""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.errors import DataError
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks

CORRELATIONS = ("pearson", "spearman", "cosine")
NORMS = ("euclidean", "manhattan", "chebyshev")
"""Metrics that are in the unit of the values."""
SQUARED_ALREADY = (*CORRELATIONS, "jaccard", "hamming")
"""Metrics that are themselves squared Euclidean distances between some points."""


def on_sphere(points: Floats, metric: str) -> Floats:
    """Rows of length 1, for which half the squared Euclidean distance is 1 − correlation (or 1 − cosine).

    Parameters
    ----------
    points
        (items, features).
    metric
        One of `CORRELATIONS`.

    Returns
    -------
    Floats
        Of the same shape.

    Raises
    ------
    DataError
        For the items on which the metric is undefined.
    """
    points = np.ascontiguousarray(points)
    out = np.empty(points.shape)
    undefined = np.zeros(len(points), np.bool_)

    def fill(start: int, stop: int) -> None:
        rows = ranks(points[start:stop]) if metric == "spearman" else points[start:stop]
        _normalise(rows, metric != "cosine", out[start:stop], undefined[start:stop])

    in_blocks(fill, len(points), 1 + 2**18 // points.shape[1])
    refuse_undefined(undefined, metric)
    return out


def refuse_undefined(undefined: Array, metric: str) -> None:
    """Raise `DataError` for the flagged items, if there are any."""
    if undefined.any():
        message = f"The {metric} distance is undefined for items that are constant over the features used"
        raise DataError("constant_items", message, np.flatnonzero(undefined))


@summing_kernel
def _normalise(points: Floats, centre: bool, out: Floats, undefined: Array) -> None:
    """Scale each row to length 1, after taking off its mean if `centre`. Flag the rows that have no length."""
    width = points.shape[1]
    for i in range(len(points)):
        origin = points[i, 0] if centre else 0.0
        total = 0.0
        extent = 0.0
        for f in range(width):
            out[i, f] = points[i, f] - origin
            total += out[i, f]
            extent += abs(out[i, f])
        undefined[i] = extent == 0
        mean = total / width if centre else 0.0
        shrink = 1 / max(extent, 1e-300)
        squares = 0.0
        for f in range(width):
            out[i, f] = (out[i, f] - mean) * shrink
            squares += out[i, f] * out[i, f]
        stretch = 1 / np.sqrt(squares)
        for f in range(width):
            out[i, f] *= stretch
