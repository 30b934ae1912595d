"""Telling from a table's values what was measured, and on what scale."""

from typing import Literal

import numpy as np

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Flags, Floats
from consensa_engine.numeric.ranks import ranks
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.preprocess.mixed_units import ONE_UNIT_FROM, has_mixed_units

Measurement = Literal[
    "counts",
    "sparse_counts",
    "scaled_counts",
    "intensities",
    "ratios",
    "compositions",
    "proportions",
    "logarithms",
    "scores",
    "mixed_units",
    "one_unit",
]

AMOUNTS: tuple[Measurement, ...] = ("counts", "sparse_counts", "scaled_counts", "intensities", "compositions")
"""Those that grow with the amount of material measured, and so with depth or loading."""

SAMPLED_ITEMS, _SAMPLED_FEATURES = 64, 512
"""The part of a large table that is looked at."""
_LONG_TAIL = 4
"""Of the ratio in `_has_long_tail`, which is 1.7 for half a normal distribution and 7 for a log-normal one."""
_FEWEST_COUNTED, _FEWEST_IN_PROPORTION = 10, 20
"""Fewer features cannot show a depth that they share: the first if they are low counts, and else the second."""


def recognise(values: Floats) -> Measurement:
    """What a table of (items, features) holds, with NaN for a missing value.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> logarithms = rng.normal(6, 2, size=(30, 200))
    >>> recognise(logarithms), recognise(2**logarithms), recognise(rng.poisson(2**logarithms).astype(float))
    ('logarithms', 'intensities', 'counts')
    """
    part = _part_of(values)
    known = part[~np.isnan(part)]
    if not known.size or np.abs(known).max() > 1e100:
        return "one_unit"
    whole = known.min() >= 0 and np.array_equal(known, np.rint(known))
    if whole and _is_bounded_scale(known):
        return "scores"
    filled = np.where(np.isnan(part), np.fmin.reduce(part, initial=known.max()), part)
    if values.shape[1] < WIDE:
        return _narrow(filled, whole)
    if whole:
        return _whole_numbers(known)
    if known.min() >= 0 and _sums_to_one(values):
        return "compositions"
    if known.min() >= 0 and 0.9 < known.max() <= 1:
        return "proportions"
    if values.shape[1] < ONE_UNIT_FROM and _differ_in_kind(filled) and has_mixed_units(filled):
        return "mixed_units"
    if _are_ratios(filled):
        return "ratios"
    if cells := _of_single_cells(values, known):
        return cells
    if not _has_long_tail(known):
        return "logarithms"
    return "scaled_counts" if known.min() == 0 else "intensities"


def skewed_features(values: Floats) -> Flags:
    """The features that a logarithm makes more even: never negative, spread over tenfold, and with a long tail."""
    part = values[spread_over(len(values), 2000)]
    flags = np.zeros(values.shape[1], np.bool_)
    for feature in np.flatnonzero(np.fmin.reduce(values) >= 0):
        column = part[:, feature]
        positive = column[column > 0]
        if len(positive) >= max(len(column) / 2, 5) and positive.max() > 10 * positive.min():
            flags[feature] = _skewness(positive) > max(1, 2 * abs(_skewness(np.log(positive))))
    return flags


def items_are_like_genes(values: Floats) -> bool:
    """Whether amounts differ far more among the items than among the features, as those of genes do among samples."""
    part = np.nan_to_num(_part_of(values))
    item_totals, feature_totals = part.sum(axis=1), part.sum(axis=0)
    if (item_totals > 0).sum() < 2 or (feature_totals > 0).sum() < 2:
        return False
    among_items, among_features = (np.log(totals[totals > 0]).std() for totals in (item_totals, feature_totals))
    return bool(among_items > 1 and among_items > 2 * among_features)


def share_a_profile(values: Floats) -> bool:
    """Whether the features have levels of their own, so that an item that is higher in all of them was loaded more."""
    part = _part_of(values)
    part = part[:, ~np.isnan(part).all(axis=0)]
    levels = np.nanmean(part, axis=0)
    residuals = np.nan_to_num(part - levels)
    residuals -= residuals.mean(axis=1, keepdims=True)
    return bool(levels.var() > (0.25 + 2 / len(part)) * residuals.var())


def _part_of(values: Floats) -> Floats:
    items, features = spread_over(len(values), SAMPLED_ITEMS), spread_over(values.shape[1], _SAMPLED_FEATURES)
    return values[np.ix_(items, features)]


def _is_bounded_scale(known: Floats) -> bool:
    """Bits, genotypes and grades often reach their top value. The largest of a table of counts is rare."""
    return bool(known.max() <= 2 or (known.max() <= 20 and np.mean(known == known.max()) > 0.005))


def _narrow(values: Floats, whole: bool) -> Measurement:
    """A few features that rise together may well be biology, so they are amounts only on further signs."""
    n_features = values.shape[1]
    if values.min() >= 0 and n_features >= 3:
        amounts: Measurement = "counts" if whole else "intensities"
        mostly_skewed = skewed_features(values).mean() >= 0.75
        low_counts = whole and n_features >= _FEWEST_COUNTED and np.mean(values == 0) > 0.01
        if low_counts and (mostly_skewed or _rise_together(values)):
            return "counts"
        if n_features >= _FEWEST_IN_PROPORTION and _rise_in_proportion(values):
            return amounts
        if mostly_skewed and (items_are_like_genes(values) or (whole and n_features >= _FEWEST_COUNTED)):
            return amounts
    return "mixed_units" if has_mixed_units(values) else "one_unit"


def _rise_together(values: Floats) -> bool:
    """Whether the items' totals differ twofold, and nine features in ten rise with the total of the others."""
    totals = values.sum(axis=1)
    low, high = np.quantile(totals, [0.1, 0.9])
    middle = (len(values) + 1) / 2
    feature_ranks, rest_ranks = ranks(values.T) - middle, ranks(totals - values.T) - middle
    return bool(high > 2 * low and np.mean(np.vecdot(feature_ranks, rest_ranks) > 0) >= 0.9)


def _rise_in_proportion(values: Floats) -> bool:
    """Whether features of very different levels are all higher by about one factor in the items with high totals."""
    ordered, third = values[np.argsort(values.sum(axis=1))], max(len(values) // 3, 1)
    low, high = ordered[:third].mean(axis=0), ordered[-third:].mean(axis=0)
    if (low > 0).mean() < 0.9 or (high > 0).mean() < 0.9:
        return False
    measured = (low > 0) & (high > 0)
    rises, levels = np.log(high[measured] / low[measured]), np.quantile(high, [0.1, 0.9])
    typical = np.median(rises)
    return bool(
        levels[1] > 10 * levels[0] and typical > np.log(1.25) and np.mean(abs(rises / typical - 1) < 0.5) > 0.75
    )


def _whole_numbers(known: Floats) -> Measurement:
    """Percentages often come near 100. Intensities that were rounded have a floor above 0, with many on it."""
    if np.mean(known == 0) > 0.7:
        return "sparse_counts"
    if 90 < known.max() <= 100 and np.mean(known > 80) > 0.05:
        return "proportions"
    floored = known.min() > 1 and np.mean(known == known.min()) > 0.02
    if floored and _has_long_tail(known):
        return "intensities"
    return "counts" if known.min() <= np.median(known) / 4 or _has_long_tail(known) else "one_unit"


def _sums_to_one(values: Floats) -> bool:
    """Whether the items' values add up to about 1, or to about 100."""
    totals = np.nansum(values[spread_over(len(values), 8)], axis=1)
    return bool(np.allclose(totals, 1, atol=0.02) or np.allclose(totals, 100, atol=2))


def _differ_in_kind(values: Floats) -> bool:
    """Amounts in one unit all vary by a like share of their size. Temperatures beside volumes do not."""
    spread, size = values.std(axis=0), np.abs(values.mean(axis=0))
    relative = (spread / np.maximum(size, 1e-300))[spread > 0]
    if len(relative) < 2:
        return False
    low, high = np.quantile(relative, [0.1, 0.9])
    return bool(high > 10 * low or not _has_long_tail(values.ravel()))


def _are_ratios(values: Floats) -> bool:
    """Positive, around 1 in most features, and more even on a log scale."""
    if values.min() <= 0:
        return False
    around_one = np.mean(np.abs(np.log2(np.median(values, axis=0))) < 1) > 0.75
    return bool(around_one and _skewness(values) > max(0.5, 2 * abs(_skewness(np.log(values)))))


def _of_single_cells(values: Floats, known: Floats) -> Measurement | None:
    """The tail of sparse counts misleads: shallow ones lack it, and it can outlast a logarithm and z-scores.

    But no amount is mostly negative, counts that were scaled share one total, and log2 of a million is below 20.
    """
    if np.median(known) < 0:
        return "logarithms"
    if known.min() < 0 or np.mean(known == 0) <= 0.5:
        return None
    items = values[spread_over(len(values), SAMPLED_ITEMS)]
    totals = np.nansum(items, axis=1)
    if len(items) > 2 and np.allclose(totals[totals > 0], totals.max(), rtol=1e-3):
        return "scaled_counts"
    return "logarithms" if np.nanmax(items) < 20 else None


def _has_long_tail(known: Floats) -> bool:
    """Whether the positive values trail far off, and the negative ones, as of a subtracted background, do not."""
    positive = known[known > 0]
    if not positive.size:
        return False
    median, high, top = np.quantile(positive, [0.5, 0.9, 0.999])
    return bool(top - high > _LONG_TAIL * (high - median) and top > 4 * median and top > -4 * np.quantile(known, 0.001))


def _skewness(values: Floats) -> float:
    deviations = (values - values.mean()) / (np.ptp(values) or 1)
    return float((deviations * deviations * deviations).mean() / (deviations.std() ** 3 or 1))
