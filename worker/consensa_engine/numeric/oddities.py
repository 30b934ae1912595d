"""Quick looks at a table for duplicate items, outlying items, raw counts and yes-or-no features."""

from itertools import islice

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.threads import in_blocks

_FEATURES, _ITEMS = 128, 500
TELLING_FEATURES = 10
"""Two items of bits, grades or low counts that stand out in fewer features may well be equal by chance."""
_HIGHEST_GRADE = 20


def twins(values: Floats) -> Ints:
    """For each item, the first that has the same values. As a rule a few features show that there are no twins."""
    width = values.shape[1]
    keys = _hashes(values, spread_over(width, 16))
    if np.diff(np.sort(keys)).all():
        return np.arange(len(values))
    if width > 16:
        keys = _hashes(values, np.arange(width))
    return first_alike(keys)


def equal_by_chance(values: Floats, items: Ints) -> Flags:
    """For each of these items, whether it holds so little that an equal one is no sign of a copy.

    Its values are then small whole numbers, of which fewer than `TELLING_FEATURES` differ from its median. Such are
    a tumour with a few mutations, a gene that is never counted, and the answers to a short questionnaire.
    """

    def block(start: int, stop: int) -> Flags:
        part = values[items[start:stop]]
        is_measured = (np.floor(part) < part) | (np.abs(part) > _HIGHEST_GRADE)
        stands_out = np.abs(part - _quantile(part.T, 0.5)[:, np.newaxis]) > 0
        return np.asarray(~is_measured.any(axis=1) & (stands_out.sum(axis=1) < TELLING_FEATURES))

    return np.concatenate([np.zeros(0, bool), *in_blocks(block, len(items), 1 + 2**16 // values.shape[1])])


def first_alike(keys: Array) -> Ints:
    """For each key, the position of the first that is equal."""
    _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[group]


def _hashes(values: Floats, columns: Ints) -> Array:
    """64 bits for each item, from these columns. 0 and −0 hash alike."""
    odd = np.random.default_rng(0).integers(2**63, size=(2, len(columns)), dtype=np.uint64) * 2 + 1

    def block(start: int, stop: int) -> Array:
        bits = (values[start:stop].take(columns, axis=1) + 0.0).view(np.uint64)
        bits = (bits ^ (bits >> 32)) * odd[0]
        return np.asarray((bits ^ (bits >> 32)) @ odd[1])

    return np.concatenate(in_blocks(block, len(values), 1 + 2**16 // len(columns)))


@np.errstate(all="ignore")
def outlying(values: Floats, low: Floats, high: Floats, depths: Floats | None = None) -> Flags:
    """Items far from the rest, by their distance from the median item or by the range of their values.

    The distance is over up to 128 features, each in units of its own spread. Far is over six robust standard
    deviations above the median and three times the median. More than a tenth of the items are a group, not outliers.

    With `depths`, each item's amounts are divided by its own. Their square roots are compared, since the scatter of
    an amount grows with its size.
    """
    n, width = values.shape
    if n < 8:
        return np.zeros(n, bool)
    columns = spread_over(width, _FEATURES)

    def compared(part: Floats, rows: Ints | slice) -> Floats:
        return part if depths is None else np.sqrt(np.maximum(part, 0) / depths[rows, np.newaxis])

    sampled = spread_over(n, _ITEMS)
    some = compared(values[np.ix_(sampled, columns)], sampled)
    centre = _quantile(some, 0.5)
    spread = _quantile(np.abs(some - centre), 0.8)
    units = np.where(spread > 0, spread, np.inf)

    @np.errstate(all="ignore")
    def squares(start: int, stop: int) -> Floats:
        few = (compared(values[start:stop].take(columns, axis=1), slice(start, stop)) - centre) / units
        few[np.isnan(few)] = 0
        return np.asarray(np.einsum("ij,ij->i", few, few))

    distance = np.sqrt(np.concatenate(in_blocks(squares, n, 2**16 // len(columns))) / max((spread > 0).sum(), 1))
    far = _stands_out(distance) & (distance > 3)
    if width > _FEATURES:
        ranges = np.nan_to_num(high - low) / (1 if depths is None else depths)
        far |= _stands_out(ranges) & (ranges > 10 * np.quantile(ranges, 0.99, method="lower"))
    return np.asarray(far & (far.sum() <= max(1, n // 10)))


def _quantile(values: Floats, share: float) -> Floats:
    """Of each column's known values; NaN if it has none."""
    known = (~np.isnan(values)).sum(axis=0)
    return np.asarray(np.sort(values, axis=0)[(share * (known - 1)).astype(int), np.arange(values.shape[1])])


def _stands_out(sizes: Floats) -> Flags:
    middle = np.median(sizes)
    return np.asarray((sizes > middle + 6 * 1.4826 * np.median(np.abs(sizes - middle))) & (sizes > 3 * middle))


def looks_like_counts(values: Floats, least: float, most: float) -> bool:
    """Whole numbers from 0 up, in ten features or more, whose largest is over 100 and ten times the median."""
    some = values[np.ix_(spread_over(len(values), _ITEMS), spread_over(values.shape[1], _FEATURES))]
    some = some[~np.isnan(some)]
    whole = least >= 0 and values.shape[1] >= 10 and len(some) and (some == np.rint(some)).all()
    return bool(whole and most > max(100, 10 * np.median(some)))


def two_valued(values: Floats, least: Floats, most: Floats) -> list[int]:
    """The first five features that take exactly two values, given each feature's least and greatest."""

    def fit(part: Floats, features: int | slice) -> Flags:
        return np.asarray(((part == least[features]) | (part == most[features]) | np.isnan(part)).all(axis=0))

    likely = np.flatnonzero((least < most) & fit(values[spread_over(len(values), 64)], slice(None))).tolist()
    return list(islice((feature for feature in likely if fit(values[:, feature], feature)), 5))
