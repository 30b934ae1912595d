"""How well each cluster of one partition is found again in another."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.validity.agreement import Contingency


def best_jaccard(clusters: Ints, others: Ints) -> Floats:
    """Each cluster's Jaccard similarity to the most similar of the others (Hennig 2007).

    Parameters
    ----------
    clusters, others
        The same items' labels, from 1. 0 is noise, which matches no cluster. An item with -1 in either is left out.

    Returns
    -------
    Floats
        By label. NaN for a cluster that has no item left.

    Examples
    --------
    >>> best_jaccard(np.array([1, 1, 2, 2]), np.array([1, 1, 1, 2]))[1:].round(2).tolist()
    [0.67, 0.5]
    """
    table = Contingency.of(clusters, others)
    unions = table.row_sizes[table.rows] + table.column_sizes[table.columns] - table.counts
    best = np.zeros(table.shape[0])
    np.maximum.at(best, table.rows, np.where(table.columns > 0, table.counts / unions, 0))
    return np.where(table.row_sizes > 0, best, np.nan)
