"""How well picks stand for the rest."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.blocks import inclusive, strips
from consensa_engine.distances.near_pairs import neighbour_pairs, with_neighbour
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

_SAMPLE = 200


@dataclass(frozen=True)
class Coverage:
    """An entry for each item. Picks are named by their position in the list of picks."""

    nearest: Ints
    """Ties go to the earlier pick, but a pick is always its own nearest."""
    distances: Floats
    first: Ints
    """The first pick within the radius; −1 if the item is not covered."""


def cover(space: Space, picks: Ints, radius: float) -> Coverage:
    """Find each item's nearest pick, and the first pick that covers it.

    Parameters
    ----------
    space
        The items.
    picks
        Some of them, in order.
    radius
        A pick covers the items within this distance, inclusive.

    Returns
    -------
    Coverage

    Examples
    --------
    >>> cover(Space(np.array([[0.0], [1.0], [5.0]]), "manhattan"), np.array([0]), 1).first
    array([ 0,  0, -1])
    """
    n = len(space)
    coverage = Coverage(np.zeros(n, np.int64), np.full(n, np.inf), np.full(n, -1))
    for top, distances in strips(space, picks, np.arange(n)):
        _update(distances, top, inclusive(radius), coverage.nearest, coverage.distances, coverage.first)
    coverage.nearest[picks] = np.arange(len(picks))
    return coverage


@kernel
def _update(strip: Floats, top: int, radius: float, nearest: Ints, distances: Floats, first: Ints) -> None:
    for i in range(len(strip)):
        for j in range(len(nearest)):
            if strip[i, j] < distances[j]:
                nearest[j], distances[j] = top + i, strip[i, j]
                if first[j] < 0 and strip[i, j] <= radius:
                    first[j] = top + i


def covered_share(space: Space, picks: Ints, radius: float) -> float:
    """The share of the items within the radius of a pick. Faster than `cover`, as it finds no nearest pick."""
    pairs = neighbour_pairs(space, inclusive(radius))
    return float(with_neighbour(pairs, pairs.order, picks).mean())


def even_radius(space: Space, count: int) -> float:
    """The radius within which a typical item has an even share of all the items, were there `count` shares.

    It is the median over up to 200 items spread through the input. A share is at least two items.
    """
    n = len(space)
    rank, sample = min(max(n // count - 1, 1), n - 1), spread_over(n, _SAMPLE)
    reaches = [np.partition(strip, rank)[:, rank].copy() for _, strip in strips(space, sample, np.arange(n))]
    return float(np.median(np.concatenate(reaches)))
