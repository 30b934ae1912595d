"""The new items that lie beyond a sphere-exclusion model's cutoff."""

import numpy as np

from consensa_engine.arrays import Flags
from consensa_engine.assign.references import Points
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.near_pairs import neighbour_pairs
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_BLOCK = 1024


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
    >>> beyond_cutoff(np.array([[1.0], [5.0]]), np.array([[0.0], [0.5]]), "manhattan", 0.5)
    array([False,  True])
    """
    n_training, both = training.shape[0], _stacked(training, points)
    pairs, alone = neighbour_pairs(Space(both, metric), cutoff), np.ones(both.shape[0], np.bool_)
    old, new = pairs.order[pairs.order < n_training], pairs.order[pairs.order >= n_training]

    def mark(start: int, stop: int) -> None:
        items = new[start:stop]
        for top in range(0, n_training, _BLOCK):
            alone[items[pairs(old[top : top + _BLOCK], items)[:, 1]]] = False

    in_blocks(mark, len(new), _BLOCK)
    return alone[n_training:]


def _stacked(first: Points, second: Points) -> Points:
    if isinstance(first, Bits):
        assert isinstance(second, Bits)
        return Bits(np.concatenate([first.words, second.words]), first.length)
    assert isinstance(second, np.ndarray)
    return np.concatenate([first, second])
