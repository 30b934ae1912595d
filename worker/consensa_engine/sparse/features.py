"""A sparse table after every step of a `Transform` but the components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.sparse.normalised import BLOCK_CELLS, Normalised


@dataclass(frozen=True)
class Features:
    """It stands for an array of (items, kept features), whose rows are worked out when they are asked for."""

    table: Normalised
    transform: Transform
    known: Flags | None = None
    """The features that were measured, if not all were. The others take the transform's `fill`."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.table.rows), len(self._used)

    @property
    def _used(self) -> Ints:
        return self.transform.used(self.table.rows.width)

    def __getitem__(self, items: Ints) -> Floats:
        values, transform = self.table.part(items, self._used), self.transform
        if self.known is not None and transform.fill is not None:
            np.copyto(values, transform.fill[self._used], where=~self.known[self._used])
        return Transform(centre=transform.centre, spread=transform.spread).apply(values)

    def share_between(self, groups: Ints) -> float:
        """`numeric.between.share_between`, in which every item has a group."""
        sizes, (n_items, width) = np.bincount(groups), self.shape

        def of_group(group: int) -> Floats:
            items = np.flatnonzero(groups == group)

            def block(start: int, stop: int) -> Floats:
                values = self[items[start:stop]]
                return np.stack([values.sum(axis=0), np.einsum("if,if->f", values, values)])

            return np.asarray(np.sum(in_blocks(block, len(items), BLOCK_CELLS // width), axis=0))

        sums, squares = np.stack([of_group(group) for group in range(len(sizes))], axis=1)
        of_mean = np.square(sums.sum(axis=0)).sum() / n_items
        between = (np.square(sums).sum(axis=1) / sizes).sum() - of_mean
        return float(max(between, 0) / (squares.sum() - of_mean or 1))

    def points(self, project: Callable[[Floats], Floats] = lambda values: values) -> Floats:
        """All the items, on the kept features or as `project` makes each block of them."""
        n_items, width = self.shape
        out = np.empty((n_items, project(self[np.arange(1)]).shape[1]))

        def block(start: int, stop: int) -> None:
            out[start:stop] = project(self[np.arange(start, stop)])

        in_blocks(block, n_items, BLOCK_CELLS // width)
        return out
