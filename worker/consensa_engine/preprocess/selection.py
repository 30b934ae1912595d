"""Choosing the features to cluster by: those that are measured in enough items, and of those the most variable."""

import numpy as np

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.numeric.medians import medians
from consensa_engine.numeric.moments import moments

_FEWEST_MEASURED = 3


def barely_measured(n_above_least: Ints, n_items: int) -> Flags:
    """The features that rise above their lowest value in too few items, given in how many each does."""
    return n_above_least < min(_FEWEST_MEASURED, n_items // 2)


def scarce_features(values: Floats, missing: Flags | None) -> Flags:
    """The features that are barely measured, or missing in most items."""
    scarce = barely_measured((values > np.fmin.reduce(values)).sum(axis=0), len(values))
    return scarce if missing is None else scarce | (missing.mean(axis=0) > 0.5)


def eligible_features(allowed: Flags, listed: Ints | None, scarce: Flags | None) -> tuple[Ints, int]:
    """The positions of the allowed features that are listed and not scarce, and how many scarce ones that leaves out.

    If all of them are scarce, they stay.
    """
    if listed is not None:
        allowed = allowed & np.isin(np.arange(len(allowed)), listed)
    if scarce is None or scarce[allowed].all():
        return np.flatnonzero(allowed), 0
    return np.flatnonzero(allowed & ~scarce), int(scarce[allowed].sum())


def most_variable(values: Floats, count: int, by_variance: bool = False) -> Ints:
    """The columns with the largest variance or median absolute deviation, ascending. Ties go by mean deviation."""
    return widest(moments(values)[1][np.newaxis] if by_variance else absolute_deviations(values), count)


def widest(spreads: Floats, count: int) -> Ints:
    """The features with the largest of `spreads`, (measures, features), ascending. The last measure comes first.

    Spreads that differ only by rounding, as those of low counts often do, are equal, and the first feature wins.
    """
    mantissas, exponents = np.frexp(spreads)
    return np.sort(np.lexsort(-np.ldexp(mantissas.round(9), exponents))[:count])


def absolute_deviations(values: Floats) -> Floats:
    """(2, features): the mean and the median of the distances from each feature's median."""
    distance = np.abs(values - medians(values))
    return np.stack([distance.mean(axis=0), medians(distance)])
