"""Items together with the distance between them: what every algorithm works on."""

import threading
from typing import Self

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.matrix import Distances, pairwise


class Space:
    """Items and the distance between them: points under a metric, or distances alone.

    Parameters
    ----------
    points
        (items, features), or packed bits. None if only the distances are known.
    metric
        One of the contract's metrics, or `precomputed`.
    distances
        Distances that were computed elsewhere. Without them, the matrix is computed when it is first needed.

    Examples
    --------
    >>> space = Space(np.array([[0.0, 0.0], [3.0, 4.0]]), "euclidean")
    >>> float(space.distances.matrix[0, 1] * space.distances.unit)
    5.0
    """

    def __init__(self, points: Floats | Bits | None, metric: str, distances: Distances | None = None) -> None:
        self.points = points
        self.metric = metric
        self.given = distances is not None
        """Whether the distances came from outside, so that the points need not reproduce them."""
        self._distances = distances
        self._lock = threading.Lock()

    @classmethod
    def precomputed(cls, distances: Distances) -> Self:
        """Items of which only the distances are known."""
        return cls(None, "precomputed", distances)

    def __len__(self) -> int:
        return len(self.distances.matrix) if self.points is None else self.points.shape[0]

    @property
    def n_features(self) -> int:
        return 0 if self.points is None else self.points.shape[1]

    @property
    def distances(self) -> Distances:
        """The n × n matrix, computed on first use. Nothing writes to it."""
        with self._lock:
            if self._distances is None:
                assert self.points is not None
                self._distances = pairwise(self.points, self.metric)
            return self._distances

    def coordinates(self) -> Floats:
        """The points as float64. Distances alone have none."""
        assert self.points is not None
        return self.points.unpack().astype(np.float64) if isinstance(self.points, Bits) else self.points

    def subset(self, items: Ints, features: Ints | None = None) -> "Space":
        """Some of the items, over some or all of the features. Both may repeat."""
        known = self._distances if features is None else None
        distances = Distances(known.matrix[np.ix_(items, items)], known.unit) if known else None
        points = self.points
        if isinstance(points, Bits):
            points = points[items] if features is None else Bits.pack(points[items].unpack()[:, features])
        elif points is not None:
            points = points[items] if features is None else points[items].take(features, axis=1)
        subset = Space(points, self.metric, distances)
        subset.given = self.given and distances is not None
        return subset
