"""Nearest neighbours, read off a distance matrix."""

import math

import numpy as np

from consensa_engine.arrays import Ints, Singles
from consensa_engine.jit import kernel
from consensa_engine.threads import in_blocks


def default_neighbours(n: int) -> int:
    """How many neighbours each of n items links to. A cluster with fewer items cannot stand apart."""
    return min(10, math.isqrt(n))


def nearest(matrix: Singles, members: Ints, count: int) -> Ints:
    """(members, count): each member's nearest others, as positions in `members`. Ties go to the earlier."""
    found = np.empty((len(members), count), np.int64)
    in_blocks(lambda start, stop: _nearest(matrix, members, start, found[start:stop]), len(members), 2048)
    return found


@kernel
def _nearest(matrix: Singles, members: Ints, start: int, found: Ints) -> None:
    last = found.shape[1] - 1
    best = np.empty(last + 1, np.float32)
    for i in range(len(found)):
        best[:] = np.inf
        row = matrix[members[start + i]]
        for other in range(len(members)):
            distance, place = row[np.uint64(members[other])], last
            if distance < best[last] and other != start + i:
                while place and best[place - 1] > distance:
                    best[place], found[i, place] = best[place - 1], found[i, place - 1]
                    place -= 1
                best[place], found[i, place] = distance, other
