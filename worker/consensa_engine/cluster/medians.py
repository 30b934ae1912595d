"""k-medians: the centre under the Manhattan distance is each feature's median."""

from collections.abc import Callable
from functools import partial

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter
from consensa_engine.distances.bits import Bits
from consensa_engine.numeric.units import about_middle
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import kernel, summing_kernel
from consensa_engine.space import Space

_MOST_ITERATIONS = 100

Measure = Callable[[Ints, Array, Flags, Singles], None]
"""Of `(members, assigned, stale, costs)`: fills each stale cluster's row of `costs` with distances to its median."""


def refining(start: Fitter, space: Space) -> Fitter:
    """Go on from `start`'s clusters until each item is with its nearest median. No cluster is emptied."""
    points = space.points
    measure = partial(_measure_bits, points.words) if isinstance(points, Bits) else _on_ranks(space.coordinates())

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = start(members, ks, streams)
        costs = np.empty((ks[-1], members.shape[1]), np.float32)
        for drawn, cuts in zip(members, labels, strict=True):
            for k, assigned in zip(ks, cuts, strict=True):
                stale = np.ones(k, np.bool_)
                for _ in range(_MOST_ITERATIONS):
                    measure(drawn, assigned, stale, costs)
                    if not _move_to_nearest(costs, assigned, stale):
                        break
        return labels

    return fit


@kernel
def _move_to_nearest(costs: Singles, assigned: Array, stale: Flags) -> bool:
    """Mark the clusters that change as stale, and say whether any did."""
    sizes = np.zeros(len(stale), np.int64)
    nearest = assigned.copy()
    least = np.empty(len(assigned), np.float32)
    for position in range(len(assigned)):
        sizes[assigned[position]] += 1
        least[position] = costs[assigned[position], position]
    for c in range(len(stale)):
        stale[c] = False
        for position in range(len(assigned)):
            nearest[position] = c if costs[c, position] < least[position] else nearest[position]
            least[position] = min(least[position], costs[c, position])
    moved = False
    for position in range(len(assigned)):
        source, target = assigned[position], nearest[position]
        if target != source and sizes[source] > 1:
            assigned[position] = target
            sizes[source] -= 1
            sizes[target] += 1
            stale[source] = stale[target] = moved = True
    return moved


def _on_ranks(points: Floats) -> Measure:
    """A median is found by bisecting on ranks, which counts across all features at once and so vectorises."""
    rows = np.ascontiguousarray(about_middle(points), np.float32)
    order = np.argsort(rows.T, axis=1)
    ranks = np.empty(rows.shape, np.int32)
    np.put_along_axis(ranks.T, order, np.arange(len(rows), dtype=np.int32), axis=1)
    ordered = np.ascontiguousarray(np.take_along_axis(rows.T, order, axis=1))
    return partial(_measure_rows, rows, ranks, ordered)


@kernel
def _median(ranks: Array, ordered: Singles, items: Ints, centre: Singles) -> None:
    """Fill `centre` with the items' median: the mean of the values at the `low` and the `high` middle rank.

    `ranks` (items, features) are distinct within a feature, and index `ordered` (features, items).
    """
    n, width = ranks.shape
    low = np.zeros(width, np.int32)
    high = np.full(width, n, np.int32)
    below = np.empty(width, np.int32)
    step = np.int32(1)
    wanted = np.int32((len(items) - 1) // 2)
    while 2 * step < n:
        step = np.int32(2 * step)
    while step:
        below[:] = 0
        for item in items:
            for f in range(width):
                below[f] += np.int32(ranks[item, f] < np.int32(low[f] + step))
        for f in range(width):
            low[f] += step if below[f] <= wanted else np.int32(0)
        step = np.int32(step // 2)
    odd = np.int32(len(items) % 2)
    for item in items:
        for f in range(width):
            high[f] = min(high[f], ranks[item, f] if np.int32(ranks[item, f] + odd) > low[f] else np.int32(n))
    for f in range(width):
        centre[f] = (ordered[f, low[f]] + ordered[f, high[f]]) / 2


@summing_kernel
def _measure_rows(
    rows: Singles, ranks: Array, ordered: Singles, members: Ints, assigned: Array, stale: Flags, costs: Singles
) -> None:
    centre = np.zeros(rows.shape[1], np.float32)
    for c in np.flatnonzero(stale):
        items = members[assigned == c]
        if len(items):
            _median(ranks, ordered, items, centre)
        for position in range(len(members)):
            item = members[position]
            cost = np.float32(0 if len(items) else np.inf)
            for f in range(len(centre)):
                cost += abs(rows[item, f] - centre[f])
            costs[c, position] = cost


@kernel
def _measure_bits(words: Words, members: Ints, assigned: Array, stale: Flags, costs: Singles) -> None:
    """The median of bits is the majority's, or a half at a tie: the mean of the upper and the lower median."""
    width = words.shape[1]
    counts = np.empty((width, 64), np.int64)
    upper = np.empty(width, np.uint64)
    lower = np.empty(width, np.uint64)
    for c in np.flatnonzero(stale):
        items = members[assigned == c]
        counts[:] = 0
        upper[:] = 0
        lower[:] = 0
        for w in range(width):
            for item in items:
                for bit in range(64):
                    counts[w, bit] += np.int64(words[item, w] >> np.uint64(bit)) & 1
            for bit in range(64):
                upper[w] |= np.uint64(2 * counts[w, bit] >= len(items)) << np.uint64(bit)
                lower[w] |= np.uint64(2 * counts[w, bit] > len(items)) << np.uint64(bit)
        for position in range(len(members)):
            item = members[position]
            differing = 0
            for w in range(width):
                differing += popcount(words[item, w] ^ upper[w]) + popcount(words[item, w] ^ lower[w])
            costs[c, position] = differing / 2 if len(items) else np.inf
