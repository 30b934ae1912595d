"""Parts of near-equal size, and local search on the co-association cut within that limit."""

import numpy as np

from consensa_engine.arrays import Array, Flags, Ints
from consensa_engine.ensemble.members import Members
from consensa_engine.runtime.jit import inlined, kernel

IMBALANCE = 0.03
_PASSES, _TARGETS, _PARTNERS = 30, 3, 24


def largest_part(n: int, k: int) -> int:
    """The most of n items that one of k parts may hold."""
    return int((1 + IMBALANCE) * -(-n // k))


def pairs_cut(members: Members, labels: Ints) -> int:
    """CSPA's objective: the pairs that a member joins and `labels` parts, summed over the members."""
    joined = np.square(members.sizes).sum()
    kept = np.square(members.overlaps(labels).values).sum()
    return int((joined - kept) / 2)


def polish(members: Members, labels: Ints, k: int, locked: Flags | None = None) -> Ints:
    """Move and swap items while that lowers `pairs_cut`, which is exact here although no pair is stored.

    Parts end with at most `largest_part` items and, as far as `locked` items allow, at least 3/4 of n / k.
    """
    n = members.n_items
    tables = members.overlaps(labels)
    labels = labels.copy()
    counts = np.zeros((members.n_clusters + 1, k), np.int32)
    counts[tables.columns, tables.rows] = tables.values
    sizes = np.bincount(labels, minlength=k)
    most = largest_part(n, k)
    seats = np.empty((k, max(most, sizes.max()) + 1), np.int64)
    free = np.ones(n, np.bool_) if locked is None else ~locked
    _polish(members.cells, free, max(1, 3 * n // (4 * k)), most, labels, counts, sizes, seats)
    return labels


@inlined
def _move(
    cells: Array, item: int, part: int, labels: Ints, counts: Array, sizes: Ints, seats: Ints, seat_of: Ints
) -> None:
    """Put the item into `part`. The last item of its old part takes the seat that it leaves."""
    source = labels[item]
    for member in range(cells.shape[1]):
        if cells[item, member] >= 0:
            counts[cells[item, member], source] -= 1
            counts[cells[item, member], part] += 1
    sizes[source] -= 1
    last = seats[source, seat_of[item]] = seats[source, sizes[source]]
    seat_of[last] = seat_of[item]
    seats[part, sizes[part]] = item
    seat_of[item] = sizes[part]
    labels[item] = part
    sizes[part] += 1


@inlined
def _swap_gain(cells: Array, counts: Array, item: int, other: int, source: int, part: int) -> int:
    """What `other` gains by leaving `part` for `source`, once `item` has gone the opposite way."""
    gain = 0
    for member in range(cells.shape[1]):
        cluster = cells[other, member]
        if cluster >= 0:
            gain += counts[cluster, source] - counts[cluster, part] + 1 - 2 * (cluster == cells[item, member])
    return gain


@kernel
def _polish(
    cells: Array, free: Flags, least: int, most: int, labels: Ints, counts: Array, sizes: Ints, seats: Ints
) -> None:
    """Sweep over the `free` items, moving each to the part that pulls it most or swapping it with an item there.

    `counts[c, p]` is the items of cluster c in part p. `seats[p]` lists a part's items, and `seat_of` their places.
    """
    n = len(cells)
    k = len(sizes)
    turn = 0
    seat_of = np.empty(n, np.int64)
    filled = np.zeros(k, np.int64)
    pull = np.empty(k, np.int32)
    for item in range(n):
        seat_of[item] = filled[labels[item]]
        seats[labels[item], seat_of[item]] = item
        filled[labels[item]] += 1
    for sweep in range(_PASSES):
        changes = 0
        for item in range(n):
            if not free[item]:
                continue
            source = labels[item]
            source_pull = 0
            for p in range(k):
                pull[p] = 0
            for member in range(cells.shape[1]):
                cluster = cells[item, member]
                if cluster >= 0:
                    source_pull += counts[cluster, source] - 1
                    for p in range(k):
                        pull[p] += counts[cluster, p]
            pull[source] = target = partner = -1
            best = 0
            # The first sweep is left to the search; from the second on, sizes out of bounds are put right.
            starved = sweep > 0 and sizes[source] > least and sizes.min() < least
            if starved or (sweep > 0 and sizes[source] > most):
                for p in range(k):
                    if sizes[p] < (least if starved else most) and (target < 0 or pull[p] > pull[target]):
                        target = p
            for _ in range(_TARGETS if target < 0 else 0):
                part = int(np.argmax(pull))
                gain = pull[part] - source_pull
                pull[part] = -1
                if gain <= 0:
                    break
                if sizes[part] < most and sizes[source] > least:
                    if gain > best:
                        target, partner = part, -1
                    break
                turn += _PARTNERS
                for seat in range(min(sizes[part], _PARTNERS)):
                    other = seats[part, (turn + seat) % sizes[part]]
                    total = gain + _swap_gain(cells, counts, item, other, source, part) if free[other] else 0
                    if total > best:
                        target, partner, best = part, other, total
            if target >= 0:
                changes += 1
                _move(cells, item, target, labels, counts, sizes, seats, seat_of)
                if partner >= 0:
                    _move(cells, partner, source, labels, counts, sizes, seats, seat_of)
        if sweep and changes <= n // 2000:
            break
