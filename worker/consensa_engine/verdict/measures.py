"""How clustered a cloud looks at each k. The data and every reference go through the same steps."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.cluster.agglomerate import WARD, agglomerate, scratch_rows
from consensa_engine.runtime.jit import inlined, summing_kernel
from consensa_engine.verdict.outliers import smallest_cluster
from consensa_engine.verdict.valleys import fill_squares, separation

SEPARATION, COMPACTNESS, CHAINING = range(3)
_ROUNDS = 3


def measure(clouds: Floats, most: int, statistic: int) -> Floats:
    """The statistic of each cloud at each k from 2 to `most`. `clouds` is (clouds, axes, items in random order).

    The clouds are centred. Ward's tree of the first items starts three rounds of k-means on all of them.
    """
    n = clouds.shape[2]
    first, out = min(n, max(128, n // 4)), np.empty((len(clouds), most - 1))
    members, smallest = np.arange(first)[np.newaxis], smallest_cluster(n)
    _measure(
        np.ascontiguousarray(clouds, np.float32), members, WARD, scratch_rows(first, first), smallest, statistic, out
    )
    return out


@summing_kernel
def _measure(
    clouds: Singles, members: Ints, linkage: int, scratch: Singles, smallest: int, statistic: int, out: Floats
) -> None:
    _, axes, n = clouds.shape
    m, most = members.shape[1], out.shape[1] + 1
    matrix, children, heights = (
        np.empty((m, m), np.float32),
        np.empty((1, m - 1, 2), np.int64),
        np.empty((1, m - 1), np.float32),
    )
    rows, means, counts = np.empty((n, axes), np.float32), np.empty((2 * m - 1, axes), np.float32), np.ones(2 * m - 1)
    centres, squares, nodes = (
        np.empty((most, axes), np.float32),
        np.empty((most, n), np.float32),
        np.empty(most, np.int64),
    )
    for cloud in range(len(clouds)):
        columns = clouds[cloud]
        for i in range(n):
            for axis in range(axes):
                rows[i, axis] = columns[axis, i]
        for i in range(m):
            fill_squares(columns, rows, i, matrix, i)
            for j in range(m):
                matrix[i, j] = np.sqrt(matrix[i, j])
        agglomerate(matrix, members, linkage, scratch, children, heights, None)
        _node_means(rows, children, means, counts)
        labels, sums, sizes, nodes[0] = np.full(n, -1, np.int32), np.zeros((most, axes)), np.zeros(most), 2 * m - 2
        for k in range(2, most + 1):
            _split_highest(children, heights, nodes, k)
            for c in range(k):
                for axis in range(axes):
                    centres[c, axis] = means[nodes[c], axis]
            _refine(columns, rows, k, centres, squares, labels, sums, sizes)
            if statistic == SEPARATION:
                out[cloud, k - 2] = separation(columns, labels, centres[:k], squares, sizes, smallest)
            elif statistic == COMPACTNESS:
                out[cloud, k - 2] = _compactness(columns, centres[:k], sizes)
            else:
                out[cloud, k - 2] = _chaining(labels, squares[:k])


@inlined
def _compactness(columns: Singles, centres: Singles, sizes: Floats) -> float:
    """The log-likelihood that an item gains from normal clusters with one spread an axis, less the cost of its label.

    Unequal sizes make the labels only a little cheaper, or it would pay to cut off the farthest item of any cloud.
    """
    (axes, n), k = columns.shape, len(centres)
    gain = entropy = 0.0
    for axis in range(axes):
        total, between = np.float32(1e-30), 0.0
        for i in range(n):
            total += columns[axis, i] * columns[axis, i]
        for c in range(k):
            between += sizes[c] * centres[c, axis] ** 2
        gain -= np.log(max(1 - between / float(total), 1e-4)) / 2
    for c in range(k):
        entropy -= sizes[c] / n * np.log(max(sizes[c], 1.0) / n)
    return float(gain - max(entropy, np.log(k) - 0.1))


@summing_kernel
def _chaining(labels: Array, squares: Singles) -> float:
    """The share of the items that lie on a border between neighbours, if each cluster may have just two.

    An item lies on the border between its own cluster and the next nearest. Along a curve the share is 1.
    It is 0 unless the borders link all the clusters: the pieces of separate groups have few neighbours too.
    """
    k, n = squares.shape
    borders, held = np.zeros((k, k)), 0.0
    for i in range(n):
        own = labels[i]
        other = 1 if own == 0 else 0
        for c in range(k):
            if c != own and squares[c, i] < squares[other, i]:
                other = c
        borders[own, other] += 1
        borders[other, own] += 1
    for c in range(k):
        first = second = 0.0
        for count in borders[c]:
            first, second = max(first, count), max(second, min(first, count))
        held += first + second
    linked = np.zeros(k, np.bool_)
    linked[0] = True
    for _ in range(k):
        for a in range(k):
            for b in range(k):
                linked[b] |= linked[a] and borders[a, b] > 0
    return float(held / (2 * n)) if linked.all() else 0.0


@inlined
def _node_means(rows: Singles, children: Ints, means: Singles, counts: Floats) -> None:
    m = children.shape[1] + 1
    for i in range(m):
        for axis in range(rows.shape[1]):
            means[i, axis] = rows[i, axis]
    for step in range(m - 1):
        a, b = children[0, step, 0], children[0, step, 1]
        counts[m + step] = counts[a] + counts[b]
        share = np.float32(counts[b] / counts[m + step])
        for axis in range(rows.shape[1]):
            means[m + step, axis] = means[a, axis] + share * (means[b, axis] - means[a, axis])


@inlined
def _split_highest(children: Ints, heights: Singles, nodes: Ints, k: int) -> None:
    """From the k − 1 nodes of a cut to the k of the next."""
    m, highest, top = children.shape[1] + 1, 0, -1.0
    for c in range(k - 1):
        if nodes[c] >= m and heights[0, nodes[c] - m] > top:
            highest, top = c, heights[0, nodes[c] - m]
    step = nodes[highest] - m
    nodes[highest], nodes[k - 1] = children[0, step, 0], children[0, step, 1]


@summing_kernel
def _refine(
    columns: Singles,
    rows: Singles,
    k: int,
    centres: Singles,
    squares: Singles,
    labels: Array,
    sums: Floats,
    sizes: Floats,
) -> None:
    """Lloyd's rounds. `sums` and `sizes` are those of `labels`, before and after; an empty cluster keeps its centre."""
    axes, n = columns.shape
    nearest, least = np.empty(n, np.int32), np.empty(n, np.float32)
    for c in range(k):
        fill_squares(columns, centres, c, squares, c)
    for _ in range(_ROUNDS):
        for c in range(k):
            for i in range(n):
                closer = (c == 0) | (squares[c, i] < least[i])
                nearest[i] = c if closer else nearest[i]
                least[i] = squares[c, i] if closer else least[i]
        for i in range(n):
            if nearest[i] != labels[i]:
                for c, sign in ((labels[i], -1), (nearest[i], 1)):
                    if c >= 0:
                        sizes[c] += sign
                        for axis in range(axes):
                            sums[c, axis] += sign * rows[i, axis]
                labels[i] = nearest[i]
        settled = True
        for c in range(k):
            shift = 0.0
            for axis in range(axes if sizes[c] else 0):
                mean = np.float32(sums[c, axis] / sizes[c])
                shift, centres[c, axis] = shift + abs(mean - centres[c, axis]), mean
            if shift > 1e-5:
                fill_squares(columns, centres, c, squares, c)
                settled = False
        if settled:
            return
