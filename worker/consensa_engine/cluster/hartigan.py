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
    matrix, square = space.distances.matrix, space.metric == "euclidean"

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)
        _fit(matrix, square, members, ks, method.restarts, streams, labels)
        return labels

    return fit


@kernel
def _fit(matrix: Singles, square: bool, members: Ints, ks: Ints, restarts: int, streams: Words, labels: Array) -> None:
    own = np.empty(members.shape[1], np.int64)
    for sample in range(len(members)):
        for index in range(len(ks)):
            best = np.inf
            for restart in range(restarts):
                stream = branch(branch(streams[sample], ks[index]), restart)
                _seed(matrix, square, members[sample], ks[index], stream, own)
                cost = _hartigan(matrix, square, members[sample], ks[index], own)
                if cost < best:
                    best = cost
                    for position in range(len(own)):
                        labels[sample, index, position] = own[position]


@inlined
def _cost(distance: np.float32, square: bool) -> np.float32:
    return distance * distance if square else distance


@summing_kernel
def _seed(matrix: Singles, square: bool, members: Ints, k: int, stream: np.uint64, own: Ints) -> None:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007); `own` gets each member's nearest seed."""
    n, m = len(matrix), len(members)
    nearest, seed_of, running = np.zeros(n, np.float32), np.zeros(n, np.int32), np.empty(m)
    for position in range(m):
        nearest[members[position]] = np.inf
    trials, seed = 2 + int(np.log(k)), members[int(uniform(stream, 0) * m)]
    for c in range(k):
        if c:
            total, least = 0.0, np.float32(np.inf)
            for position in range(m):
                total += nearest[members[position]]
                running[position] = total
            for trial in range(trials):
                candidate = members[first_above(running, uniform(stream, c * trials + trial) * total)]
                left = np.float32(0)
                for j in range(n):
                    left += min(nearest[j], _cost(matrix[candidate, j], square))
                if left < least:
                    least, seed = left, candidate
        for j in range(n):
            cost = _cost(matrix[seed, j], square)
            seed_of[j] = c if cost < nearest[j] else seed_of[j]
            nearest[j] = min(nearest[j], cost)
    for position in range(m):
        own[position] = seed_of[members[position]]


@inlined
def _add_row(matrix: Singles, square: bool, item: int, sign: float, sums: Floats, c: int) -> None:
    for j in range(len(matrix)):
        sums[c, j] += sign * _cost(matrix[item, j], square)


@kernel
def _hartigan(matrix: Singles, square: bool, members: Ints, k: int, own: Ints) -> float:
    """Move single items while that lowers the sum of squares, and return it.

    `sums[c, i]` is the cost from item i to all of cluster c, and `pairs[c]` that of the pairs within c.
    """
    m = len(members)
    sums, sizes, pairs = np.zeros((k, len(matrix))), np.zeros(k), np.zeros(k)
    for position in range(m):
        item, c = members[position], own[position]
        pairs[c] += sums[c, item]
        sizes[c] += 1
        _add_row(matrix, square, item, 1.0, sums, c)
    within, grown = np.empty(k), np.empty(k)
    for c in range(k):
        within[c], grown[c] = pairs[c] / max(sizes[c], 1.0), 1 / (sizes[c] + 1)
    position = settled = 0
    for _ in range(300 * m):
        item, home = members[position], own[position]
        if sizes[home] > 1:
            target, least = home, (sums[home, item] - within[home]) / (sizes[home] - 1) * (1 - 1e-9)
            rival = np.inf
            for c in range(k):
                rival = min(rival, np.inf if c == home else (sums[c, np.uint64(item)] - within[c]) * grown[c])
            for c in range(k if rival < least and least > 0 else 0):
                if c != home and (sums[c, item] - within[c]) * grown[c] == rival:
                    target = c
            if target != home:
                own[position], settled = target, 0
                for c, sign in ((home, -1.0), (target, 1.0)):
                    pairs[c] += sign * sums[c, item]
                    sizes[c] += sign
                    within[c], grown[c] = pairs[c] / sizes[c], 1 / (sizes[c] + 1)
                    _add_row(matrix, square, item, sign, sums, c)
        position, settled = position + 1 if position + 1 < m else 0, settled + 1
        if settled > m:
            break
    total = 0.0
    for c in range(k):
        total += within[c]
    return total
