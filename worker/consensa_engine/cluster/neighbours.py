"""Each item's nearest neighbours: from a k-d tree for a long, narrow table, and otherwise from the distance matrix."""

import math
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.narrow import narrow_points
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks, thread_count
from consensa_engine.space import Space

_RUN = 64


@dataclass(frozen=True)
class Neighbours:
    """Each is (items, neighbours), nearest first. No item is its own neighbour."""

    items: Ints
    distances: Singles
    unit: float
    """As in `Distances`."""


def default_neighbours(n: int) -> int:
    """How many neighbours each of n items links to. A cluster with fewer items cannot stand apart."""
    return min(10, math.isqrt(n))


def nearest(space: Space, count: int, members: Ints | None = None) -> Neighbours:
    """The `count` nearest of each item, or of each of the ascending `members` among those, by position in them."""
    members = np.arange(len(space)) if members is None else members
    if narrow := narrow_points(space):
        points, unit = narrow
        return Neighbours(*_from_tree(points[members], count), unit)
    matrix = space.distances.matrix
    positions = np.full(len(space), -1)
    positions[members] = np.arange(len(members))
    items = np.empty((len(members), count), np.int64)
    distances = np.empty((len(members), count), np.float32)

    def fill(start: int, stop: int) -> None:
        _from_matrix(matrix, members[start:stop], positions, items[start:stop], distances[start:stop])

    in_blocks(fill, len(members), 1024)
    return Neighbours(items, distances, space.distances.unit)


def _from_tree(points: Floats, count: int) -> tuple[Ints, Singles]:
    """Among many equal items one may not find itself, and then its last neighbour is the one too many."""
    from scipy.spatial import KDTree

    distances, items = KDTree(points).query(points, count + 1, workers=thread_count())
    others = items != np.arange(len(points))[:, np.newaxis]
    others[others.all(axis=1), -1] = False
    return items[others].reshape(-1, count), distances[:, 1:].astype(np.float32)


@kernel
def _from_matrix(matrix: Singles, rows: Ints, positions: Ints, items: Ints, distances: Singles) -> None:
    """Ties go to the earlier. A run of a row is passed over at vector speed unless something in it is near enough."""
    last = items.shape[1] - 1
    for i in range(len(rows)):
        best, best_items = distances[i], items[i]
        best[:] = np.inf
        for start in range(0, len(matrix), _RUN):
            run = matrix[rows[i], start : start + _RUN]
            worst = best[last]
            nearer = False
            for j in range(len(run)):
                nearer |= run[j] < worst
            if not nearer:
                continue
            for j in range(len(run)):
                if run[j] < best[last] and positions[start + j] >= 0 and start + j != rows[i]:
                    place = last
                    while place and best[place - 1] > run[j]:
                        best[place], best_items[place] = best[place - 1], best_items[place - 1]
                        place -= 1
                    best[place], best_items[place] = run[j], positions[start + j]
