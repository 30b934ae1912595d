"""The paired t-test."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats


@dataclass(frozen=True)
class Paired:
    """The differences' mean, SD and standard error, the 95% interval of the mean, and the test's t and p."""

    mean: float
    sd: float
    se: float
    lower: float
    upper: float
    t: float
    p: float


def paired_test(differences: Floats) -> Paired:
    """The two-sided t-test of whether paired differences have a mean of 0.

    Parameters
    ----------
    differences
        Two or more.

    Returns
    -------
    Paired
        Its t and p are NaN if the differences are all equal.
    """
    from scipy.special import stdtr, stdtrit

    mean = float(differences.mean())
    freedom = len(differences) - 1
    sd = float(differences.std(ddof=1)) if np.ptp(differences) > 1e-9 else 0.0
    se = sd / len(differences) ** 0.5
    half_width = se * float(stdtrit(freedom, 0.975))
    t = mean / se if se else np.nan
    return Paired(mean, sd, se, mean - half_width, mean + half_width, t, float(2 * stdtr(freedom, -abs(t))))
