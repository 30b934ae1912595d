"""Clusters' means."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.ratio import ratio
from consensa_engine.runtime.jit import kernel


def cluster_means(points: Floats, labels: Ints) -> Floats:
    """(clusters, features); NaN for an empty cluster. Negative labels count nowhere."""
    sums = np.zeros((labels.max() + 1, points.shape[1]))
    _add_points(points, labels, sums)
    sizes = np.bincount(labels[labels >= 0])
    return ratio(sums, sizes[:, np.newaxis])


@kernel
def _add_points(points: Floats, labels: Ints, sums: Floats) -> None:
    for i in range(len(points)):
        if labels[i] >= 0:
            for f in range(points.shape[1]):
                sums[labels[i], f] += points[i, f]
