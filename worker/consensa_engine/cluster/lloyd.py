"""Lloyd's k-means on coordinates, in time and memory linear in the items. It stops where scikit-learn does.

An item is looked at again only once the centres have moved far enough to use up its margin over the second
nearest (Hamerly 2010), and only items that change cluster touch the sums.
"""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles, Words
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.distances.embedding import CORRELATIONS, about_middle, on_sphere
from consensa_engine.runtime.draws import first_above
from consensa_engine.runtime.intrinsics import prefetch, transpose
from consensa_engine.runtime.jit import inlined, kernel, summing_kernel
from consensa_engine.space import Space

_TILE, _AHEAD, _TRIALS, _MOST_ITERATIONS, _TOLERANCE = 64, 16, 4, 300, 1e-4


def fitter(space: Space, method: Method) -> Fitter:
    points = space.coordinates()
    rows = np.zeros((len(points), -(-points.shape[1] // 4) * 4), np.float32)
    rows[:, : points.shape[1]] = about_middle(
        on_sphere(points, space.metric) if space.metric in CORRELATIONS else points
    )
    # The median, where scikit-learn has the mean, so that one far outlier does not end every fit at once.
    tolerance = _TOLERANCE * float(np.median(np.vecdot(rows, rows))) / points.shape[1]

    def fit(members: Ints, ks: Ints, streams: Words) -> Array:
        labels, own = blank_labels(members, ks), np.empty(members.shape[1], np.int32)
        for sample, (drawn, stream) in enumerate(zip(members, streams, strict=True)):
            least = np.full(len(ks), np.inf)
            for restart in range(method.restarts):
                seeds = _seeds(rows, drawn, np.random.default_rng([int(stream), restart]).random((ks[-1], _TRIALS)))
                for index, k in enumerate(ks):
                    if (cost := _converge(rows, drawn, seeds[:k].copy(), tolerance, own)) < least[index]:
                        labels[sample, index], least[index] = own, cost
        return labels

    return fit


@inlined
def _gather(rows: Singles, members: Ints, positions: Array, tile: Singles) -> None:
    """The first of these members' points as the columns of a tile, so that any width of table vectorises."""
    width, last = rows.shape[1], len(positions) - 1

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
        c0, c1, c2, c3 = centre[f], centre[f + 1], centre[f + 2], centre[f + 3]
        for j in range(len(out)):
            a, b, c, d = tile[f, j] - c0, tile[f + 1, j] - c1, tile[f + 2, j] - c2, tile[f + 3, j] - c3
            out[j] += (a * a + b * b) + (c * c + d * d)


@summing_kernel
def _seeds(rows: Singles, members: Ints, shares: Floats) -> Singles:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007), on uniform `shares`. The first k seeds serve each k."""
    m, width = len(members), rows.shape[1]
    seeds, tile = np.empty((len(shares), width), np.float32), np.zeros((width, _TILE), np.float32)
    costs, squares = np.empty((_TRIALS, m), np.float32), np.empty(_TILE, np.float32)
    nearest, running, everyone = np.full(m, np.float32(np.inf)), np.arange(1.0, m + 1), np.arange(m)
    for c in range(len(seeds)):
        trials = _TRIALS if c else 1
        drawn, totals = np.empty(trials, np.int64), np.zeros(trials)
        for trial in range(trials):
            drawn[trial] = members[first_above(running, shares[c, trial] * running[-1])]
        for start in range(0, m, _TILE):
            _gather(rows, members, everyone[start:], tile)
            for trial in range(trials):
                _squares(tile, rows[drawn[trial]], squares)
                before, after, total = nearest[start : start + _TILE], costs[trial, start:], 0.0
                for j in range(len(before)):
                    after[j] = min(before[j], squares[j])
                    total += after[j]
                totals[trial] += total
        best, total = np.argmin(totals), 0.0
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
def _converge(rows: Singles, members: Ints, centres: Singles, tolerance: float, own: Array) -> float:
    """Fill `own` with the members' clusters, and return their sum of squares up to a constant.

    `drift[c]` is the most that a margin in cluster c can have shrunk since the start, and `due` is the drift at
    which each item's margin is used up.
    """
    m, (k, width) = len(members), centres.shape
    sums, sizes, shifts = np.zeros((k + 1, width)), np.zeros(k + 1, np.int64), np.empty(k)
    drift, due, pending = np.zeros(k + 1, np.float32), np.zeros(m, np.float32), np.empty(m + 1, np.int32)
    tile, nearest = np.zeros((width, _TILE), np.float32), np.empty(_TILE, np.int32)
    work = np.empty((3, _TILE), np.float32)
    squares, first, second = work[0], work[1], work[2]
    own[:], settled = k, False
    for _ in range(_MOST_ITERATIONS):
        count = 0
        for position in range(m):
            pending[np.uint64(count)] = position
            count += due[position] <= drift[np.uint64(own[position])]
        for start in range(0, count, _TILE):
            positions = pending[start:count]
            _gather(rows, members, positions, tile)
            work[:] = np.inf
            for c in range(k):
                _squares(tile, centres[c], squares)
                for j in range(len(squares)):
                    nearest[j] = np.int32(c) if squares[j] < first[j] else nearest[j]
                    first[j], second[j] = min(first[j], squares[j]), min(second[j], max(first[j], squares[j]))
            for j in range(len(squares)):
                squares[j] = np.sqrt(second[j]) - np.sqrt(first[j])
            for j in range(min(len(positions), _TILE)):
                position = positions[j]
                due[position] = drift[nearest[j]] + squares[j]
                if nearest[j] != own[position]:
                    _move(rows[members[position]], own[position], nearest[j], sums, sizes)
                    own[position] = nearest[j]
        for c in range(k):
            if sizes[c] == 0:
                position = _farthest(rows, members, centres, own, sizes)
                _move(rows[members[position]], own[position], c, sums, sizes)
                own[position], due[position] = c, 0
        if settled:
            break
        largest = runner_up = total = 0.0
        for c in range(k):
            moved = 0.0
            for f in range(width):
                mean = np.float32(sums[c, f] / sizes[c])
                moved += float(mean - centres[c, f]) ** 2
                centres[c, f] = mean
            total, shifts[c] = total + moved, np.sqrt(moved)
            largest, runner_up = max(largest, shifts[c]), max(runner_up, min(largest, shifts[c]))
        for c in range(k):
            drift[c] += shifts[c] + (runner_up if shifts[c] == largest else largest)
        settled = total <= tolerance
    cost = 0.0
    for c in range(k):
        for f in range(width):
            cost -= sums[c, f] * sums[c, f] / sizes[c]
    return cost


@kernel
def _farthest(rows: Singles, members: Ints, centres: Singles, own: Array, sizes: Ints) -> int:
    """The member farthest from its centre, of those that are not alone: it fills an empty cluster."""
    found, most = 0, -1.0
    for position in range(len(members)):
        cost = 0.0
        for f in range(rows.shape[1]):
            cost += (rows[members[position], f] - centres[own[position], f]) ** 2
        if cost > most and sizes[own[position]] > 1:
            found, most = position, cost
    return found
