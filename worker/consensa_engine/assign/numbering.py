"""Giving a new clustering the cluster numbers of an earlier one."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from consensa_engine.arrays import Ints
from consensa_engine.validity.agreement import Contingency


def match_clusters(earlier: Ints, later: Ints) -> dict[int, int]:
    """Pair the clusters of two partitions so that as many items as possible keep their number.

    Two clusters can be paired only if the items that they share are at least half of one of them. So a cluster
    that has dissolved does not hand its number to a stranger.

    Parameters
    ----------
    earlier, later
        The same items' clusters, from 1. An item with -1 in either is left out.

    Returns
    -------
    dict
        The earlier number of each later cluster that has a partner.

    Examples
    --------
    >>> match_clusters(np.array([1, 1, 2, 2, 2, 2, 2]), np.array([3, 3, 1, 1, 1, 2, 2]))
    {1: 2, 3: 1}
    """
    table = Contingency.of(later, earlier)
    smaller = np.minimum(table.row_sizes[table.rows], table.column_sizes[table.columns])
    allowed = 2 * table.counts >= smaller
    n_later, n_earlier = table.shape
    # Each later cluster also gets a column of its own, which stands for no partner, so a full matching exists.
    rows = np.concatenate([table.rows[allowed], np.arange(n_later)])
    columns = np.concatenate([table.columns[allowed], n_earlier + np.arange(n_later)])
    weights = np.concatenate([table.counts[allowed] + 1.0, np.ones(n_later)])
    graph = csr_array((weights, (rows.astype(np.int32), columns.astype(np.int32))), (n_later, n_earlier + n_later))
    pairs = zip(*min_weight_full_bipartite_matching(graph, maximize=True), strict=True)
    return {int(row): int(column) for row, column in pairs if column < n_earlier}


def renumber(labels: Ints, numbers: dict[int, int]) -> Ints:
    """Replace the labels that `numbers` has, and keep the others.

    Examples
    --------
    >>> renumber(np.array([1, 2, -1]), {1: 4})
    array([ 4,  2, -1])
    """
    distinct, positions = np.unique(labels, return_inverse=True)
    return np.array([numbers.get(label, label) for label in distinct.tolist()], np.int64)[positions]
