"""Long, narrow tables, on which Ward's linkage, DBSCAN, HDBSCAN and spectral clustering need no distance matrix."""

from consensa import algorithms
from consensa_engine.arrays import Floats
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.units import centred
from consensa_engine.space import Space


def is_long_and_narrow(space: Space) -> bool:
    """Whether these items' points serve better than their distance matrix."""
    has_floats = not space.given and not isinstance(space.points, Bits)
    return has_floats and algorithms.is_long_and_narrow(len(space), space.n_features, space.metric)


def narrow_points(space: Space) -> tuple[Floats, float] | None:
    """The centred points and their unit, if they serve better than the matrix."""
    return centred(space.coordinates()) if is_long_and_narrow(space) else None
