"""Measurements with few decimals, as instruments write them, held exactly in integers of an eighth to half the size."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.threads import in_blocks

_BLOCK = 2**19
_MISFIT_BYTES = 16


@dataclass(frozen=True)
class Misfits:
    """The few values that the integers cannot hold, such as the largest of a table of counts."""

    positions: Ints
    values: Floats


def narrowed(array: Array) -> tuple[Array, int, Misfits] | None:
    """The values × 10^decimals as integers, `decimals`, and what `widened` would not give back. −0 becomes 0.

    None if a sample shows that this would save less than a quarter. Small arrays are not worth it.
    """
    if array.dtype != np.float64 or array.size < 2**20:
        return None
    flat = array.reshape(-1)
    sample = flat[np.random.default_rng(0).integers(len(flat), size=2048)]

    def bytes_each(decimals: int, width: int) -> float:
        return width + _MISFIT_BYTES * len(_fill(np.empty(len(sample), f"i{width}"), decimals, sample)) / len(sample)

    decimals, width = min(product(range(10), (1, 2, 4)), key=lambda form: bytes_each(*form))
    if bytes_each(decimals, width) > 6:
        return None
    whole = np.empty(len(flat), f"i{width}")
    positions = np.concatenate(in_blocks(lambda a, b: a + _fill(whole[a:b], decimals, flat[a:b]), len(flat), _BLOCK))
    return whole.reshape(array.shape), decimals, Misfits(positions, flat[positions])


def _fill(whole: Array, decimals: int, values: Floats) -> Ints:
    """Round the values into `whole`, and return the positions of the misfits."""
    from consensa_worker.rounding import round_into

    bounds, misfit = np.iinfo(whole.dtype), np.empty(len(values), np.bool_)
    count = round_into(values, 10.0**decimals, float(bounds.min), float(bounds.max), whole, misfit)
    return np.flatnonzero(misfit if count else misfit[:0])


def widened(whole: Array, decimals: int, out: Floats) -> None:
    """The least integer stands for NaN."""
    np.divide(whole, 10**decimals, out=out)
    out[np.flatnonzero(whole == np.iinfo(whole.dtype).min)] = np.nan
