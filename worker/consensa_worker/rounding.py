"""The kernel of `narrow`, apart from it so that only a large array loads numba."""

import numpy as np

from consensa_engine.arrays import Array, Floats
from consensa_engine.jit import kernel


@kernel
def round_into(values: Floats, scale: float, least: float, most: float, whole: Array, misfit: Array) -> int:
    """Fill `whole` with the values × `scale`, and `least` for NaN. Flag and count those that it would not give back."""
    count = 0
    for i in range(len(values)):
        value, scaled = values[i], np.rint(values[i] * scale)
        scaled = scaled if least < scaled <= most else least
        whole[i] = np.int32(scaled)
        misfit[i] = (value == value) & ((scaled == least) | (scaled / scale != value))
        count += misfit[i]
    return count
