"""Moving and scaling a table so that, whatever its unit, sums of squares neither overflow nor lose digits."""

import numpy as np

from consensa_engine.arrays import Floats


def power_of_two(magnitude: float) -> float:
    """The power of two just above `magnitude`. Dividing by it loses no digit."""
    return float(2.0 ** np.clip(np.frexp(magnitude)[1], -1000, 1000))


def range_unit(points: Floats) -> float:
    """The power of two just above the widest range of any feature."""
    return power_of_two(np.ptp(points, axis=0).max())


def rough_middle(points: Floats) -> Floats:
    """A sample's median. One far outlier would drag the mean to where the rest round alike."""
    return np.asarray(np.median(points[:: 1 + len(points) // 128], axis=0))


def centred(points: Floats, origin: Floats | None = None) -> tuple[Floats, float]:
    """The rows about their mean, or `origin`, and within ±1; and the unit that they are then in."""
    shifted = points - (points.mean(axis=0) if origin is None else origin)
    unit = power_of_two(max(shifted.max(), -shifted.min()))
    shifted *= 1 / unit
    return shifted, unit


def about_middle(points: Floats) -> Floats:
    """Rows fit for float32, about their `rough_middle`."""
    return centred(points, rough_middle(points))[0]
