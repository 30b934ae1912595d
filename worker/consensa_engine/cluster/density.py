"""The tree in which items join as the radius of DBSCAN grows."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.cluster.narrow import narrow_points
from consensa_engine.cluster.neighbours import Neighbours, nearest
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

_JOINED = np.uint32(0xFFFFFFFF)
_RUN = 256


@dataclass(frozen=True)
class Density:
    """Distances and heights are in the neighbours' unit."""

    neighbours: Neighbours
    """One fewer than `min_samples`, but one at least."""
    cores: Singles
    """The radius within which each item has `min_samples` items, itself included."""
    tree: Floats
    """A SciPy linkage matrix."""


def density_tree(space: Space, min_samples: int) -> Density:
    """Single linkage on mutual reachability: the largest of a pair's distance and its two core distances.

    Prim's algorithm reaches the items in an order in which every branch is a run, so the tree follows from the
    height at which each was reached. Non-negative floats order as their bits do, and integers vectorise.
    """
    n = len(space)
    neighbours = nearest(space, max(min_samples - 1, 1))
    cores = neighbours.distances[:, -1] * np.float32(min_samples > 1)
    order = np.arange(n)
    heights = np.zeros(n, np.float32)
    tree = np.empty((n - 1, 4))
    core_bits = cores.view(np.uint32).copy()
    height_bits = heights.view(np.uint32)
    if narrow := narrow_points(space):
        _prim_on_points(narrow[0].T.copy(), core_bits, order, height_bits)
    else:
        _prim(space.distances.matrix.view(np.uint32), core_bits, order, height_bits)
    _join_runs(order, heights, 1 + np.argsort(heights[1:], kind="stable"), tree)
    return Density(neighbours, cores, tree)


@kernel
def _prim(matrix: Array, cores: Array, order: Ints, heights: Array) -> None:
    """From item 0. An item that has joined gets an endless value in `cores`, so that it is never reached again."""
    n = len(matrix)
    reach = np.full(n, _JOINED)
    items = np.arange(n).astype(np.uint32)
    for step in range(1, n):
        last = order[step - 1]
        last_core = cores[last]
        least = _JOINED
        first = _JOINED
        cores[last] = reach[last] = _JOINED
        for j in range(n):
            reach[j] = min(reach[j], max(matrix[last, j], max(last_core, cores[j])))
            least = min(least, reach[j])
        for j in range(n):
            mismatch = np.uint32(reach[j] != least) << np.uint32(31)
            first = min(first, np.uint32(items[j] | mismatch))
        order[step], heights[step] = first, least


@kernel
def _prim_on_points(columns: Floats, cores: Array, order: Ints, heights: Array) -> None:
    """The same from (features, items). An item that joins is swapped to the front, in every argument."""
    n = len(order)
    squares = np.empty(_RUN)
    distances = np.empty(_RUN, np.float32)
    reach = heights
    bits = distances.view(np.uint32)
    reach[:] = _JOINED
    for step in range(1, n):
        last_core = cores[step - 1]
        least = _JOINED
        nearest = step
        for start in range(step, n, _RUN):
            run = reach[start : start + _RUN]
            others = cores[start:]
            lowest = _JOINED
            for f in range(len(columns)):
                centre, values = columns[f, step - 1], columns[f, start:]
                for j in range(len(run)):
                    squares[j] = (squares[j] if f else 0.0) + (values[j] - centre) * (values[j] - centre)
            for j in range(len(run)):
                distances[j] = np.sqrt(squares[j])
            for j in range(len(run)):
                run[j] = min(run[j], max(bits[j], max(last_core, others[j])))
                lowest = min(lowest, run[j])
            if lowest < least:
                least, nearest = lowest, start
        while reach[nearest] != least:
            nearest += 1
        order[step], order[nearest] = order[nearest], order[step]
        cores[step], cores[nearest] = cores[nearest], cores[step]
        reach[step], reach[nearest] = reach[nearest], reach[step]
        for f in range(len(columns)):
            columns[f, step], columns[f, nearest] = columns[f, nearest], columns[f, step]


@kernel
def _join_runs(order: Ints, heights: Singles, middles: Ints, tree: Floats) -> None:
    """Join the runs on either side of each of `middles` in turn. A run's two ends know its node and each other."""
    n = len(order)
    nodes = order.copy()
    other_end = np.arange(n)
    for step, middle in enumerate(middles):
        first, last = other_end[middle - 1], other_end[middle]
        tree[step, 0], tree[step, 1] = nodes[first], nodes[last]
        tree[step, 2], tree[step, 3] = heights[middle], last - first + 1
        nodes[first] = nodes[last] = n + step
        other_end[first], other_end[last] = last, first
