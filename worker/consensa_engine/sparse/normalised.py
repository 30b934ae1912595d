"""A sparse table after the first steps of a `Transform`: depth, logarithm, offset and batches.

Those steps leave no zeros. But all the zeros of an item still share one value, so the table is kept as it is, with a
size factor and an offset for each item, and any part of it is worked out when it is asked for.
"""

from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.preprocess.combat import ComBat
from consensa_engine.preprocess.depth import Depth, one_if_unknown
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime.jit import inlined, kernel
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.sparse.parts import by_feature, dense_part
from consensa_engine.sparse.rows import SparseRows
from consensa_engine.sparse.survey import over_items

BLOCK_CELLS = 2**19
"""The values that are made dense at a time, on each thread."""
_TABULATED = 32
"""The counts below this, which are nearly all, have their logarithm taken once for each item."""


@dataclass(frozen=True)
class Normalised:
    """A value is `logarithm` of the stored one over its item's size factor, less the item's offset; then `combat`."""

    rows: SparseRows
    size_factors: Floats
    logarithm: Transform
    offsets: Floats
    combat: ComBat | None = None

    @property
    def zero(self) -> float:
        """What the logarithm makes of 0."""
        return float(self.logarithm.apply(np.zeros((1, 1)))[0, 0])

    def part(self, items: Ints, features: Ints | None = None) -> Floats:
        """(items, features), dense."""
        values = dense_part(self.rows, items, features)
        return self._normalise(values, items, slice(None) if features is None else features)

    def columns(self, start: int, stop: int) -> Floats:
        """(all items, these features), dense. Unlike `part`, it does not pass over the other features."""
        values = by_feature(self.rows, start, stop).dense().T
        return self._normalise(values, np.arange(len(self.rows)), slice(start, stop))

    def _normalise(self, values: Floats, items: Ints, features: Ints | slice) -> Floats:
        values /= self.size_factors[items, np.newaxis]
        values = self.logarithm.apply(values)
        values -= self.offsets[items, np.newaxis]
        return values if self.combat is None else self.combat.part(items, features).apply(values)


@dataclass(frozen=True)
class Levels:
    """Sums over a `Normalised` before its offsets, in which each value counts by how far it lies above `zero`."""

    item_means: Floats
    means: Floats
    mean_squares: Floats
    mean_products: Floats
    """For each feature, of its values and their items' means."""

    def deviations(self, with_offsets: bool) -> Floats:
        """Each feature's standard deviation, or that after each item's mean was taken away."""
        variances = self.mean_squares - self.means**2
        if with_offsets:
            variances += self.item_means.var() - 2 * (self.mean_products - self.means * self.item_means.mean())
        return np.sqrt(np.maximum(variances, 0))


def keeps_zeros_alike(rows: SparseRows, transform: Transform) -> bool:
    """Whether `normalised` can take the transform's steps on this table, with no value raised to a floor."""
    by_median = transform.offset is not None and transform.offset.by_median
    by_tmm = transform.depth is not None and transform.depth.method == "tmm"
    differs_by_feature = transform.feature_logs or transform.donors
    floors = transform.log_floor is not None and (transform.log_floor > 0 or rows.values.min() < 0)
    return not (by_median or by_tmm or differs_by_feature or floors)


def normalised(rows: SparseRows, transform: Transform, known: Flags | None = None) -> Normalised:
    """The table under a fitted transform's `normalisation`.

    Parameters
    ----------
    rows
        With the features that the transform was fitted to.
    transform
        One that `keeps_zeros_alike`.
    known
        The features that were measured, if not all were. The others are empty in `rows`, and are passed over as
        missing values are.
    """
    known = np.ones(rows.width, np.bool_) if known is None else known
    factors = np.ones(len(rows)) if transform.depth is None else size_factors(rows, transform.depth, known)
    logarithm = Transform(log_floor=transform.log_floor, log_offset=transform.log_offset)
    table = Normalised(rows, factors, logarithm, np.zeros(len(rows)), transform.combat)
    if transform.offset is None:
        return table
    item_means = table.zero + levels(table).item_means / known.mean()
    return replace(table, offsets=item_means - transform.offset.reference[known].mean())


def size_factors(rows: SparseRows, depth: Depth, known: Flags) -> Floats:
    """`depth.size_factors`, by the total or by the median of ratios."""
    if depth.method == "total":
        totals = np.empty(len(rows))
        over_items(lambda start, stop: _positive_totals(rows.values, rows.starts, start, stop, totals), rows)
        return one_if_unknown(totals / depth.reference[known].sum())
    compared = np.flatnonzero(known & (depth.reference > 0))
    if not len(compared):
        return np.ones(len(rows))
    on_compared = replace(depth, reference=depth.reference[compared])

    def block(start: int, stop: int) -> Floats:
        return on_compared.size_factors(dense_part(rows, np.arange(start, stop), compared))

    return np.concatenate(in_blocks(block, len(rows), BLOCK_CELLS // len(compared)))


def levels(table: Normalised, items: Ints | None = None) -> Levels:
    """The sums from which the means and variances of the features follow, over all items or these ascending ones."""
    summed = np.arange(len(table.rows)) if items is None else items
    rows, logarithm, item_means = table.rows, table.logarithm, np.empty(len(table.rows))
    floor = np.nan if logarithm.log_floor is None else float(logarithm.log_floor)
    steps = floor, float(logarithm.log_offset), table.zero

    def block(start: int, stop: int) -> Floats:
        sums = np.zeros((rows.width, 3))
        some = summed[np.searchsorted(summed, start) : np.searchsorted(summed, stop)]
        _sum_levels(rows.values, rows.columns, rows.starts, some, table.size_factors, steps, item_means, sums)
        return sums

    means, mean_squares, mean_products = np.sum(over_items(block, rows), axis=0).T / len(summed)
    return Levels(item_means[summed], means, mean_squares, mean_products)


@kernel
def _positive_totals(values: Array, starts: Ints, start: int, stop: int, totals: Floats) -> None:
    for item in range(start, stop):
        total = 0.0
        for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            total += max(values[entry], 0)
        totals[item] = total


@inlined
def _level(value: float, steps: tuple[float, float, float]) -> float:
    """`steps` are the logarithm's floor (NaN if none is taken), its offset, and what it makes of 0."""
    floor, offset, zero = steps
    return value if np.isnan(floor) else np.log2(max(value, floor) + offset) - zero


@kernel
def _sum_levels(
    values: Array,
    columns: Array,
    starts: Ints,
    items: Ints,
    factors: Floats,
    steps: tuple[float, float, float],
    item_means: Floats,
    sums: Floats,
) -> None:
    """Fill in the items' `item_means`, and add to `sums`, (features, 3), in the order of the rest of `Levels`."""
    of_count, row = np.empty(_TABULATED), np.empty(len(sums))
    for item in items:
        item_values, features = values[starts[item] : starts[item + 1]], columns[starts[item] : starts[item + 1]]
        for count in range(_TABULATED):
            of_count[count] = _level(count / factors[item], steps)
        total = 0.0
        for entry in range(len(item_values)):
            value = item_values[entry]
            is_tabulated = 0 <= value < _TABULATED and value == int(value)
            row[entry] = of_count[np.uint32(value)] if is_tabulated else _level(value / factors[item], steps)
            total += row[entry]
        mean = item_means[item] = total / len(sums)
        for entry in range(len(item_values)):
            level, feature = row[entry], np.uint32(features[entry])
            sums[feature, 0] += level
            sums[feature, 1] += level * level
            sums[feature, 2] += level * mean
