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
"""Above the bits of any distance: the mask of a column whose cluster has been merged away."""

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
def _visit(item: int, matrix: Singles, squared: bool, rows: Singles, state: Array, n_live: int, n_slots: int) -> int:
    """Bring the cluster's row up to date, loading it if it has none. Returns the slots now in use."""
    slot = state[_SLOT, item]
    if slot < 0:
        slot = state[_SLOT, item] = state[_FREE, n_slots]
        n_slots += 1
        for j in range(len(matrix)):
            rows[slot, j] = matrix[item, j] * matrix[item, j] if squared else matrix[item, j]
        for j in range(len(matrix), rows.shape[1] - 16):
            rows[slot, np.uint64(j)] = 0
        rows[slot, item] = np.inf
        state[_SEEN, item] = -1
    oldest = 0 if state[_SEEN, item] < 0 else n_live
    while oldest and state[_LIVE_NODE, oldest - 1] > state[_SEEN, item]:
        oldest -= 1
    newer = state[_LIVE, oldest:n_live]
    slots = state[_LIVE_SLOT, oldest:n_live]
    row = rows[slot]
    for position in range(len(newer)):
        row[np.uint64(newer[position])] = rows[np.uint64(slots[position]), np.uint64(item)]
    if n_live:
        state[_SEEN, item] = state[_LIVE_NODE, n_live - 1]
    return n_slots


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
def _combine(
    linkage: int, rows: Singles, slot_a: int, slot_b: int, size_a: float, size_b: float, height: float, sizes: Singles
) -> None:
    """Lance and Williams's update, into row `slot_b`. Bounds keep rounding from breaking the linkage's order."""
    a = rows[slot_a]
    b = rows[slot_b]
    unweighted = linkage in (WEIGHTED, MEDIAN)
    weight_a = np.float32(0.5 if unweighted else size_a / (size_a + size_b))
    weight_b = np.float32(0.5 if unweighted else size_b / (size_a + size_b))
    if linkage == SINGLE:
        for j in range(len(sizes)):
            b[j] = min(a[j], b[j])
    elif linkage == COMPLETE:
        for j in range(len(sizes)):
            b[j] = max(a[j], b[j])
    elif linkage == WARD:
        for j in range(len(sizes)):
            x, y, size = a[j], b[j], sizes[j]
            b[j] = max(
                ((size_a + size) * x + (size_b + size) * y - size * height) / (size_a + size_b + size), min(x, y)
            )
    elif linkage < WARD:
        for j in range(len(sizes)):
            x, y = a[j], b[j]
            b[j] = min(max(weight_a * x + weight_b * y, min(x, y)), max(x, y))
    else:
        for j in range(len(sizes)):
            b[j] = max(weight_a * a[j] + weight_b * b[j] - weight_a * weight_b * height, np.float32(0))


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
    squared = linkage >= WARD
    chained = linkage <= WARD
    bits = rows.view(np.uint32)
    gone = np.empty(width, np.uint32)
    columns = np.empty(width, np.uint32)
    bounds = np.empty((1, width), np.uint32)
    sizes = np.ones(width, np.float32)
    state = np.empty((8, n), np.int32)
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
            n_slots = _visit(item, matrix, squared, rows, state, n_live, n_slots)
            slot = state[_SLOT, item]
            least = smallest(bits, slot, gone)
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
                partner = first_at(bits, slot, columns, least)
                if chained:
                    state[_CHAIN, depth] = partner
                    depth += 1
                    continue
            n_slots = _visit(partner, matrix, squared, rows, state, n_live, n_slots)

            a = min(item, partner)
            b = max(item, partner)
            heights[tree, step] = height = rows[slot, partner]
            children[tree, step, 0], children[tree, step, 1] = state[_NODE, a], state[_NODE, b]
            _combine(linkage, rows, state[_SLOT, a], state[_SLOT, b], sizes[a], sizes[b], height, sizes)
            rows[state[_SLOT, b], b] = np.inf
            sizes[b] += sizes[a]
            gone[a], columns[a], bounds[0, b] = _GONE, _GONE, 0
            n_slots -= 1
            state[_FREE, n_slots] = state[_SLOT, a]
            for merged in (a, b):
                if state[_NODE, merged] >= m:
                    _retire(state[_NODE, merged], state, n_live)
                    n_live -= 1
            state[_LIVE, n_live] = b
            state[_LIVE_SLOT, n_live] = state[_SLOT, b]
            state[_LIVE_NODE, n_live] = m + step
            state[_NODE, b] = state[_SEEN, b] = m + step
            n_live += 1
            step += 1
