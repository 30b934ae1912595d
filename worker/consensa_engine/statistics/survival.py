"""Kaplan-Meier curves and the log-rank test, as R's `survfit` and `survdiff` compute them.

An item censored at the time of an event was still at risk then.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.statistics.association import Test


@dataclass(frozen=True)
class Curve:
    """At each time at which an item has its event or is censored."""

    times: Floats
    at_risk: Ints
    events: Ints
    censored: Ints
    survival: Floats

    @property
    def median(self) -> float:
        """When survival falls to a half, or NaN. Where it stays at just a half, the middle of that stretch."""
        reached, passed = (self.times[self.survival <= 0.5 + margin] for margin in (1e-9, -1e-9))
        return float(np.mean([*reached[:1], *passed[:1]])) if len(reached) else np.nan


def kaplan_meier(times: Floats, events: Flags) -> Curve:
    """The survival curve of one group.

    Parameters
    ----------
    times
        When each item had its event, or was censored.
    events
        True for an event.

    Returns
    -------
    Curve

    Examples
    --------
    >>> kaplan_meier(np.array([1.0, 2.0, 3.0, 4.0]), np.array([True, False, True, False])).survival.tolist()
    [0.75, 0.75, 0.375, 0.375]
    """
    distinct_times, positions, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    n_events = np.bincount(positions[events], minlength=len(distinct_times))
    return Curve(distinct_times, at_risk, n_events, leaving - n_events, np.cumprod(1 - n_events / at_risk, dtype=float))


def log_rank(groups: Ints, times: Floats, events: Flags) -> tuple[Test | None, Floats]:
    """Test whether survival differs between groups.

    Parameters
    ----------
    groups
        Each item's group, from 0.
    times, events
        As for `kaplan_meier`.

    Returns
    -------
    test : Test or None
        None if no event has two groups at risk.
    expected : Floats
        Each group's expected events.
    """
    k = int(groups.max()) + 1
    distinct_times, n_events = np.unique(times[events], return_counts=True)
    by_group = [np.sort(times[groups == group]) for group in range(k)]
    at_risk = np.array([len(group_times) - np.searchsorted(group_times, distinct_times) for group_times in by_group])
    all_at_risk = at_risk.sum(axis=0)
    shares = at_risk / all_at_risk
    weights = n_events * (all_at_risk - n_events) / np.maximum(all_at_risk - 1, 1)
    expected = shares @ n_events
    covariance = np.diag(shares @ weights) - (shares * weights) @ shares.T
    compared = np.flatnonzero(covariance.diagonal() > 1e-12)[1:]
    if not len(compared):
        return None, expected
    excess = (np.bincount(groups[events], minlength=k) - expected)[compared]
    statistic = float(excess @ np.linalg.solve(covariance[np.ix_(compared, compared)], excess))
    return Test("log-rank", statistic, float(special.chdtrc(len(compared), statistic))), expected
