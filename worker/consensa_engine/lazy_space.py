"""Items whose points are worked out on request, since all of them together would take much memory."""

from collections.abc import Callable

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.space import Space


class LazySpace(Space):
    """A Euclidean `Space` whose length and subsets cost only what is asked for. Reading `points` makes them all.

    Parameters
    ----------
    shape
        (items, features).
    points_of
        From some items' positions to their points. An item's point must not depend on the others asked for.

    Examples
    --------
    >>> space = LazySpace((10**9, 1), lambda items: items[:, np.newaxis] / 2)
    >>> len(space), space.subset(np.array([3, 8])).points.tolist()
    (1000000000, [[1.5], [4.0]])
    """

    def __init__(self, shape: tuple[int, int], points_of: Callable[[Ints], Floats]) -> None:
        self._points: Floats | Bits | None = None
        super().__init__(None, "euclidean")
        self._shape, self._points_of = shape, points_of

    @property
    def points(self) -> Floats | Bits | None:
        if self._points is None:
            self._points = self._points_of(np.arange(len(self)))
        return self._points

    @points.setter
    def points(self, points: Floats | Bits | None) -> None:
        self._points = points

    def __len__(self) -> int:
        return self._shape[0]

    @property
    def n_features(self) -> int:
        return self._shape[1]

    def subset(self, items: Ints, features: Ints | None = None) -> Space:
        if self._points is not None:
            return super().subset(items, features)
        points = self._points_of(np.asarray(items, np.int64))
        return Space(points if features is None else points.take(features, axis=1), self.metric)
