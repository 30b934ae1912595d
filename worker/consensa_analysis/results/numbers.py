"""The engine's numbers as a result holds them: null where undefined, and clusters from 1."""

import math
from typing import SupportsFloat, cast

import numpy as np

from consensa_engine.arrays import Array, Ints


def number(value: SupportsFloat) -> float | None:
    """A Python float, or None for NaN and infinity."""
    return float(value) if math.isfinite(value) else None


def numbers(values: Array) -> list[float | None]:
    """`number` of each value."""
    listed: list[float | None] = values.tolist()
    for position in np.flatnonzero(~np.isfinite(values)):
        listed[position] = None
    return listed


def shares(values: Array) -> list[float | None]:
    """`numbers` of values from 0 to 1, to six decimals. Equal ones are one object, so a long list stays small."""
    hundredths = np.rint(100 * np.clip(np.nan_to_num(values), 0, 1)).astype(np.int64)
    listed = (np.arange(101) / 100).astype(object)[hundredths]
    is_finer = values != hundredths / 100
    listed[is_finer] = numbers(values[is_finer].round(6))
    return cast(list[float | None], listed.tolist())


def from_one(labels: Array) -> Ints:
    """Clusters numbered from 1, and -1 for none."""
    return np.where(labels < 0, -1, labels.astype(np.int64) + 1)
