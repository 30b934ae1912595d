"""The partitions of an ensemble, as a hypergraph: each member's cluster is a hyperedge over the items."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.cluster.method import by_appearance
from consensa_engine.ensemble.rows import Rows
from consensa_engine.numeric.grouping import grouped
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks

FEW_CLUSTERS = 2048
"""Up to this many clusters in all, a table of every pair of them is small."""
_MOST_SORTED_BY = 64


@dataclass(frozen=True)
class Members:
    """`cells` is (items, members) of int32: the item's cluster, numbered across all members, or -1 for no label.

    Member m has the clusters from `first[m]` up to `first[m + 1]`. None of them is empty.
    """

    cells: Array
    first: Ints

    @classmethod
    def of(cls, labels: Array) -> Self:
        """From labels (members, items): whole numbers, with gaps or without, and negative where missing."""
        cells = np.empty(labels.shape[::-1], np.int32)
        first = [0]
        for start in range(0, len(labels), 16):
            block = []
            for row in labels[start : start + 16]:
                shifted = np.maximum(row.astype(np.int64) + 1, 0)
                used = np.bincount(shifted)[1:] > 0
                numbers = np.append(-1, first[-1] + np.cumsum(used) - 1).astype(np.int32)
                block.append(numbers[shifted])
                first.append(first[-1] + int(used.sum()))
            cells[:, start : start + 16] = np.array(block).T
        return cls(cells, np.array(first))

    def __len__(self) -> int:
        return len(self.first) - 1

    @property
    def n_items(self) -> int:
        return len(self.cells)

    @property
    def n_clusters(self) -> int:
        return int(self.first[-1])

    @cached_property
    def owners(self) -> Ints:
        """The member that each cluster belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.first))

    @cached_property
    def sizes(self) -> Floats:
        """The items in each cluster."""
        everyone = self.overlaps(np.zeros(self.n_items, np.int64))
        return np.asarray(np.bincount(everyone.columns, everyone.values, self.n_clusters), np.float64)

    @cached_property
    def finest_first(self) -> Ints:
        """The members, from the one that joins the fewest pairs."""
        return np.argsort(np.bincount(self.owners, np.square(self.sizes)), kind="stable")

    @cached_property
    def alike(self) -> Ints:
        """The items, sorted by their labels with the coarsest member's first, so that similar ones are neighbours."""
        return np.lexsort(self.cells[:, self.finest_first[-_MOST_SORTED_BY:]].T)

    def shared(self) -> Iterable[Rows]:
        """For each member, the items that its clusters share with every cluster. Small tables are kept."""
        return self._all_shared if self.n_clusters <= FEW_CLUSTERS else self._each_shared()

    @cached_property
    def _all_shared(self) -> list[Rows]:
        return list(self._each_shared())

    def _each_shared(self) -> Iterable[Rows]:
        return (self.overlaps(self.labels(member)) for member in range(len(self)))

    def labels(self, member: int) -> Ints:
        """One member's labels, from 0; -1 where missing."""
        labels: Ints = np.maximum(self.cells[:, member].astype(np.int64) - self.first[member], -1)
        return labels

    def overlaps(self, groups: Ints, weights: Floats | None = None) -> Rows:
        """(groups, clusters): the count, or weight, of the items that they share. A group of -1 is none.

        These are the contingency tables of `groups` against every member, side by side.
        """
        starts, items = grouped(groups)
        weighted = np.ones(self.n_items) if weights is None else weights

        def block(start: int, stop: int) -> Rows:
            bounds = starts[start : stop + 1]
            room = int(np.minimum(np.diff(bounds) * len(self), self.n_clusters).sum())
            out = Rows(np.zeros(len(bounds), np.int64), np.empty(room + 1, np.int64), np.empty(room))
            _overlaps(self.cells, self.n_clusters, bounds, items, weighted, out.starts, out.columns, out.values)
            return Rows(out.starts, out.columns[: out.starts[-1]], out.values[: out.starts[-1]])

        n_groups = len(starts) - 1
        blocks = in_blocks(block, n_groups, 1 + 2**21 * n_groups // self.cells.size)
        return Rows.stack(blocks or [block(0, 0)])


def signatures(cells: Array) -> Ints:
    """For each row, the number of its pattern of labels: from 0, in the order in which they last appear.

    That is where a tree of all the rows would hold each pattern, so a tree of the patterns breaks ties alike.
    """
    rows_as_bytes = np.ascontiguousarray(cells[::-1]).view(f"V{cells[0].nbytes}").ravel()
    backwards = by_appearance(rows_as_bytes)
    return np.asarray(backwards.max() - backwards[::-1])


@kernel
def _overlaps(
    cells: Array, clusters: int, bounds: Ints, items: Ints, weights: Floats, starts: Ints, columns: Ints, values: Floats
) -> None:
    totals = np.zeros(clusters)
    end = 0
    for group in range(len(bounds) - 1):
        for position in range(bounds[group], bounds[group + 1]):
            item = items[position]
            weight = weights[item]
            for member in range(cells.shape[1] if weight else 0):
                cluster = cells[item, member]
                if cluster >= 0:
                    if totals[cluster] == 0:
                        columns[end] = cluster
                        end += 1
                    totals[cluster] += weight
        for entry in range(starts[group], end):
            values[entry] = totals[columns[entry]]
            totals[columns[entry]] = 0
        starts[group + 1] = end
