"""Telling whether a table's features are in different units."""

import numpy as np

from consensa.working_sizes import WIDE
from consensa_engine.arrays import Floats
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.spacing import spread_over

ONE_UNIT_FROM = 2000
"""A table with this many features is never taken to be in mixed units."""


def has_mixed_units(values: Floats) -> bool:
    """Whether the features seem to be in different units, so that they need z-scores to be compared.

    Under 100 features: if one's standard deviation is over five times another's. Wider tables come from
    one instrument as a rule, and their spreads differ a thousandfold in one unit; they count as mixed only
    if the 95th percentile of the spreads is 300 times the 5th, or one feature holds half of the variance.
    Either way their grains must differ too. From 2,000 features on, never.
    """
    if values.shape[1] >= ONE_UNIT_FROM:
        return False
    _, spread = moments(values)
    spread = spread[spread > 0] / (spread.max() or 1)
    if len(spread) < 2:
        return False
    if values.shape[1] < WIDE:
        return bool(spread.min() < 1 / 5) and _grains_differ(values)
    low, high = np.quantile(spread, [0.05, 0.95])
    return bool(high > 300 * low or np.square(spread).sum() < 2) and _grains_differ(values)


def _grains_differ(values: Floats) -> bool:
    """Whether one feature's grain is over ten times another's.

    Clusters and outliers widen a standard deviation, but hardly the grain: the lowest decile of the differences
    between a feature's values (0.178 standard deviations if they are normal), or at least their smallest step.
    """
    picked = np.sort(values, axis=0)[spread_over(len(values), 64)]
    low, high = np.triu_indices(len(picked), 1)
    gaps = picked[high] - picked[low]
    steps = np.where(gaps > 0, gaps, np.inf).min(axis=0)
    grains = np.maximum(np.quantile(gaps, 0.1, axis=0) / 0.178, steps)[np.isfinite(steps)]
    return bool(grains.max() > 10 * grains.min())
