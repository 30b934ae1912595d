"""The false discovery rate."""

import numpy as np
from scipy.stats import false_discovery_control

from consensa_engine.arrays import Floats


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Adjust p-values for the false discovery rate (Benjamini and Hochberg 1995).

    Parameters
    ----------
    p_values
        NaN stands for a test that was not made.

    Returns
    -------
    Floats
        The adjusted values. NaN stays, and does not count among the tests.

    Examples
    --------
    >>> benjamini_hochberg(np.array([0.01, np.nan, 0.04])).tolist()
    [0.02, nan, 0.04]
    """
    tested = ~np.isnan(p_values)
    adjusted = np.full(len(p_values), np.nan)
    adjusted[tested] = false_discovery_control(p_values[tested])
    return adjusted
