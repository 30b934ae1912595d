"""The new items that lie beyond a sphere-exclusion model's cutoff."""

from consensa_engine.arrays import Flags
from consensa_engine.assign.references import Points, stacked
from consensa_engine.distances.near_pairs import neighbour_pairs, with_neighbour
from consensa_engine.space import Space


def beyond_cutoff(points: Points, training: Points, metric: str, cutoff: float) -> Flags:
    """Find the items that have no training item as a neighbour, by the very test that Butina's clustering makes.

    Parameters
    ----------
    points, training
        The new items and the training items, in the same features.
    metric
        The model's.
    cutoff
        The greatest distance between neighbours.

    Returns
    -------
    array of bool

    Examples
    --------
    >>> import numpy as np
    >>> beyond_cutoff(np.array([[1.0], [5.0]]), np.array([[0.0], [0.5]]), "manhattan", 0.5)
    array([False,  True])
    """
    n_training = training.shape[0]
    pairs = neighbour_pairs(Space(stacked(training, points), metric), cutoff)
    is_new = pairs.order >= n_training
    return ~with_neighbour(pairs, pairs.order[is_new], pairs.order[~is_new])[n_training:]
