"""Gower's (1971) distance between items with missing values.

Without any, it is the Manhattan distance between rescaled numbers and indicators, and needs no code of its own.
"""

import numpy as np

from consensa_engine.arrays import Floats, Singles
from consensa_engine.distances.matrix import Distances
from consensa_engine.errors import DataError
from consensa_engine.runtime.jit import summing_kernel
from consensa_engine.runtime.threads import in_blocks


def gower(codes: Floats, overlap: int = 1) -> Distances:
    """The mean difference over the columns that both items of a pair have, as R's `daisy` gives it.

    Parameters
    ----------
    codes
        (items, columns), with NaN for a missing value. Numbers and grades run from 0 to 1. Categories are whole
        numbers, so that any two differ by the most that counts, which is 1.
    overlap
        The fewest columns that a pair must share.

    Returns
    -------
    Distances

    Raises
    ------
    DataError
        For the first pair that shares too few columns.

    Examples
    --------
    >>> gower(np.array([[0.0, 0, 0.5], [0.5, 7, np.nan]])).matrix.tolist()
    [[0.0, 0.75], [0.75, 0.0]]
    """
    n, columns = len(codes), np.ascontiguousarray(codes.T)
    matrix = np.empty((n, n), np.float32)
    in_blocks(lambda start, stop: _rows(columns, overlap, start, matrix[start:stop]), n, 64)
    if matrix.min() < 0:
        message = f"Two items have fewer than {overlap} of the columns in common, so they cannot be compared"
        raise DataError("too_little_overlap", message, divmod(int(matrix.argmin()), n))
    return Distances(matrix)


@summing_kernel
def _rows(columns: Floats, overlap: int, start: int, out: Singles) -> None:
    """-1 for a pair that shares too little. `gap == gap` is False for NaN, and vectorises."""
    n = columns.shape[1]
    totals, shared = np.empty(n), np.empty(n)
    for row in range(len(out)):
        totals[:], shared[:] = 0, 0
        for column in range(len(columns)):
            value = columns[column, start + row]
            for j in range(n):
                gap = abs(columns[column, j] - value)
                totals[j] += min(gap, 1.0) if gap == gap else 0.0
                shared[j] += 1.0 if gap == gap else 0.0
        for j in range(n):
            out[row, j] = totals[j] / shared[j] if shared[j] >= overlap else -1.0
        out[row, start + row] = 0
