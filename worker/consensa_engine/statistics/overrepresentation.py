"""Whether some chosen genes fall in a set more often than chance would have it."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.statistics.fdr import benjamini_hochberg


@dataclass(frozen=True)
class Overlaps:
    """Each is (lists of chosen genes, sets)."""

    counts: Ints
    expected: Floats
    p_value: Floats
    fdr: Floats
    """Over the sets of one list."""


def overrepresentation(sets: csr_array, chosen: Flags) -> Overlaps:
    """The hypergeometric test, which is Fisher's exact test on one side, of every list against every set.

    Parameters
    ----------
    sets
        (sets, genes), with 1 for a member. The genes are all that could have been chosen.
    chosen
        (lists, genes).

    Returns
    -------
    Overlaps

    Examples
    --------
    >>> sets = csr_array(np.array([[1, 1, 0, 0, 0], [0, 0, 1, 1, 1]]))
    >>> overrepresentation(sets, np.array([[True, True, False, False, False]])).p_value.round(6).tolist()
    [[0.1, 1.0]]
    """
    n_genes, sizes = sets.shape[1], np.diff(sets.indptr).astype(np.int64)
    counts = np.asarray(sets @ chosen.T.astype(np.int64)).T
    n_chosen = chosen.sum(axis=1)
    log_factorials = special.gammaln(np.arange(n_genes + 1) + 1.0)
    distinct_sizes, size_of_set = np.unique(sizes, return_inverse=True)
    p_values = np.ones(counts.shape)
    for row, drawn in enumerate(n_chosen.tolist()):
        p_values[row] = _upper_tails(log_factorials, distinct_sizes, drawn)[size_of_set, counts[row]]
    fdr = np.stack([benjamini_hochberg(row) for row in p_values])
    return Overlaps(counts, np.outer(n_chosen, sizes) / n_genes, p_values, fdr)


def _upper_tails(log_factorials: Floats, sizes: Ints, drawn: int) -> Floats:
    """(sizes, overlaps from 0 to `drawn`): the chance of that overlap or more. Sets of one size share a row."""
    n_genes = len(log_factorials) - 1

    def log_choose(n: Ints, k: Ints) -> Floats:
        ways = log_factorials[n] - log_factorials[k] - log_factorials[np.maximum(n - k, 0)]
        return np.where(k <= n, ways, -np.inf)

    overlaps, sizes = np.arange(drawn + 1), sizes[:, np.newaxis]
    ways = log_choose(sizes, overlaps) + log_choose(n_genes - sizes, drawn - overlaps)
    tails = np.cumsum(np.exp(ways - ways.max(axis=1, keepdims=True))[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(tails / tails[:, :1])
