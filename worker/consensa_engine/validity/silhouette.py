"""Silhouettes (Rousseeuw 1987), from each item's summed distance to each cluster."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.numeric.centres import add_rows
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.runtime.threads import in_blocks


def cluster_sums(matrix: Singles, labels: Ints) -> Floats:
    """(clusters, items): the sum of a symmetric matrix over each cluster. Negative labels count nowhere."""
    sums = np.zeros((labels.max() + 1, len(matrix)))
    in_blocks(lambda start, stop: add_rows(matrix, labels, start, stop, sums), len(matrix), 2048)
    return sums


def silhouettes(sums: Floats, labels: Ints, sizes: Ints | None = None) -> Floats:
    """Each item's silhouette width.

    Parameters
    ----------
    sums
        `cluster_sums` of the distances.
    labels
        From 0; -1 is noise.
    sizes
        The clusters' sizes, if `sums` and `labels` cover only some of the items.

    Returns
    -------
    Floats
        0 for a singleton, as in scikit-learn, and NaN for noise or where there is only one cluster.
    """
    out = np.empty(len(labels))
    _widths(sums, labels, np.bincount(labels[labels >= 0], minlength=len(sums)) if sizes is None else sizes, out)
    return out


@inlined
def width(sum_inside: float, size: int, outside: float) -> float:
    """An item's, from its summed distance to its cluster of this size, and its mean distance to the nearest other."""
    inside = sum_inside / (size - 1)
    return (outside - inside) / max(inside, outside) if size > 1 and inside != outside else 0.0


@kernel
def _widths(sums: Floats, labels: Ints, sizes: Array, out: Floats) -> None:
    """`out` first holds each item's mean distance to the nearest other cluster, and then its width."""
    out[:] = np.inf
    for c in range(len(sums)):
        if sizes[c]:
            inverse_size = 1 / sizes[c]
            for i in range(len(labels)):
                out[i] = min(out[i], np.inf if labels[i] == c else sums[c, i] * inverse_size)
    for i in range(len(labels)):
        if labels[i] < 0 or out[i] == np.inf:
            out[i] = np.nan
        else:
            out[i] = width(sums[labels[i], i], sizes[labels[i]], out[i])
