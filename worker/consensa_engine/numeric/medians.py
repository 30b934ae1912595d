"""The median of each column, with missing values passed over."""

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.runtime.threads import in_blocks


def medians(values: Floats) -> Floats:
    """Each column's median, leaving out NaN."""

    def block(start: int, stop: int) -> Floats:
        ordered = np.array(values[:, start:stop].T, order="C")
        ordered.sort(axis=1)
        known, rows = len(values) - np.isnan(ordered).sum(axis=1), np.arange(stop - start)
        return np.asarray((ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2)

    return np.concatenate(in_blocks(block, values.shape[1], 8 + 2**17 // len(values)))
