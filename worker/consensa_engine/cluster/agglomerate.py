"""The agglomeration kernel, which reads a shared distance matrix and never copies or changes it.

A cluster lives in the column of one of its items. It has a scratch row only while it is merged or being
visited, and no column is ever written: a row that is visited pulls its distances to newer clusters from
*their* rows. Among many items those rows outgrow the cache, so it replays the merges that it missed within
itself, with the same result to the last bit. Each pass over a row vectorises. Non-negative floats
order as their bits do, which turns a masked minimum into an integer OR and MIN.
"""

from typing import Any

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles
from consensa_engine.runtime.jit import inlined, kernel

LINKAGES = ("single", "complete", "average", "weighted", "ward", "centroid", "median")
SINGLE, COMPLETE, AVERAGE, WEIGHTED, WARD, CENTROID, MEDIAN = range(7)

_GONE = np.uint32(0xFFFFFFFF)
"""Above the bits of any distance: the mask of a column whose cluster has been merged away."""

_REPLAY_FROM = 5000
"""From this many items, replaying is faster than pulling."""
_COLD = 64
"""A row that has missed this many merges has probably left the cache."""
_RUN = 256

# The rows of `state`, one array so that the helpers take one argument for it all.
#   By column: _SLOT, the cluster's scratch row; _SEEN, the newest merge that the row knows; _NODE, its tree node.
#   Two stacks: _FREE, of scratch rows; _CHAIN, of nearest neighbours.
#   The live merged clusters, oldest first: _LIVE, their columns; _LIVE_SLOT and _LIVE_NODE, as above.
_SLOT, _SEEN, _NODE, _FREE, _CHAIN, _LIVE, _LIVE_SLOT, _LIVE_NODE = range(8)


def scratch_rows(n: int, m: int) -> Singles:
    """Room for `agglomerate` on m of n items. Pages that it never touches take no memory.

    Rows start on a cache line, and their stride is no power of two, so that a column spreads over the cache.
    """
    stride = -(-n // 64) * 64 + 16
    spare = np.empty(m * stride + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + m * stride].reshape(m, stride)


@inlined
def smallest(bits: Array, slot: int, gone: Array) -> np.uint32:
    """The bits of the least distance in row `slot`, among the columns that are not `gone`."""
    least = _GONE
    for j in range(len(gone)):
        least = min(least, np.uint32(bits[slot, j] | gone[j]))
    return least


@inlined
def first_at(bits: Array, slot: int, columns: Array, value: np.uint32) -> int:
    """The first live column in which row `slot` has this value.

    `columns` holds each live column's own index: read from memory, it keeps the lanes 32 bits wide.
    """
    first = _GONE
    for j in range(len(columns)):
        mismatch = np.uint32(bits[slot, j] != value) << np.uint32(31)
        first = min(first, np.uint32(columns[j] | mismatch))
    return int(first)


@inlined
def _nearest(bits: Array, slot: int, gone: Array, columns: Array, first_live: int) -> int:
    """The first live column with the row's least distance. A long row is read once, a run at a time."""
    least, best = _GONE, 0
    for start in range(first_live // _RUN * _RUN, len(gone), _RUN):
        in_run = _GONE
        for j in range(np.uint64(start), np.uint64(min(start + _RUN, len(gone)))):
            in_run = min(in_run, np.uint32(bits[slot, j] | gone[j]))
        best = start if in_run < least else best
        least = min(least, in_run)
    first = _GONE
    for j in range(np.uint64(best), np.uint64(min(best + _RUN, len(gone)))):
        first = min(first, np.uint32(columns[j] | np.uint32(bits[slot, j] != least) << np.uint32(31)))
    return int(first)


@inlined
def _load(item: int, matrix: Singles, squared: bool, rows: Singles, state: Array, n_slots: int) -> None:
    """Give the item the next free row."""
    slot = state[_SLOT, item] = state[_FREE, n_slots]
    for j in range(len(matrix)):
        rows[slot, j] = matrix[item, j] * matrix[item, j] if squared else matrix[item, j]
    for j in range(len(matrix), rows.shape[1] - 16):
        rows[slot, np.uint64(j)] = 0
    rows[slot, item] = np.inf
    state[_SEEN, item] = -1


@inlined
def _pull(item: int, rows: Singles, state: Array, n_live: int) -> None:
    """Bring the cluster's row up to date from the rows of the clusters that are newer than it."""
    oldest = 0 if state[_SEEN, item] < 0 else n_live
    while oldest and state[_LIVE_NODE, oldest - 1] > state[_SEEN, item]:
        oldest -= 1
    newer = state[_LIVE, oldest:n_live]
    slots = state[_LIVE_SLOT, oldest:n_live]
    row = rows[state[_SLOT, item]]
    for position in range(len(newer)):
        row[np.uint64(newer[position])] = rows[np.uint64(slots[position]), np.uint64(item)]


@inlined
def _fetch(row: Singles) -> None:
    """Read a row in order, which brings it into the cache several times faster than a replay's jumps would."""
    total = np.float32(0)
    for line in range(len(row) // 16):
        total += row[np.uint64(16 * line)]
    row[-1] = total  # Into the padding, so that the compiler keeps the reads.


@inlined
def _replay(linkage: int, row: Singles, size: float, merged: Array, parts: Singles) -> None:
    """Bring a cluster's row up to date by itself. Each merge has its two columns, and its `parts` for `_update`."""
    if linkage == WARD:  # A loop of its own, which is compiled without the test of the linkage.
        for step in range(len(merged)):
            a, b = merged[step, 0], merged[step, 1]
            row[b] = _update(WARD, row[a], row[b], size, parts[step, 0], parts[step, 1], parts[step, 2])
    else:
        for step in range(len(merged)):
            a, b = merged[step, 0], merged[step, 1]
            row[b] = _update(AVERAGE, row[a], row[b], size, parts[step, 0], parts[step, 1], parts[step, 2])


@inlined
def _retire(node: int, state: Array, n_live: int) -> None:
    """Take a merged cluster out of the list of live ones, which stays in order of age."""
    nodes = state[_LIVE_NODE]
    position = 0
    for other in range(n_live):
        position += nodes[other] < node
    for field in range(_LIVE, _LIVE_NODE + 1):
        rest = state[field, position:n_live]
        for other in range(len(rest) - 1):
            rest[other] = rest[other + 1]


@inlined
def _update(linkage: int, x: Any, y: Any, size: Any, part_a: Any, part_b: Any, height: Any) -> Any:
    """Lance and Williams's distance to the union of a and b, from a cluster of this size at x from a and y from b.

    All are float32. The parts are the sizes of a and b under Ward's linkage, and otherwise their weights. The bounds
    keep rounding from breaking the linkage's order.
    """
    if linkage == WARD:
        return max(((part_a + size) * x + (part_b + size) * y - size * height) / (part_a + part_b + size), min(x, y))
    if linkage < WARD:
        return min(max(part_a * x + part_b * y, min(x, y)), max(x, y))
    return max(part_a * x + part_b * y - part_a * part_b * height, np.float32(0))


@inlined
def _combine(linkage: int, rows: Singles, slot_a: int, slot_b: int, sizes: Singles, parts: Singles, step: int) -> None:
    """The row of the union, into row `slot_b`. Each linkage has a loop of its own, so that it vectorises."""
    a, b = rows[slot_a], rows[slot_b]
    part_a, part_b, height = parts[step, 0], parts[step, 1], parts[step, 2]
    if linkage == SINGLE:
        for j in range(len(sizes)):
            b[j] = min(a[j], b[j])
    elif linkage == COMPLETE:
        for j in range(len(sizes)):
            b[j] = max(a[j], b[j])
    elif linkage == WARD:
        for j in range(len(sizes)):
            b[j] = _update(WARD, a[j], b[j], sizes[j], part_a, part_b, height)
    elif linkage < WARD:
        for j in range(len(sizes)):
            b[j] = _update(AVERAGE, a[j], b[j], sizes[j], part_a, part_b, height)
    else:
        for j in range(len(sizes)):
            b[j] = _update(CENTROID, a[j], b[j], sizes[j], part_a, part_b, height)


@inlined
def _visit(
    item: int,
    matrix: Singles,
    linkage: int,
    rows: Singles,
    state: Array,
    size: float,
    merged: Array,
    parts: Singles,
    step: int,
    n_live: int,
    n_slots: int,
) -> int:
    """Bring the cluster's row up to date, loading it if it has none. Returns the slots now in use."""
    newest = len(merged) + step - 1  # The node that the last merge made.
    if state[_SLOT, item] < 0:
        _load(item, matrix, linkage >= WARD, rows, state, n_slots)
        n_slots += 1
    if len(matrix) >= _REPLAY_FROM and AVERAGE <= linkage <= WARD:
        first = max(step - (newest - state[_SEEN, item]), 0)
        if step - first > _COLD and state[_SEEN, item] >= 0:
            _fetch(rows[state[_SLOT, item]])
        _replay(linkage, rows[state[_SLOT, item]], size, merged[first:step], parts[first:step])
    else:
        _pull(item, rows, state, n_live)
    state[_SEEN, item] = newest
    return n_slots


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
    n = len(matrix)
    m = members.shape[1]
    width = rows.shape[1] - 16
    chained = linkage <= WARD
    bits = rows.view(np.uint32)
    gone = np.empty(width, np.uint32)
    columns = np.empty(width, np.uint32)
    bounds = np.empty((1, width), np.uint32)
    sizes = np.ones(width, np.float32)
    state = np.empty((8, n), np.int32)
    merged, parts = np.empty((m, 2), np.uint32), np.empty((m, 3), np.float32)
    for tree in range(len(members)):
        for j in range(width):
            gone[j], columns[j], bounds[0, j] = _GONE, _GONE, 0
        for j in range(n):
            sizes[j] = 1 if weights is None else weights[j]
            state[_SLOT, j] = -1
            state[_FREE, j] = j
        for position in range(m):
            item = members[tree, position]
            gone[item], columns[item], state[_NODE, item] = 0, item, position
        step = n_live = n_slots = depth = first_live = 0
        while step < m - 1:
            if not chained:
                item = first_at(bounds, 0, columns, smallest(bounds, 0, gone))
            elif depth:
                item = state[_CHAIN, depth - 1]
            else:
                while gone[first_live]:
                    first_live += 1
                item = state[_CHAIN, 0] = first_live
                depth = 1
            n_slots = _visit(item, matrix, linkage, rows, state, sizes[item], merged, parts, step, n_live, n_slots)
            slot = state[_SLOT, item]
            nearest = _nearest(bits, slot, gone, columns, first_live)
            least = bits[slot, nearest]
            if chained and depth > 1 and bits[slot, state[_CHAIN, depth - 2]] == least:
                # The last two of the chain are each other's nearest.
                partner = state[_CHAIN, depth - 2]
                depth -= 2
            elif not chained and least > bounds[0, item]:
                # The bound was too low, so another cluster may hold the closest pair.
                bounds[0, item] = least
                if state[_NODE, item] < m:
                    n_slots -= 1
                    state[_FREE, n_slots], state[_SLOT, item] = slot, -1
                continue
            else:
                partner = nearest
                if chained:
                    state[_CHAIN, depth] = partner
                    depth += 1
                    continue
            n_slots = _visit(
                partner, matrix, linkage, rows, state, sizes[partner], merged, parts, step, n_live, n_slots
            )

            a = min(item, partner)
            b = max(item, partner)
            heights[tree, step] = parts[step, 2] = rows[slot, partner]
            children[tree, step, 0], children[tree, step, 1] = state[_NODE, a], state[_NODE, b]
            for side in range(2):
                column = b if side else a
                weight = np.float32(0.5) if linkage in (WEIGHTED, MEDIAN) else sizes[column] / (sizes[a] + sizes[b])
                merged[step, side], parts[step, side] = column, sizes[column] if linkage == WARD else weight
            _combine(linkage, rows, state[_SLOT, a], state[_SLOT, b], sizes, parts, step)
            rows[state[_SLOT, b], b] = np.inf
            sizes[b] += sizes[a]
            gone[a], columns[a], bounds[0, b] = _GONE, _GONE, 0
            n_slots -= 1
            state[_FREE, n_slots] = state[_SLOT, a]
            for column in (a, b):
                if state[_NODE, column] >= m:
                    _retire(state[_NODE, column], state, n_live)
                    n_live -= 1
            state[_LIVE, n_live] = b
            state[_LIVE_SLOT, n_live] = state[_SLOT, b]
            state[_LIVE_NODE, n_live] = m + step
            state[_NODE, b] = state[_SEEN, b] = m + step
            n_live += 1
            step += 1
