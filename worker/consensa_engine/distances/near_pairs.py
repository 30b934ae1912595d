"""The pairs of items within a distance of each other, one block at a time."""

from typing import Protocol

import numpy as np

from consensa_engine.arrays import Array, Flags, Ints
from consensa_engine.distances.bits import Bits
from consensa_engine.distances.blocks import between, check_defined, inclusive
from consensa_engine.distances.embedding import CORRELATIONS
from consensa_engine.distances.screening import EuclideanPairs
from consensa_engine.distances.tanimoto import TanimotoPairs
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_BLOCK = 1024


class NearPairs(Protocol):
    """Finds the pairs within a fixed distance, among any rows and columns."""

    order: Ints
    """All the items, in the order in which blocks of them are scanned fastest."""

    def __call__(self, rows: Ints, columns: Ints) -> Array:
        """(pairs, 2) of int32: positions in `rows` and in `columns`. Each column's rows ascend."""


def neighbour_pairs(space: Space, limit: float) -> NearPairs:
    """The fastest search for the pairs of these items that lie within a distance.

    Parameters
    ----------
    space
        The items.
    limit
        The distance, which counts as within.

    Returns
    -------
    NearPairs

    Raises
    ------
    DataError
        For the items on which the metric is undefined.
    """
    points = space.points
    if is_tanimoto(space):
        assert points is not None
        return TanimotoPairs(Bits.of(points), limit)
    if isinstance(points, np.ndarray) and not space.given and space.metric in ("euclidean", *CORRELATIONS):
        return EuclideanPairs(points, space.metric, inclusive(limit))
    return _AnyPairs(space, limit)


def is_tanimoto(space: Space) -> bool:
    """Whether the distances are those between the items' fingerprints under jaccard."""
    return space.metric == "jaccard" and not space.given


def with_neighbour(pairs: NearPairs, items: Ints, others: Ints) -> Flags:
    """A flag for every item of the search: True for those of `items` that have a neighbour among `others`."""
    flags = np.zeros(len(pairs.order), np.bool_)

    def mark(start: int, stop: int) -> None:
        block = items[start:stop]
        for top in range(0, len(others), _BLOCK):
            flags[block[pairs(others[top : top + _BLOCK], block)[:, 1]]] = True

    in_blocks(mark, len(items), _BLOCK)
    return flags


class _AnyPairs:
    """The `NearPairs` under any metric, by measuring every pair."""

    def __init__(self, space: Space, limit: float) -> None:
        check_defined(space)
        self._space = space
        self._limit = inclusive(limit)
        self.order: Ints = np.arange(len(space))

    def __call__(self, rows: Ints, columns: Ints) -> Array:
        near = np.flatnonzero(between(self._space, rows, columns) <= self._limit).astype(np.int32)
        return np.column_stack(np.divmod(near, np.int32(len(columns))))
