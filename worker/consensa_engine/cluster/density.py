"""The tree in which items join as the radius of DBSCAN grows."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.jit import kernel
from consensa_engine.threads import in_blocks

_JOINED = np.uint32(0xFFFFFFFF)


def nearest_distances(matrix: Singles, count: int) -> Singles:
    """(items, count), ascending from each item's 0 to itself. Column m − 1 holds the core distances for m items."""

    def block(start: int, stop: int) -> Singles:
        return np.sort(np.partition(matrix[start:stop], count - 1, axis=1)[:, :count], axis=1)

    return np.concatenate(in_blocks(block, len(matrix), 1 + 2**17 // len(matrix)))


def density_tree(matrix: Singles, cores: Singles) -> Floats:
    """Single linkage on mutual reachability: the largest of a pair's distance and its two core distances.

    It is a SciPy linkage matrix. Prim's algorithm reaches the items in an order in which every branch is a run,
    so the tree follows from the height at which each was reached.
    """
    n = len(matrix)
    order, heights, tree = np.zeros(n, np.int64), np.zeros(n, np.float32), np.empty((n - 1, 4))
    # Non-negative floats order as their bits do, and integers vectorise.
    _prim(matrix.view(np.uint32), cores.copy().view(np.uint32), order, heights.view(np.uint32))
    _join_runs(order, heights, 1 + np.argsort(heights[1:], kind="stable"), tree)
    return tree


@kernel
def _prim(matrix: Array, cores: Array, order: Ints, heights: Array) -> None:
    """From item 0. An item that has joined gets an endless value in `cores`, so that it is never reached again."""
    n = len(matrix)
    reach, items = np.full(n, _JOINED), np.arange(n).astype(np.uint32)
    for step in range(1, n):
        last = order[step - 1]
        own, least, first = cores[last], _JOINED, _JOINED
        cores[last] = reach[last] = _JOINED
        for j in range(n):
            reach[j] = min(reach[j], max(matrix[last, j], max(own, cores[j])))
            least = min(least, reach[j])
        for j in range(n):
            first = min(first, np.uint32(items[j] | np.uint32(reach[j] != least) << np.uint32(31)))
        order[step], heights[step] = first, least


@kernel
def _join_runs(order: Ints, heights: Singles, middles: Ints, tree: Floats) -> None:
    """Join the runs on either side of each of `middles` in turn. A run's two ends know its node and each other."""
    n = len(order)
    nodes, other_end = order.copy(), np.arange(n)
    for step, middle in enumerate(middles):
        first, last = other_end[middle - 1], other_end[middle]
        tree[step, 0], tree[step, 1] = nodes[first], nodes[last]
        tree[step, 2], tree[step, 3] = heights[middle], last - first + 1
        nodes[first] = nodes[last] = n + step
        other_end[first], other_end[last] = last, first
