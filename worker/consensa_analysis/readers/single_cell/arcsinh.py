"""The arcsinh of cytometry's channels, which is linear around 0 and logarithmic above the cofactor."""

import numpy as np

from consensa.wording import counted
from consensa_engine.arrays import Floats

_FEWEST_NEGATIVE = 30
_NOISE_WIDTHS = 1.5
"""Normal noise around 0 comes out with two peaks once its standard deviation passes the cofactor."""


def take_arcsinh(values: Floats, least_cofactors: list[float], given: float | None) -> list[float]:
    """Transform (events, channels) in place. Returns each channel's cofactor; 0 for one that is left as it is."""
    cofactors = []
    for column, least in zip(values.T, least_cofactors, strict=True):
        cofactor = given if given is not None else least and max(least, _to_span_noise(column))
        if cofactor:
            np.arcsinh(column / cofactor, out=column)
        cofactors.append(cofactor)
    return cofactors


def arcsinh_notes(cofactors: list[float]) -> list[str]:
    taken = [cofactor for cofactor in cofactors if cofactor]
    if not taken:
        return []
    low, high, channels = min(taken), max(taken), counted(len(taken), "channel")
    if low == high:
        return [f"Took arcsinh(x / {low:g}) of {channels}."]
    return [f"Took arcsinh(x / c) of {channels}, with c from {low:g} to {high:g} to span each one's noise around 0."]


def _to_span_noise(column: Floats) -> float:
    """Only noise makes a value negative, so the negative ones show how wide it is."""
    negative = column[column < 0]
    if len(negative) < max(_FEWEST_NEGATIVE, len(column) / 100):
        return 0
    deviation = -np.median(negative) / 0.6745
    return float(f"{_NOISE_WIDTHS * deviation:.2g}")
