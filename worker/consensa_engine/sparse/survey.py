"""The totals and extremes of a sparse table's items and features, from one pass over it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints, Words
from consensa_engine.runtime.jit import kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.sparse.rows import SparseRows

R = TypeVar("R")

_BLOCKS = 16
"""Few, since each keeps sums for every feature."""


@dataclass(frozen=True)
class Margin:
    """For each item, or for each feature. The extremes count the zeros too."""

    n_nonzero: Ints
    total: Floats
    least: Floats
    most: Floats


@dataclass(frozen=True)
class Survey:
    items: Margin
    features: Margin
    hashes: Words
    """64 bits for each item, which are equal for items with equal values."""


def survey(rows: SparseRows) -> Survey:
    """Look over a sparse table.

    Examples
    --------
    >>> seen = survey(SparseRows.of(np.array([[0.0, 2.0], [0.0, 5.0], [1.0, 3.0]])))
    >>> seen.items.total.tolist(), seen.features.least.tolist()
    ([2.0, 5.0, 4.0], [0.0, 2.0])
    """
    by_item, hashes = np.empty((len(rows), 3)), np.empty(len(rows), np.uint64)
    keys = np.random.default_rng(0).integers(2**63, size=rows.width, dtype=np.uint64) * 2 + 1

    def block(start: int, stop: int) -> Floats:
        by_feature = np.tile([0, 0, np.inf, -np.inf], (rows.width, 1))
        _survey(rows.values, rows.columns, rows.starts, start, stop, keys, by_item, hashes, by_feature)
        return by_feature

    counts, totals, least, most = np.transpose(over_items(block, rows), (2, 0, 1))
    features = _margin(counts.sum(axis=0), totals.sum(axis=0), least.min(axis=0), most.max(axis=0), len(rows))
    totals, least, most = by_item.T
    return Survey(_margin(np.diff(rows.starts), totals, least, most, rows.width), features, hashes)


def over_items(function: Callable[[int, int], R], rows: SparseRows) -> list[R]:
    """`in_blocks`, for a function that sums by feature."""
    return in_blocks(function, len(rows), -(-len(rows) // _BLOCKS))


def _margin(counts: Array, totals: Floats, least: Floats, most: Floats, length: int) -> Margin:
    zero = np.where(counts < length, 0, np.nan)
    return Margin(counts.astype(np.int64), totals.copy(), np.fmin(least, zero), np.fmax(most, zero))


@kernel
def _survey(
    values: Array,
    columns: Array,
    starts: Ints,
    start: int,
    stop: int,
    keys: Words,
    by_item: Floats,
    hashes: Words,
    by_feature: Floats,
) -> None:
    for item in range(start, stop):
        total, least, most, hashed = 0.0, np.inf, -np.inf, np.uint64(0)
        for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            value, feature = np.float64(values[entry]), np.uint32(columns[entry])
            total += value
            least, most = min(least, value), max(most, value)
            bits = np.float64(value).view(np.uint64)
            mixed = (bits ^ (bits >> np.uint64(32))) * keys[feature]
            hashed += mixed ^ (mixed >> np.uint64(32))
            by_feature[feature, 0] += 1
            by_feature[feature, 1] += value
            by_feature[feature, 2] = min(by_feature[feature, 2], value)
            by_feature[feature, 3] = max(by_feature[feature, 3], value)
        by_item[item, 0], by_item[item, 1], by_item[item, 2], hashes[item] = total, least, most, hashed
