"""The agglomeration kernel, which reads a shared distance matrix and never copies or changes it.

A cluster lives in the column of one of its items. It has a scratch row only while it is merged or being
visited, and no column is ever written: a row that is visited pulls its distances to newer clusters from
*their* rows. So the working set is a few rows, and each pass over a row vectorises. Non-negative floats
order as their bits do, which turns a masked minimum into an integer OR and MIN.
"""

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles
from consensa_engine.runtime.jit import inlined, kernel

LINKAGES = ("single", "complete", "average", "weighted", "ward", "centroid", "median")
SINGLE, COMPLETE, AVERAGE, WEIGHTED, WARD, CENTROID, MEDIAN = range(7)

_GONE = np.uint32(0xFFFFFFFF)
# The rows of `book`. By column: the cluster's scratch row, the newest merge that the row knows, and its node in
# the tree. Then two stacks: free scratch rows, and the chain. Then the live merged clusters, oldest first.
_SLOT, _SEEN, _NODE, _FREE, _CHAIN, _LIVE, _LIVE_SLOT, _LIVE_NODE = range(8)


def scratch_rows(n: int, m: int) -> Singles:
    """Room for `agglomerate` on m of n items. Pages that it never touches take no memory.

    Rows start on a cache line, and their stride is no power of two, so that a column spreads over the cache.
    """
    stride = -(-n // 64) * 64 + 16
    spare = np.empty(m * stride + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: m * stride].reshape(m, stride)


@inlined
def smallest(bits: Array, slot: int, gone: Array) -> np.uint32:
    least = _GONE
    for j in range(len(gone)):
        least = min(least, np.uint32(bits[slot, j] | gone[j]))
    return least


@inlined
def first_at(bits: Array, slot: int, columns: Array, value: np.uint32) -> int:
    """`columns` holds each live column's own index: read from memory, it keeps the lanes 32 bits wide."""
    first = _GONE
    for j in range(len(columns)):
        first = min(first, np.uint32(columns[j] | np.uint32(bits[slot, j] != value) << np.uint32(31)))
    return int(first)


@inlined
def _visit(item: int, matrix: Singles, squared: bool, rows: Singles, book: Array, live: int, used: int) -> int:
    """Bring the cluster's row up to date, loading it if it has none. Returns the slots now in use."""
    slot = book[_SLOT, item]
    if slot < 0:
        slot = book[_SLOT, item] = book[_FREE, used]
        used += 1
        for j in range(len(matrix)):
            rows[slot, j] = matrix[item, j] * matrix[item, j] if squared else matrix[item, j]
        for j in range(len(matrix), rows.shape[1] - 16):
            rows[slot, np.uint64(j)] = 0
        rows[slot, item] = np.inf
        book[_SEEN, item] = -1
    oldest = 0 if book[_SEEN, item] < 0 else live
    while oldest and book[_LIVE_NODE, oldest - 1] > book[_SEEN, item]:
        oldest -= 1
    newer, slots, row = book[_LIVE, oldest:live], book[_LIVE_SLOT, oldest:live], rows[slot]
    for position in range(len(newer)):
        row[np.uint64(newer[position])] = rows[np.uint64(slots[position]), np.uint64(item)]
    if live:
        book[_SEEN, item] = book[_LIVE_NODE, live - 1]
    return used


@inlined
def _retire(node: int, book: Array, live: int) -> None:
    """Take a merged cluster out of the list of live ones, which stays in order of age."""
    nodes, position = book[_LIVE_NODE], 0
    for other in range(live):
        position += nodes[other] < node
    for field in range(_LIVE, _LIVE_NODE + 1):
        rest = book[field, position:live]
        for other in range(len(rest) - 1):
            rest[other] = rest[other + 1]


@inlined
def _combine(
    linkage: int, rows: Singles, old: int, new: int, na: float, nb: float, apart: float, sizes: Singles
) -> None:
    """Lance and Williams's update, into row `new`. Bounds keep rounding from breaking the linkage's order."""
    a, b, half = rows[old], rows[new], linkage in (WEIGHTED, MEDIAN)
    wa, wb = np.float32(0.5 if half else na / (na + nb)), np.float32(0.5 if half else nb / (na + nb))
    if linkage == SINGLE:
        for j in range(len(sizes)):
            b[j] = min(a[j], b[j])
    elif linkage == COMPLETE:
        for j in range(len(sizes)):
            b[j] = max(a[j], b[j])
    elif linkage == WARD:
        for j in range(len(sizes)):
            x, y, size = a[j], b[j], sizes[j]
            b[j] = max(((na + size) * x + (nb + size) * y - size * apart) / (na + nb + size), min(x, y))
    elif linkage < WARD:
        for j in range(len(sizes)):
            x, y = a[j], b[j]
            b[j] = min(max(wa * x + wb * y, min(x, y)), max(x, y))
    else:
        for j in range(len(sizes)):
            b[j] = max(wa * a[j] + wb * b[j] - wa * wb * apart, np.float32(0))


@kernel
def agglomerate(
    matrix: Singles,
    members: Ints,
    linkage: int,
    rows: Singles,
    children: Ints,
    heights: Singles,
    weights: Ints | None,
) -> None:
    """Build the tree of each row of `members`, (trees, m). `weights` are the items' starting sizes, or else 1.

    Merges are written as found: `children` (trees, m − 1, 2) holds positions in `members`, or m + step for
    an earlier merge. From Ward on, `heights` are squared. Up to Ward this is the nearest-neighbour chain,
    with SciPy's choice among ties, and merges still need sorting by height. Centroid and median merge the
    closest pair each time, found through a lower bound on each cluster's nearest distance.
    """
    n, m = len(matrix), members.shape[1]
    width, squared, chained = rows.shape[1] - 16, linkage >= WARD, linkage <= WARD
    bits = rows.view(np.uint32)
    gone, columns, bounds = np.empty(width, np.uint32), np.empty(width, np.uint32), np.empty((1, width), np.uint32)
    sizes, book = np.ones(width, np.float32), np.empty((8, n), np.int32)
    for tree in range(len(members)):
        for j in range(width):
            gone[j], columns[j], bounds[0, j] = _GONE, _GONE, 0
        for j in range(n):
            sizes[j], book[_SLOT, j], book[_FREE, j] = 1 if weights is None else weights[j], -1, j
        for position in range(m):
            item = members[tree, position]
            gone[item], columns[item], book[_NODE, item] = 0, item, position
        step = live = used = depth = first = 0
        while step < m - 1:
            if not chained:
                item = first_at(bounds, 0, columns, smallest(bounds, 0, gone))
            elif depth:
                item = book[_CHAIN, depth - 1]
            else:
                while gone[first]:
                    first += 1
                item = book[_CHAIN, 0] = first
                depth = 1
            used = _visit(item, matrix, squared, rows, book, live, used)
            slot = book[_SLOT, item]
            least = smallest(bits, slot, gone)
            if chained and depth > 1 and bits[slot, book[_CHAIN, depth - 2]] == least:
                partner = book[_CHAIN, depth - 2]
                depth -= 2
            elif not chained and least > bounds[0, item]:
                bounds[0, item] = least
                if book[_NODE, item] < m:
                    used -= 1
                    book[_FREE, used], book[_SLOT, item] = slot, -1
                continue
            else:
                partner = first_at(bits, slot, columns, least)
                if chained:
                    book[_CHAIN, depth] = partner
                    depth += 1
                    continue
            used = _visit(partner, matrix, squared, rows, book, live, used)

            a, b = min(item, partner), max(item, partner)
            heights[tree, step] = apart = rows[slot, partner]
            children[tree, step, 0], children[tree, step, 1] = book[_NODE, a], book[_NODE, b]
            _combine(linkage, rows, book[_SLOT, a], book[_SLOT, b], sizes[a], sizes[b], apart, sizes)
            rows[book[_SLOT, b], b] = np.inf
            sizes[b] += sizes[a]
            gone[a], columns[a], bounds[0, b] = _GONE, _GONE, 0
            used -= 1
            book[_FREE, used] = book[_SLOT, a]
            for old in (a, b):
                if book[_NODE, old] >= m:
                    _retire(book[_NODE, old], book, live)
                    live -= 1
            book[_LIVE, live], book[_LIVE_SLOT, live], book[_LIVE_NODE, live] = b, book[_SLOT, b], m + step
            book[_NODE, b] = book[_SEEN, b] = m + step
            live += 1
            step += 1
