"""Bringing a cohort from another platform onto the scale of the training items."""

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.numeric.moments import moments, z_scores

ROUNDING = 1e-12
"""A feature whose deviation is under this share of its mean differs by rounding alone."""


def standardized(cohort: Floats, training: Floats) -> Floats:
    """Give each of the cohort's features the mean and the standard deviation that it has in the training items.

    Parameters
    ----------
    cohort, training
        (items, features), with the same features, and NaN for a missing value.

    Returns
    -------
    Floats
        The cohort. A feature that is constant in it takes the training mean.

    Examples
    --------
    >>> standardized(np.array([[100.0], [300.0]]), np.array([[1.0], [2.0]])).tolist()
    [[1.0], [2.0]]
    """
    means, deviations = moments(training)
    return np.asarray(z_scores(cohort, ROUNDING) * deviations + means)
