"""Lloyd's k-means on coordinates, in time and memory linear in the items. It stops where scikit-learn does.

An item is looked at again only once the centres have moved far enough to use up its margin over the second
nearest (Hamerly 2010), and only items that change cluster touch the sums.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.distances.embedding import CORRELATIONS, on_sphere
from consensa_engine.numeric.units import about_middle
from consensa_engine.runtime.draws import first_above
from consensa_engine.runtime.intrinsics import prefetch, transpose
from consensa_engine.runtime.jit import inlined, kernel, summing_kernel
from consensa_engine.space import Space

_TILE = 64
"""The items that are measured against a centre at a time."""
_AHEAD = 16
"""How many items ahead their rows are fetched into the cache."""
_TRIALS = 4
"""The candidates for each seed."""
_MOST_ITERATIONS = 300
_TOLERANCE = 1e-4


def fitter(space: Space, method: Method) -> Fitter:
    """The best of `method.restarts` runs from k-means++ seeds, at each k."""
    points = space.coordinates()
    rows = np.zeros((len(points), -(-points.shape[1] // 4) * 4), np.float32)
    if space.metric in CORRELATIONS:
        points = on_sphere(points, space.metric)
    rows[:, : points.shape[1]] = about_middle(points)  # The rest is padding, to a multiple of four features.
    # The median, where scikit-learn has the mean, so that one far outlier does not end every fit at once.
    tolerance = _TOLERANCE * float(np.median(np.vecdot(rows, rows))) / points.shape[1]

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels = blank_labels(members, ks)
        assigned = np.empty(members.shape[1], np.int32)
        for sample, (drawn, stream) in enumerate(zip(members, streams, strict=True)):
            least = np.full(len(ks), np.inf)
            for restart in range(method.restarts):
                rng = np.random.default_rng([int(stream), restart])
                seeds = _seeds(rows, drawn, rng.random((ks[-1], _TRIALS)))
                for index, k in enumerate(ks):
                    cost = _converge(rows, drawn, seeds[:k].copy(), tolerance, assigned)
                    if cost < least[index]:
                        labels[sample, index], least[index] = assigned, cost
        return labels

    return fit


@inlined
def _gather(rows: Singles, members: Ints, positions: Array, tile: Singles) -> None:
    """The first of these members' points as the columns of a tile, so that any width of table vectorises."""
    width = rows.shape[1]
    last = len(positions) - 1

    def start(j: int) -> int:
        return int(members[np.uint64(positions[min(j, last)])] * width)

    for group in range(min(last, _TILE - 1) // 4 + 1):
        j = 4 * group
        for ahead in range(j + _AHEAD, j + _AHEAD + 4):
            for line in range(min(width // 16 + 2, 8)):
                prefetch(rows, start(ahead) + 16 * line)
        starts = start(j), start(j + 1), start(j + 2), start(j + 3)
        for quad in range(width // 4):
            transpose(rows, starts, tile, 4 * quad, j)


@inlined
def _squares(tile: Singles, centre: Singles, out: Singles) -> None:
    """Each column's squared distance to the centre."""
    for j in range(_TILE):
        out[j] = 0
    for quad in range(len(centre) // 4):
        f = 4 * quad
        c0 = centre[f]
        c1 = centre[f + 1]
        c2 = centre[f + 2]
        c3 = centre[f + 3]
        for j in range(len(out)):
            a = tile[f, j] - c0
            b = tile[f + 1, j] - c1
            c = tile[f + 2, j] - c2
            d = tile[f + 3, j] - c3
            out[j] += (a * a + b * b) + (c * c + d * d)


@summing_kernel
def _seeds(rows: Singles, members: Ints, uniforms: Floats) -> Singles:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), on draws from 0 to 1. The first k seeds serve each k."""
    m = len(members)
    width = rows.shape[1]
    seeds = np.empty((len(uniforms), width), np.float32)
    tile = np.zeros((width, _TILE), np.float32)
    costs = np.empty((_TRIALS, m), np.float32)
    squares = np.empty(_TILE, np.float32)
    nearest = np.full(m, np.float32(np.inf))
    running = np.arange(1.0, m + 1)
    everyone = np.arange(m)
    for c in range(len(seeds)):
        trials = _TRIALS if c else 1
        drawn = np.empty(trials, np.int64)
        totals = np.zeros(trials)
        for trial in range(trials):
            drawn[trial] = members[first_above(running, uniforms[c, trial] * running[-1])]
        for start in range(0, m, _TILE):
            _gather(rows, members, everyone[start:], tile)
            for trial in range(trials):
                _squares(tile, rows[drawn[trial]], squares)
                before = nearest[start : start + _TILE]
                after = costs[trial, start:]
                total = 0.0
                for j in range(len(before)):
                    after[j] = min(before[j], squares[j])
                    total += after[j]
                totals[trial] += total
        best = np.argmin(totals)
        total = 0.0
        for f in range(width):
            seeds[c, f] = rows[drawn[best], f]
        for position in range(m):
            nearest[position] = costs[best, position]
            total += nearest[position]
            running[position] = total
    return seeds


@inlined
def _move(row: Singles, source: int, target: int, sums: Floats, sizes: Ints) -> None:
    """From one cluster's sum to another's. The last row of `sums` stands for no cluster."""
    sizes[source] -= 1
    sizes[target] += 1
    for f in range(len(row)):
        sums[source, f] -= row[f]
    for f in range(len(row)):
        sums[target, f] += row[f]


@summing_kernel
def _converge(rows: Singles, members: Ints, centres: Singles, tolerance: float, assigned: Array) -> float:
    """Fill `assigned` with the members' clusters, and return their sum of squares up to a constant.

    `drift[c]` is the most that a margin in cluster c can have shrunk since the start, and `due` is the drift at
    which each item's margin is used up.
    """
    m = len(members)
    k, width = centres.shape
    sums = np.zeros((k + 1, width))
    sizes = np.zeros(k + 1, np.int64)
    shifts = np.empty(k)
    drift = np.zeros(k + 1, np.float32)
    due = np.zeros(m, np.float32)
    pending = np.empty(m + 1, np.int32)
    tile = np.zeros((width, _TILE), np.float32)
    nearest = np.empty(_TILE, np.int32)
    work = np.empty((3, _TILE), np.float32)
    squares, nearest_square, second_square = work[0], work[1], work[2]
    assigned[:] = k
    settled = False
    for _ in range(_MOST_ITERATIONS):
        n_pending = 0
        for position in range(m):
            pending[np.uint64(n_pending)] = position
            n_pending += due[position] <= drift[np.uint64(assigned[position])]
        for start in range(0, n_pending, _TILE):
            positions = pending[start:n_pending]
            _gather(rows, members, positions, tile)
            work[:] = np.inf
            for c in range(k):
                _squares(tile, centres[c], squares)
                for j in range(len(squares)):
                    nearest[j] = np.int32(c) if squares[j] < nearest_square[j] else nearest[j]
                    best, square = nearest_square[j], squares[j]
                    nearest_square[j], second_square[j] = min(best, square), min(second_square[j], max(best, square))
            for j in range(len(squares)):
                squares[j] = np.sqrt(second_square[j]) - np.sqrt(nearest_square[j])  # From here on, the margin.
            for j in range(min(len(positions), _TILE)):
                position = positions[j]
                due[position] = drift[nearest[j]] + squares[j]
                if nearest[j] != assigned[position]:
                    _move(rows[members[position]], assigned[position], nearest[j], sums, sizes)
                    assigned[position] = nearest[j]
        for c in range(k):
            if sizes[c] == 0:
                position = _farthest(rows, members, centres, assigned, sizes)
                _move(rows[members[position]], assigned[position], c, sums, sizes)
                assigned[position], due[position] = c, 0
        if settled:
            break
        largest = runner_up = total = 0.0
        for c in range(k):
            moved = 0.0
            for f in range(width):
                mean = np.float32(sums[c, f] / sizes[c])
                moved += float(mean - centres[c, f]) ** 2
                centres[c, f] = mean
            total += moved
            shifts[c] = np.sqrt(moved)
            runner_up = max(runner_up, min(largest, shifts[c]))
            largest = max(largest, shifts[c])
        for c in range(k):
            drift[c] += shifts[c] + (runner_up if shifts[c] == largest else largest)
        settled = total <= tolerance
    cost = 0.0
    for c in range(k):
        for f in range(width):
            cost -= sums[c, f] * sums[c, f] / sizes[c]
    return cost


@kernel
def _farthest(rows: Singles, members: Ints, centres: Singles, assigned: Array, sizes: Ints) -> int:
    """The member farthest from its centre, of those that are not alone: it fills an empty cluster."""
    farthest, largest = 0, -1.0
    for position in range(len(members)):
        cost = 0.0
        for f in range(rows.shape[1]):
            cost += (rows[members[position], f] - centres[assigned[position], f]) ** 2
        if cost > largest and sizes[assigned[position]] > 1:
            farthest, largest = position, cost
    return farthest
