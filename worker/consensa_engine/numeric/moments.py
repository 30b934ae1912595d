"""The mean and standard deviation of each column, without a copy of the table."""

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks


def moments(values: Floats) -> tuple[Floats, Floats]:
    """Means and deviations (divisor n) of each column's known values, safe from overflow in any unit.

    A constant column has exactly its value and 0, and one that is all NaN has 0 and 0.
    """
    values = np.ascontiguousarray(values, np.float64)
    step = max(256, 2**18 // max(values.shape[1], 1))
    count, middle, offset, spread = np.stack(in_blocks(lambda a, b: _of_block(values[a:b]), len(values), step), axis=1)
    share, origin = count / np.maximum(count.sum(axis=0), 1), np.nan_to_num(np.fmin.reduce(middle))
    offset += np.nan_to_num(middle - origin)
    mean = (share * offset).sum(axis=0)
    return origin + mean, np.hypot.reduce(np.sqrt(share) * np.hypot(spread, offset - mean))


@kernel
def _of_block(values: Floats) -> Floats:
    """(4, columns): the known values' count, their mid-range (NaN for none), their mean less that, their deviation."""
    width = values.shape[1]
    low, high = np.full(width, np.inf), np.full(width, -np.inf)
    for row in range(len(values)):
        for column in range(width):
            value = values[row, column]
            low[column] = value if value < low[column] else low[column]
            high[column] = value if value > high[column] else high[column]
    middle, factor = np.empty(width), np.empty(width)
    count, total, squares = np.zeros(width), np.zeros(width), np.zeros(width)
    for column in range(width):
        middle[column] = low[column] + (high[column] - low[column]) / 2
        factor[column] = 2.0 ** -np.floor(np.log2(max(high[column] - low[column], 1e-300)))
    for row in range(len(values)):
        for column in range(width):
            offset = (values[row, column] - middle[column]) * factor[column]
            known = offset == offset
            offset = offset if known else 0.0
            count[column] += 1.0 if known else 0.0
            total[column] += offset
            squares[column] += offset * offset
    found = np.empty((4, width))
    for column in range(width):
        mean, square = total[column] / max(count[column], 1), squares[column] / max(count[column], 1)
        found[0, column], found[1, column] = count[column], middle[column]
        found[2, column], found[3, column] = mean / factor[column], np.sqrt(max(square - mean**2, 0)) / factor[column]
    return found
