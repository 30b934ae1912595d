"""Hartigan's k-means on the distance matrix, where a move costs O(n) for any number of features.

A cluster's sum of squares is the sum of its pairs' squared distances over its size, so no centre is needed.
Euclidean distances are squared; the other metrics already are squared distances in a space of their own.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.runtime.draws import branch, first_above, uniform
from consensa_engine.runtime.jit import inlined, kernel, summing_kernel
from consensa_engine.space import Space


def fitter(space: Space, method: Method) -> Fitter:
    """The best of `method.restarts` runs from k-means++ seeds, at each k."""
    matrix = space.distances.matrix
    square = space.metric == "euclidean"

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)
        _fit(matrix, square, members, ks, method.restarts, streams, labels)
        return labels

    return fit


@kernel
def _fit(matrix: Singles, square: bool, members: Ints, ks: Ints, restarts: int, streams: Words, labels: Array) -> None:
    assigned = np.empty(members.shape[1], np.int64)
    for sample in range(len(members)):
        for index in range(len(ks)):
            best = np.inf
            for restart in range(restarts):
                stream = branch(branch(streams[sample], ks[index]), restart)
                _seed(matrix, square, members[sample], ks[index], stream, assigned)
                cost = _hartigan(matrix, square, members[sample], ks[index], assigned)
                if cost < best:
                    best = cost
                    for position in range(len(assigned)):
                        labels[sample, index, position] = assigned[position]


@inlined
def _cost(distance: np.float32, square: bool) -> np.float32:
    return distance * distance if square else distance


@summing_kernel
def _seed(matrix: Singles, square: bool, members: Ints, k: int, stream: np.uint64, assigned: Ints) -> None:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007); `assigned` gets each member's nearest seed."""
    n, m = len(matrix), len(members)
    nearest = np.zeros(n, np.float32)
    seed_of = np.zeros(n, np.int32)
    running = np.empty(m)
    for position in range(m):
        nearest[members[position]] = np.inf
    trials = 2 + int(np.log(k))
    seed = members[int(uniform(stream, 0) * m)]
    for c in range(k):
        if c:
            total = 0.0
            least = np.float32(np.inf)
            for position in range(m):
                total += nearest[members[position]]
                running[position] = total
            for trial in range(trials):
                candidate = members[first_above(running, uniform(stream, c * trials + trial) * total)]
                remaining = np.float32(0)
                for j in range(n):
                    remaining += min(nearest[j], _cost(matrix[candidate, j], square))
                if remaining < least:
                    least, seed = remaining, candidate
        for j in range(n):
            cost = _cost(matrix[seed, j], square)
            seed_of[j] = c if cost < nearest[j] else seed_of[j]
            nearest[j] = min(nearest[j], cost)
    for position in range(m):
        assigned[position] = seed_of[members[position]]


@inlined
def _add_row(matrix: Singles, square: bool, item: int, sign: float, sums: Floats, c: int) -> None:
    """Add the item to the `sums` of cluster c or, with a `sign` of −1, take it out."""
    for j in range(len(matrix)):
        sums[c, j] += sign * _cost(matrix[item, j], square)


@kernel
def _hartigan(matrix: Singles, square: bool, members: Ints, k: int, assigned: Ints) -> float:
    """Move single items while that lowers the sum of squares, and return it.

    `sums[c, i]` is the cost from item i to all of cluster c, and `pairs[c]` that of the pairs within c.
    """
    m = len(members)
    sums = np.zeros((k, len(matrix)))
    sizes = np.zeros(k)
    pairs = np.zeros(k)
    for position in range(m):
        item, c = members[position], assigned[position]
        pairs[c] += sums[c, item]
        sizes[c] += 1
        _add_row(matrix, square, item, 1.0, sums, c)
    within, inverse_grown_size = np.empty(k), np.empty(k)
    for c in range(k):
        within[c], inverse_grown_size[c] = pairs[c] / max(sizes[c], 1.0), 1 / (sizes[c] + 1)
    position = unmoved = 0
    for _ in range(300 * m):
        item, source = members[position], assigned[position]
        if sizes[source] > 1:
            # The item moves if the cost of its own cluster falls by more than that of another rises.
            target = source
            saving = (sums[source, item] - within[source]) / (sizes[source] - 1) * (1 - 1e-9)
            least_rise = np.inf
            for c in range(k):
                rise = np.inf if c == source else (sums[c, np.uint64(item)] - within[c]) * inverse_grown_size[c]
                least_rise = min(least_rise, rise)
            if least_rise < saving and saving > 0:
                for c in range(k):
                    if c != source and (sums[c, item] - within[c]) * inverse_grown_size[c] == least_rise:
                        target = c
            if target != source:
                assigned[position] = target
                unmoved = 0
                for c, sign in ((source, -1.0), (target, 1.0)):
                    pairs[c] += sign * sums[c, item]
                    sizes[c] += sign
                    within[c], inverse_grown_size[c] = pairs[c] / sizes[c], 1 / (sizes[c] + 1)
                    _add_row(matrix, square, item, sign, sums, c)
        position = position + 1 if position + 1 < m else 0
        unmoved = unmoved + 1
        if unmoved > m:
            break
    total = 0.0
    for c in range(k):
        total += within[c]
    return total
