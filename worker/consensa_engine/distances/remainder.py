"""Distances over most of the features, as those over all of them less the part of the few left out.

At 80% of the features that is a quarter of the arithmetic.
"""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.distances.embedding import on_sphere
from consensa_engine.distances.matrix import Distances, pairwise
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

_LEAST_LEFT = 0.25
"""Where less than this share of a distance is left, the subtraction has cost too many digits."""


def suits(space: Space, features: int) -> bool:
    """Whether `Remainders` pays when so many `features` are drawn.

    The table must be wide, both for the gain and so that no feature holds much of a distance.
    """
    additive = space.metric in ("euclidean", "manhattan", "pearson", "cosine") and isinstance(space.points, np.ndarray)
    return additive and not space.given and 256 <= space.n_features <= 1.5 * features


class Remainders:
    """Distances over subsets of one space's features."""

    def __init__(self, space: Space) -> None:
        self._metric = space.metric
        self._angular = space.metric in ("pearson", "cosine")
        rows = on_sphere(space.coordinates(), space.metric) if self._angular else space.coordinates()
        self._whole = space.distances
        self._columns = np.ascontiguousarray(rows.T)

    def distances(self, items: Ints, features: Ints) -> Distances | None:
        """Between these items over these features, to single precision; None if they must be computed afresh."""
        dropped = np.delete(self._columns, features, axis=0).take(items, axis=1).T
        part = pairwise(dropped, "manhattan" if self._metric == "manhattan" else "euclidean")
        if not self._angular:
            squared = self._metric == "euclidean"
            scale = part.unit / self._whole.unit
            exact = _subtract(self._whole.matrix, items, squared, scale, part.matrix)
            return Distances(part.matrix, self._whole.unit) if exact else None
        # On the sphere a row's squares add up to 1 and, under pearson, its values to 0.
        shifts = dropped.sum(axis=1) / np.sqrt(len(features)) * (self._metric == "pearson")
        squares = 1 - np.vecdot(dropped, dropped) - shifts**2
        if squares.min() < _LEAST_LEFT:
            return None
        exact = _subtract_on_sphere(self._whole.matrix, items, shifts, np.sqrt(squares), part.unit, part.matrix)
        return Distances(part.matrix) if exact else None


@kernel
def _subtract(whole: Singles, items: Ints, squared: bool, scale: float, part: Singles) -> bool:
    """Turn `part`, whose unit is `scale` of `whole`'s, into the rest. False if too little is left of some pair."""
    lost = False
    for i in range(len(items)):
        row = whole[items[i]]
        for j in range(len(items)):
            before = np.float64(row[np.uint64(items[j])])
            dropped = part[i, j] * scale
            before, dropped = (before * before, dropped * dropped) if squared else (before, dropped)
            lost |= before - dropped < _LEAST_LEFT * before
            part[i, j] = np.sqrt(before - dropped) if squared else before - dropped
    return not lost


@kernel
def _subtract_on_sphere(
    whole: Singles, items: Ints, shifts: Floats, lengths: Floats, scale: float, part: Singles
) -> bool:
    """The same for 1 − correlation, where each row is then centred by its shift and stretched from its length to 1."""
    lost = False
    for i in range(len(items)):
        row = whole[items[i]]
        for j in range(len(items)):
            before = 2.0 * row[np.uint64(items[j])]
            rest = before - (part[i, j] * scale) ** 2 - (shifts[i] - shifts[j]) ** 2 - (lengths[i] - lengths[j]) ** 2
            lost |= rest < _LEAST_LEFT * before
            part[i, j] = rest / (2 * lengths[i] * lengths[j])
    return not lost
