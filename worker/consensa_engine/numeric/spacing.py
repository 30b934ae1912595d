"""An even sample, which needs no seed."""

import numpy as np

from consensa_engine.arrays import Ints


def spread_over(count: int, most: int) -> Ints:
    """At most `most` of `range(count)`, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)
