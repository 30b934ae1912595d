"""Sphere-exclusion clustering (Butina 1999), as RDKit's `Butina.ClusterData` does it without reordering.

Neither the distances nor the lists of neighbours are kept. One pass counts each item's neighbours, and a
second compares the centres alone with the items still free, so memory is linear at any threshold.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Ints
from consensa_engine.distances.near_pairs import NearPairs, neighbour_pairs
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_ROWS, _COLUMNS = 1024, 2048


@dataclass(frozen=True)
class Butina:
    labels: Ints
    """From 0, in the order in which the clusters were formed."""
    centres: Ints
    """Each cluster's centre, which is within the distance of all its members."""


def butina(space: Space, max_distance: float, advance: Callable[[int], None] = lambda _: None) -> Butina:
    """Items within `max_distance`, inclusive, are neighbours.

    Items are visited by falling number of neighbours, ties to the higher index. One that is still free becomes
    a centre, and takes its free neighbours. `advance` is told of work done, which adds up to the items.
    """
    n, pairs = len(space), neighbour_pairs(space, max_distance)
    counts = _count_neighbours(pairs, advance)
    visits = np.argsort(counts, kind="stable")[::-1]
    centre_of = np.where(counts == 0, np.arange(n), -1)
    waiting, free = visits, pairs.order
    while len(waiting := waiting[centre_of[waiting] < 0]):
        block = waiting[:_ROWS]
        _settle(pairs(block, block), block, centre_of)
        free = free[centre_of[free] < 0]
        _gather(pairs, block[centre_of[block] == block], free, centre_of)
    centres = visits[centre_of[visits] == visits]
    number = np.empty(n, np.int64)
    number[centres] = np.arange(len(centres))
    return Butina(number[centre_of], centres)


def _count_neighbours(pairs: NearPairs, advance: Callable[[int], None]) -> Ints:
    order, n = pairs.order, len(pairs.order)
    totals, lock = np.zeros(n, np.int64), threading.Lock()

    def strip(top: int, bottom: int) -> None:
        counts = np.zeros(n - top, np.int64)
        for left in range(top, n, _COLUMNS):
            _tally(pairs(order[top:bottom], order[left : left + _COLUMNS]), left - top, counts)
        with lock:
            totals[order[top:]] += counts
        advance((n - top) ** 2 // n - (n - bottom) ** 2 // n)

    in_blocks(strip, n, _ROWS)
    return totals


def _gather(pairs: NearPairs, centres: Ints, free: Ints, centre_of: Ints) -> None:
    """Give each free item to the first of the centres that is its neighbour."""
    in_blocks(lambda a, b: _claim(pairs(centres, free[a:b]), centres, free[a:b], centre_of), len(free), _COLUMNS)


@kernel
def _tally(pairs: Array, offset: int, counts: Ints) -> None:
    """Count the pairs above the diagonal, for both of their items."""
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1] + offset
        if i < j:
            counts[i] += 1
            counts[j] += 1


def _settle(pairs: Array, block: Ints, centre_of: Ints) -> None:
    """Visit a block of free items in order, given the pairs among them."""
    near = np.zeros((len(block), len(block)), np.bool_)
    near[pairs[:, 0], pairs[:, 1]] = True
    _visit(near, block, centre_of)


@kernel
def _visit(near: Array, block: Ints, centre_of: Ints) -> None:
    for i in range(len(block)):
        if centre_of[block[i]] < 0:
            centre_of[block[i]] = block[i]
            for j in range(i + 1, len(block)):
                if near[i, j] and centre_of[block[j]] < 0:
                    centre_of[block[j]] = block[i]


@kernel
def _claim(pairs: Array, centres: Ints, items: Ints, centre_of: Ints) -> None:
    for pair in range(len(pairs)):
        item = items[pairs[pair, 1]]
        if centre_of[item] < 0:
            centre_of[item] = centres[pairs[pair, 0]]
