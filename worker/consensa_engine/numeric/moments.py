"""The mean and standard deviation of each column, without a copy of the table, and z-scores."""

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks


def moments(values: Floats) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each column's known values, safe from overflow in any unit.

    Parameters
    ----------
    values
        (items, features), with NaN for a missing value.

    Returns
    -------
    means, deviations : Floats
        The divisor is n. A constant column has exactly its value and 0, and one that is all NaN has 0 and 0.
    """
    values = np.ascontiguousarray(values, np.float64)
    step = max(256, 2**18 // max(values.shape[1], 1))
    blocks = in_blocks(lambda start, stop: _of_block(values[start:stop]), len(values), step)
    count, middle, offset, spread = np.stack(blocks, axis=1)
    share = count / np.maximum(count.sum(axis=0), 1)
    origin = np.nan_to_num(np.fmin.reduce(middle))
    offset += np.nan_to_num(middle - origin)
    mean = (share * offset).sum(axis=0)
    return origin + mean, np.hypot.reduce(np.sqrt(share) * np.hypot(spread, offset - mean))


def z_scores(values: Floats, rounding: float = 0.0) -> Floats:
    """Each column less its mean, over its deviation. NaN stays.

    A column is 0 if it is constant, which is if its deviation is at most `rounding` times its mean.

    Examples
    --------
    >>> z_scores(np.array([[1.0, 7.0], [3.0, 7.0]])).tolist()
    [[-1.0, 0.0], [1.0, 0.0]]
    """
    means, deviations = moments(values)
    varies = deviations > rounding * np.abs(means)
    return np.asarray((values - means) / np.where(varies, deviations, np.inf))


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
    count = np.zeros(width)
    total = np.zeros(width)
    squares = np.zeros(width)
    for column in range(width):
        middle[column] = low[column] + (high[column] - low[column]) / 2
        factor[column] = 2.0 ** -np.floor(np.log2(max(high[column] - low[column], 1e-300)))
    for row in range(len(values)):
        for column in range(width):
            offset = (values[row, column] - middle[column]) * factor[column]
            known = offset == offset  # False for NaN.
            offset = offset if known else 0.0
            count[column] += 1.0 if known else 0.0
            total[column] += offset
            squares[column] += offset * offset
    out = np.empty((4, width))
    for column in range(width):
        mean = total[column] / max(count[column], 1)
        mean_square = squares[column] / max(count[column], 1)
        out[0, column], out[1, column] = count[column], middle[column]
        out[2, column] = mean / factor[column]
        out[3, column] = np.sqrt(max(mean_square - mean**2, 0)) / factor[column]
    return out
