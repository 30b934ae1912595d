"""From a network's log-odds to the probability of a contact.

Undersampling inflates the odds, and by more for some ranges than others. A logistic curve for each range (Platt
1999), fitted on all the pairs of held-out chains, undoes that.
"""

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats
from consensa_engine.learn.network import sigmoid
from consensa_engine.protein.chain import RANGES

_BINS_A_UNIT = 50


def calibrate(odds: Array, contacts: Array, ranges: Array) -> Floats:
    """Fit a logistic curve for each range. A range with few pairs stays near the curve of all ranges.

    Parameters
    ----------
    odds
        Each held-out pair's log-odds.
    contacts
        1, 0, or -1 where unknown.
    ranges
        Each pair's place in `RANGES`.

    Returns
    -------
    Floats
        (ranges, 2): slope and intercept.
    """
    known = contacts >= 0
    overall = _logistic(odds[known], contacts[known] == 1, np.array([1.0, 0.0]))
    by_range = [known & (ranges == place) for place in range(len(RANGES))]
    return np.array([_logistic(odds[in_range], contacts[in_range] == 1, overall) for in_range in by_range])


def calibrated(curves: Floats, odds: Array, ranges: Array) -> Floats:
    """The probability of each pair, by the `curves` that `calibrate` gave."""
    return sigmoid(curves[ranges, 0] * odds + curves[ranges, 1])


def _logistic(odds: Array, positive: Flags, prior: Floats) -> Floats:
    """Newton's method on narrow bins of the odds, with a unit normal prior. The slope stays positive."""
    levels, bins = np.unique(np.rint(odds * _BINS_A_UNIT), return_inverse=True)
    counts = np.bincount(bins)
    hits = np.bincount(bins, positive)
    design = np.column_stack([levels / _BINS_A_UNIT, np.ones(len(levels))])
    curve = prior.copy()
    for _ in range(100):
        chance = sigmoid(design @ curve)
        gradient = design.T @ (counts * chance - hits) + curve - prior
        hessian = design.T * (counts * chance * (1 - chance)) @ design + np.eye(2)
        step = np.linalg.solve(hessian, gradient)
        curve -= step / max(1, 3 * np.abs(step).max())
        curve[0] = max(curve[0], 0.05)
    return curve
