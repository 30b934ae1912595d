"""Agreement between two partitions of the same items."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Array, Ints


@dataclass(frozen=True)
class Contingency:
    """The cells that are not 0, ordered by row and then by column, so there are never more cells than items."""

    rows: Ints
    columns: Ints
    counts: Ints
    shape: tuple[int, int]

    @classmethod
    def of(cls, first: Array, second: Array) -> Self:
        """From labels numbered from 0, in which numbers may go unused. An item with -1 in either is left out."""
        height, width = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
        cells = first.astype(np.int64) * width + second.astype(np.int64, copy=False)
        if min(first.min(initial=0), second.min(initial=0)) < 0:
            cells = cells[(first >= 0) & (second >= 0)]
        if height * width <= 4 * len(cells):
            table = np.bincount(cells)
            used = np.flatnonzero(table)
            counts = table[used]
        else:
            used, counts = np.unique(cells, return_counts=True)
        return cls(used // width, used % width, counts, (height, width))

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def row_sizes(self) -> Ints:
        return np.bincount(self.rows, self.counts, self.shape[0]).astype(np.int64)

    @property
    def column_sizes(self) -> Ints:
        return np.bincount(self.columns, self.counts, self.shape[1]).astype(np.int64)

    def dense(self) -> Ints:
        table = np.zeros(self.shape, np.int64)
        table[self.rows, self.columns] = self.counts
        return table

    def ari(self) -> float:
        """The adjusted Rand index (Hubert and Arabie 1985): 1 for equal partitions, NaN without a shared item."""
        if not self.total:
            return np.nan
        both, first, second = (_pairs(sizes) for sizes in (self.counts, self.row_sizes, self.column_sizes))
        if both == first == second:
            return 1.0
        all_pairs = self.total * (self.total - 1) // 2
        return 2 * (both * all_pairs - first * second) / ((first + second) * all_pairs - 2 * first * second)

    def nmi(self) -> float:
        """Mutual information over the arithmetic mean of the two entropies; NaN without a shared item.

        As in scikit-learn, it is 1 if both partitions are one cluster, and 0 if just one is.
        """
        if not self.total:
            return np.nan
        first, second, joint = (_entropy(sizes) for sizes in (self.row_sizes, self.column_sizes, self.counts))
        if first == 0 or second == 0:
            return float(first == second)
        scale = (first + second) / 2
        return float(np.clip((first + second - joint) / scale, 0, 1))


def ari(first: Array, second: Array) -> float:
    """The adjusted Rand index (Hubert and Arabie 1985).

    Parameters
    ----------
    first, second
        Two sets of labels, from 0. An item with -1 in either is left out.

    Returns
    -------
    float
        1 for equal partitions, about 0 for unrelated ones, and NaN without a shared item.

    Examples
    --------
    >>> ari(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    1.0
    """
    return Contingency.of(first, second).ari()


def _pairs(sizes: Ints) -> int:
    """As a Python integer, whose products cannot overflow."""
    return int(sizes @ (sizes - 1)) // 2


def _entropy(sizes: Ints) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares @ np.log(shares)))
