"""Hierarchical clustering: trees, and their cuts."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.cluster import ward
from consensa_engine.cluster.agglomerate import LINKAGES, WARD, agglomerate, scratch_rows
from consensa_engine.cluster.method import Fitter, Method, blank_labels
from consensa_engine.cluster.narrow import narrow_points
from consensa_engine.distances.matrix import Distances
from consensa_engine.runtime.jit import kernel
from consensa_engine.space import Space

Agglomerator = Callable[[Ints, Ints, Singles], None]
"""Fills `children` and `heights` for each row of `members`, as `agglomerate` does."""


def fitter(space: Space, method: Method) -> Fitter:
    """One tree of each subsample, cut at every k."""
    code = LINKAGES.index(method.linkage)
    merge, _unit = _on_space(space, code)
    return lambda members, ks, _streams: _cuts(merge, members, code, ks)


def ward_cuts(tables: Floats, ks: Ints) -> Array:
    """Ward's clusters in each of many small tables: from (tables, items, features) to (tables, ks, items)."""
    count, n, width = tables.shape
    members = np.arange(count * n).reshape(count, n)
    return _cuts(partial(ward.merge_means, tables.reshape(-1, width)), members, WARD, ks)


def _cuts(merge: Agglomerator, members: Ints, code: int, ks: Ints) -> Array:
    """The tree of each row of `members`, cut at every k."""
    children, _heights, order = _merges(merge, members, code)
    labels = blank_labels(members, ks)
    _cut(children, order, ks, labels)
    return labels


def _on_space(space: Space, code: int) -> tuple[Agglomerator, float]:
    """The faster way to agglomerate these items, and the unit of its distances."""
    if code == WARD and (narrow := narrow_points(space)):
        points, unit = narrow
        return partial(ward.merge_means, np.ascontiguousarray(points)), unit
    return _on_matrix(space.distances.matrix, code), space.distances.unit


def _on_matrix(matrix: Singles, code: int, weights: Ints | None = None) -> Agglomerator:
    scratch = threading.local()

    def merge(members: Ints, children: Ints, heights: Singles) -> None:
        # Each thread keeps its rows, since fresh pages cost as much as a tree.
        if len(getattr(scratch, "rows", ())) < members.shape[1]:
            scratch.rows = scratch_rows(len(matrix), members.shape[1])
        agglomerate(matrix, members, code, scratch.rows, children, heights, weights)

    return merge


def build_tree(distances: Distances, linkage: str, weights: Ints | None = None) -> Floats:
    """Agglomerate all the items.

    Parameters
    ----------
    distances
        Between the items.
    linkage
        One of `LINKAGES`. Ward, centroid and median square the distances.
    weights
        Under average linkage, how many equal items each one stands for.

    Returns
    -------
    Floats
        A SciPy linkage matrix, (n − 1, 4).

    Examples
    --------
    >>> distances = Distances.of(np.array([[0.0, 1.0, 4.0], [1.0, 0.0, 2.0], [4.0, 2.0, 0.0]]))
    >>> build_tree(distances, "average").tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 3.0, 3.0]]
    """
    n = len(distances.matrix)
    code = LINKAGES.index(linkage)
    tree: Floats = _trees(_on_matrix(distances.matrix, code, weights), distances.unit, 1, n, code)[0]
    return tree


def tree_of(space: Space, linkage: str) -> Floats:
    """`build_tree` of the items, without their matrix where that is faster."""
    code = LINKAGES.index(linkage)
    tree: Floats = _trees(*_on_space(space, code), 1, len(space), code)[0]
    return tree


def build_trees(matrices: Floats, linkage: str) -> Floats:
    """`build_tree` of each of many small matrices of distances: from (trees, n, n) to (trees, n − 1, 4)."""
    count, n, _ = matrices.shape
    code = LINKAGES.index(linkage)
    units = 2.0 ** np.frexp(matrices.max(axis=(1, 2)))[1][:, np.newaxis]
    singles = (matrices / units[:, np.newaxis]).astype(np.float32, order="C")
    return _trees(partial(_agglomerate_each, singles, code, scratch_rows(n, n)), units, count, n, code)


@kernel
def _agglomerate_each(
    matrices: Singles, code: int, rows: Singles, members: Ints, children: Ints, heights: Singles
) -> None:
    for tree in range(len(matrices)):
        agglomerate(
            matrices[tree],
            members[tree : tree + 1],
            code,
            rows,
            children[tree : tree + 1],
            heights[tree : tree + 1],
            None,
        )


def _trees(merge: Agglomerator, units: float | Floats, count: int, n: int, code: int) -> Floats:
    """SciPy linkage matrices for `count` sets of n items each."""
    children, heights, order = _merges(merge, np.tile(np.arange(n), (count, 1)), code)
    tree_index = np.arange(count)[:, np.newaxis]
    nodes = np.tile(np.arange(2 * n - 1), (count, 1))
    nodes[tree_index, n + order] = n + np.arange(n - 1)
    trees = np.empty((count, n - 1, 4))
    trees[:, :, :2] = np.sort(nodes[tree_index[:, np.newaxis], children[tree_index, order]], axis=2)
    trees[:, :, 2] = heights[tree_index, order]
    if code >= WARD:
        trees[:, :, 2] **= 0.5
    trees[:, :, 2] *= units
    _count_leaves(trees)
    return trees


def cut_tree(tree: Floats, ks: Sequence[int]) -> Ints:
    """Cut a tree into clusters. Cuts go by merge order, so ties still give exactly k of them.

    Parameters
    ----------
    tree
        A SciPy linkage matrix.
    ks
        Ascending numbers of clusters.

    Returns
    -------
    Ints
        (ks, items), from 0. They nest: cluster k − 1 is the one that splits off at k, and the others keep theirs.
    """
    labels = np.empty((1, len(ks), len(tree) + 1), np.uint16)
    _cut(tree[np.newaxis, :, :2].astype(np.int64), np.arange(len(tree))[np.newaxis], np.array(ks), labels)
    return np.array(labels[0], np.int64)


def _merges(merge: Agglomerator, members: Ints, code: int) -> tuple[Ints, Singles, Ints]:
    """Each tree's children and heights as `agglomerate` finds them, and the order of its merges."""
    trees = len(members)
    steps = members.shape[1] - 1
    children = np.empty((trees, steps, 2), np.int64)
    heights = np.empty((trees, steps), np.float32)
    merge(members, children, heights)
    order = np.tile(np.arange(steps), (trees, 1))
    if code <= WARD:
        # Height above step in one integer: a stable sort at the speed of NumPy's vectorised one.
        order |= heights.view(np.int32).astype(np.int64) << 32
        order.sort(axis=1)
        order &= 0xFFFFFFFF
    return children, heights, order


@kernel
def _cut(children: Ints, order: Ints, ks: Ints, labels: Array) -> None:
    """Walk each tree down once, to the finest cut; then undo its splits for the coarser ones."""
    m, finest = labels.shape[2], ks[-1]
    cluster = np.empty(2 * m - 1, np.int64)
    parent = np.empty(finest, np.int64)
    coarse = np.empty(finest, np.int64)
    for tree in range(len(children)):
        cluster[m + order[tree, m - 2] if m > 1 else 0] = 0
        for split in range(1, m):
            step = order[tree, m - 1 - split]
            splitting = cluster[m + step]
            cluster[children[tree, step, 0]] = splitting
            cluster[children[tree, step, 1]] = split if split < finest else splitting
            if split < finest:
                parent[split] = splitting
        for index in range(len(ks)):
            for c in range(finest):
                coarse[c] = c if c < ks[index] else coarse[parent[c]]
            for item in range(m):
                labels[tree, index, item] = coarse[np.uint64(cluster[item])]


@kernel
def _count_leaves(trees: Floats) -> None:
    """Fill the last column of each linkage matrix."""
    n = trees.shape[1] + 1
    for tree in trees:
        for step in range(n - 1):
            tree[step, 3] = 0
            for side in range(2):
                child = int(tree[step, side])
                tree[step, 3] += 1 if child < n else tree[child - n, 3]
