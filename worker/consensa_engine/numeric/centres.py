"""The sums and means of a table's rows, by cluster."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.numeric.ratio import ratio
from consensa_engine.runtime.jit import kernel


def cluster_means(points: Floats, labels: Ints) -> Floats:
    """(clusters, features); NaN for an empty cluster. Negative labels count nowhere."""
    sums = np.zeros((labels.max() + 1, points.shape[1]))
    add_rows(points, labels, 0, points.shape[1], sums)
    sizes = np.bincount(labels[labels >= 0])
    return ratio(sums, sizes[:, np.newaxis])


@kernel
def add_rows(rows: Array, labels: Ints, start: int, stop: int, sums: Floats) -> None:
    """Add each row to the row of `sums` that its label names, in the columns from `start` to `stop`."""
    for i in range(len(rows)):
        label = labels[i]
        if label >= 0:
            for j in range(np.uint64(start), np.uint64(stop)):
                sums[label, j] += rows[i, j]
