"""Partitioning around medoids: BUILD, then the best swap until none helps, as R's `pam` does.

All swaps are priced in one pass over the matrix (Schubert and Rousseeuw 2021), and after a swap only the
items whose two nearest medoids changed are priced again.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.space import Space


def fitter(space: Space, _: Method) -> Fitter:
    """BUILD once for each subsample, since its first k medoids serve every k; then the swaps at each k."""
    matrix = space.distances.matrix

    def fit(members: Ints, ks: Ints, _: Words) -> Array:
        labels = blank_labels(members, ks)
        _fit(matrix, members, ks, labels)
        return labels

    return fit


@kernel
def _fit(matrix: Singles, members: Ints, ks: Ints, labels: Array) -> None:
    built = np.empty(ks[-1], np.int64)
    for sample in range(len(members)):
        _build(matrix, members[sample], built)
        for index in range(len(ks)):
            _swap(matrix, members[sample], built[: ks[index]].copy(), labels[sample, index])


@kernel
def _build(matrix: Singles, members: Ints, medoids: Ints) -> None:
    """Add the medoid that lowers the cost most, again and again. Ties go to the last item, as in R."""
    n, m = len(matrix), len(members)
    cost = np.zeros(n)
    nearest = np.full(m, np.float32(np.inf))
    taken = np.zeros(n, np.bool_)
    for item in members:
        for j in range(n):
            cost[j] += matrix[item, j]
    for c in range(len(medoids)):
        least = np.inf
        for item in members:
            if cost[item] <= least and not taken[item]:
                least = cost[item]
                medoids[c] = item
        taken[medoids[c]] = True
        for position in range(m):
            item = members[position]
            old, new = nearest[position], matrix[medoids[c], item]
            if new < old:
                nearest[position] = new
                for j in range(n):
                    cost[j] += np.float64(min(matrix[item, j], new)) - np.float64(min(matrix[item, j], old))


@inlined
def _price(
    matrix: Singles, item: int, c: int, first: np.float32, second: np.float32, sign: float, change: Floats
) -> None:
    """Add the item's part of each swap's price.

    `change[-1, j]` is the cost with j added as a medoid, and `change[c, j]` the rise if medoid c then goes.
    """
    last = len(change) - 1
    for j in range(len(matrix)):
        kept = np.float64(min(matrix[item, j], first))
        change[last, j] += sign * kept
        change[c, j] += sign * (np.float64(min(matrix[item, j], second)) - kept)


@kernel
def _swap(matrix: Singles, members: Ints, medoids: Ints, labels: Array) -> None:
    """Make the best swap until none lowers the cost, and fill `labels` with each member's nearest medoid."""
    m, k = len(members), len(medoids)
    change = np.zeros((k + 1, len(matrix)))
    firsts = np.full(m, np.float32(-1))
    seconds = np.empty(m, np.float32)
    cost = np.inf
    while True:
        before, cost = cost, 0.0
        for position in range(m):
            item = members[position]
            nearest = 0
            first = np.float32(np.inf)
            second = np.float32(np.inf)
            for c in range(k):
                distance = matrix[medoids[c], item]
                nearest = c if distance < first or medoids[c] == item else nearest
                second = min(second, max(first, distance))
                first = min(first, distance)
            cost += float(first)
            if first != firsts[position] or second != seconds[position] or nearest != labels[position]:
                if firsts[position] >= 0:
                    _price(matrix, item, int(labels[position]), firsts[position], seconds[position], -1.0, change)
                _price(matrix, item, nearest, first, second, 1.0, change)
                labels[position], firsts[position], seconds[position] = nearest, first, second
        least = cost * (1 - 1e-10)
        leaving = -1
        entering = -1
        for item in members:
            if change[k, item] < least:
                for c in range(k):
                    if change[k, item] + change[c, item] < least:
                        least = change[k, item] + change[c, item]
                        leaving = c
                        entering = item
        if leaving < 0 or not 0 < cost < before:  # Rounded prices may promise a gain that never comes.
            return
        medoids[leaving] = entering
