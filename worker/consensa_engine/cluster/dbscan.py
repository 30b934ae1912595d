"""DBSCAN (Ester, Kriegel, Sander and Xu 1996)."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Ints, Singles
from consensa_engine.cluster.density import nearest_distances
from consensa_engine.cluster.radius import choose_radius
from consensa_engine.distances.matrix import Distances
from consensa_engine.jit import kernel


@dataclass(frozen=True)
class Dense:
    labels: Ints
    """From 0; -1 is noise."""
    radius: float
    core: Flags


def dbscan(distances: Distances, min_samples: int, radius: float | None = None) -> Dense:
    """A core item has `min_samples` items within the radius, itself included.

    As in scikit-learn, an item within reach of several clusters joins the one whose first core item comes first.
    """
    nearest = nearest_distances(distances.matrix, min(max(min_samples, 2), len(distances.matrix)))
    if radius is None:
        radius = choose_radius(distances.matrix, nearest) * distances.unit
    limit = np.float32(min(radius / distances.unit, 1e38))
    core, labels = nearest[:, min_samples - 1] <= limit, np.full(len(nearest), -1)
    _grow(distances.matrix, limit, core, labels)
    return Dense(labels, radius, core)


@kernel
def _grow(matrix: Singles, radius: np.float32, core: Flags, labels: Ints) -> None:
    pending, cluster = np.empty(len(matrix), np.int64), 0
    for first in range(len(matrix)):
        if core[first] and labels[first] < 0:
            labels[first], pending[0], waiting = cluster, first, 1
            while waiting:
                waiting -= 1
                row = matrix[pending[waiting]]
                for other in range(len(row)):
                    if (row[other] <= radius) & (labels[other] < 0):
                        labels[other], pending[waiting] = cluster, other
                        waiting += core[other]
            cluster += 1
