"""Division whose answer may be undefined."""

import numpy as np

from consensa_engine.arrays import Array, Floats


def ratio(top: Array | float, bottom: Array | float) -> Floats:
    """NaN where `bottom` is 0."""
    return np.asarray(top / np.where(bottom, bottom, np.nan))
