"""Exact silhouettes at every cut of a tree, from one pass over the distances."""

from collections.abc import Iterator, Sequence

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.hierarchical import cut_tree
from consensa_engine.runtime.jit import kernel
from consensa_engine.validity.silhouette import cluster_sums, width


def nested_silhouettes(matrix: Singles, tree: Floats, ks: Sequence[int]) -> Iterator[tuple[Ints, Floats]]:
    """The labels and each item's width at each of the ascending `ks`, from the last to the first.

    Distances are summed by cluster at the finest cut, and each merge adds two rows of those sums. The mean
    distance to a merged cluster lies between those to its parts, so an item needs a new nearest cluster only
    if the old one took part. Both arrays are overwritten by the next step.
    """
    n = len(matrix)
    finest = ks[-1]
    wanted = set(ks)
    labels = cut_tree(tree, [finest])[0]
    sums = cluster_sums(matrix, labels)
    sizes = np.bincount(labels)
    nearest = np.full(n, -1)
    widths = np.empty(n)
    cluster_of = np.empty(2 * n - 1, np.int64)
    cluster_of[:n] = labels
    children = tree[:, :2].astype(np.int64)
    _inherit(children[: n - finest], cluster_of, n)
    for k in range(finest, ks[0] - 1, -1):
        if k in wanted:
            _widths(sums[:k], sizes, labels, nearest, widths)
            yield labels, widths
        kept, gone = sorted(cluster_of[children[n - k]])
        cluster_of[2 * n - k] = kept
        _merge(sums, sizes, labels, nearest, kept, gone)


@kernel
def _inherit(children: Ints, cluster_of: Ints, n: int) -> None:
    """Give each merge below the finest cut the cluster of its children."""
    for step in range(len(children)):
        cluster_of[n + step] = cluster_of[children[step, 0]]


@kernel
def _merge(sums: Floats, sizes: Ints, labels: Ints, nearest: Ints, kept: int, gone: int) -> None:
    """`cut_tree` numbers clusters so that the one that goes is the last. A nearest cluster in doubt becomes −1."""
    sizes[kept] += sizes[gone]
    for i in range(len(labels)):
        sums[kept, i] += sums[gone, i]
        labels[i] = kept if labels[i] == gone else labels[i]
        nearest[i] = -1 if nearest[i] == kept or nearest[i] == gone else nearest[i]


@kernel
def _widths(sums: Floats, sizes: Ints, labels: Ints, nearest: Ints, out: Floats) -> None:
    """Each item's silhouette. Its `nearest` other cluster is sought only where that is −1."""
    inverse_sizes = 1 / sizes
    for i in range(len(labels)):
        label = labels[i]
        if nearest[i] < 0:
            least = np.inf
            for c in range(len(sums)):
                if c != label and sums[c, i] * inverse_sizes[c] < least:
                    least, nearest[i] = sums[c, i] * inverse_sizes[c], c
        outside = sums[nearest[i], i] * inverse_sizes[nearest[i]]
        out[i] = width(sums[label, i], sizes[label], outside)
