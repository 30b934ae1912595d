"""Cox's proportional hazards model, with Efron's handling of tied times, as R's `coxph` fits it by default."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from consensa_engine.arrays import Flags, Floats, Ints

_MOST_STEPS, _MOST_HALVINGS = 50, 30
_SETTLED = 1e-11
"""The gain in log likelihood, relative to it, at which the fit stops."""
_STILL_MOVING = 1e-3
"""A coefficient whose next step, in deviations of its term, is larger than this has no finite best value."""
_REDUNDANT = 1e-9
"""A term is redundant if those before it leave less than this share of its information."""


@dataclass(frozen=True)
class CoxFit:
    """Each array has an entry for each term. A term that is `redundant` or `unbounded` has NaN."""

    coefficients: Floats
    """The logarithms of the hazard ratios."""
    standard_errors: Floats
    log_likelihood: float
    redundant: Flags
    """Among the items at risk it is constant, or follows from the terms before it."""
    unbounded: Flags
    """The likelihood rises without end, as for a group that has no event."""

    @property
    def p_values(self) -> Floats:
        """Of Wald's test."""
        return np.asarray(2 * special.ndtr(-np.abs(self.coefficients / self.standard_errors)))

    def interval(self) -> tuple[Floats, Floats]:
        """Wald's 95% interval of each hazard ratio."""
        reach = special.ndtri(0.975) * self.standard_errors
        return np.exp(self.coefficients - reach), np.exp(self.coefficients + reach)


def fit_cox(terms: Floats, times: Floats, events: Flags) -> CoxFit:
    """Fit the model by Newton's method.

    Parameters
    ----------
    terms
        (items, terms), with no missing value. There may be no term at all.
    times
        When each item had its event, or was censored.
    events
        True for an event. There is at least one.

    Returns
    -------
    CoxFit

    Examples
    --------
    >>> treated = np.array([[0.0], [1.0], [0.0], [1.0], [0.0], [1.0]])
    >>> fit = fit_cox(treated, np.arange(1.0, 7.0), np.ones(6, bool))
    >>> bool(np.exp(fit.coefficients[0]) < 1)
    True
    """
    order = np.argsort(-times, kind="stable")
    risk_sets = _RiskSets.of(times[order], events[order])
    spreads = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), np.inf)
    scaled = (terms[order] - terms.mean(axis=0)) / spreads
    redundant = _redundant(risk_sets.likelihood(scaled, np.zeros(len(spreads))).information)
    estimate, state = _maximise(risk_sets, scaled[:, ~redundant])
    covariance = np.linalg.pinv(state.information, 1e-15, hermitian=True)
    coefficients, errors = np.full((2, len(spreads)), np.nan)
    coefficients[~redundant], errors[~redundant] = estimate, np.sqrt(np.abs(covariance.diagonal()))
    unbounded = np.zeros(len(spreads), np.bool_)
    unbounded[~redundant] = np.abs(covariance @ state.score) > _STILL_MOVING
    coefficients[unbounded] = errors[unbounded] = np.nan
    return CoxFit(coefficients / spreads, errors / spreads, state.value, redundant, unbounded)


def likelihood_ratio_p(full: CoxFit, reduced: CoxFit) -> float:
    """The p-value of the terms that `full` has beyond those of `reduced`; NaN if they are all redundant."""
    freedom = int((~full.redundant).sum() - (~reduced.redundant).sum())
    statistic = max(2 * (full.log_likelihood - reduced.log_likelihood), 0)
    return float(special.chdtrc(freedom, statistic)) if freedom > 0 else np.nan


@dataclass(frozen=True)
class _Likelihood:
    """The partial log likelihood, with its gradient and the negative of its Hessian."""

    value: float
    score: Floats
    information: Floats


@dataclass(frozen=True)
class _RiskSets:
    """Items by falling time, so that those at risk at any time are the first so many."""

    events: Ints
    """The positions of the items that have an event."""
    last_at_risk: Ints
    """For each event."""
    ties: Ints
    """For each event, the number of its time among the distinct times of events."""
    tie_starts: Ints
    fractions: Floats
    """Efron's: the share of its tied events that each event takes to have left already."""

    @classmethod
    def of(cls, falling_times: Floats, has_event: Flags) -> "_RiskSets":
        events = np.flatnonzero(has_event)
        last_at_risk = np.searchsorted(-falling_times, -falling_times[events], side="right") - 1
        _, starts, ties, counts = np.unique(last_at_risk, return_index=True, return_inverse=True, return_counts=True)
        return cls(events, last_at_risk, ties, starts, (np.arange(len(events)) - starts[ties]) / counts[ties])

    def likelihood(self, terms: Floats, coefficients: Floats) -> _Likelihood:
        log_risks = terms @ coefficients
        log_risks -= log_risks.max()
        risks = np.exp(log_risks)
        weighted = np.column_stack([risks, risks[:, np.newaxis] * terms])
        tied = np.add.reduceat(weighted[self.events], self.tie_starts)[self.ties]
        sums = np.cumsum(weighted, axis=0)[self.last_at_risk] - self.fractions[:, np.newaxis] * tied
        totals = sums[:, 0]
        means = sums[:, 1:] / totals[:, np.newaxis]
        # Each item's share of the risk, summed over the events at which it was at risk.
        exposure = np.cumsum(np.bincount(self.last_at_risk, 1 / totals, len(terms))[::-1])[::-1]
        exposure[self.events] -= np.bincount(self.ties, self.fractions / totals)[self.ties]
        return _Likelihood(
            float(log_risks[self.events].sum() - np.log(totals).sum()),
            (terms[self.events] - means).sum(axis=0),
            (terms.T * (risks * exposure)) @ terms - means.T @ means,
        )


def _redundant(information: Floats) -> Flags:
    """By eliminating the terms in order, as Cholesky's method does."""
    left, redundant = information.copy(), np.zeros(len(information), np.bool_)
    for term in range(len(left)):
        redundant[term] = left[term, term] <= _REDUNDANT * max(information[term, term], 1)
        if not redundant[term]:
            left -= np.outer(left[term], left[term]) / left[term, term]
    return redundant


def _maximise(risk_sets: _RiskSets, terms: Floats) -> tuple[Floats, _Likelihood]:
    """A step that lowers the likelihood is halved."""
    estimate = np.zeros(terms.shape[1])
    state = risk_sets.likelihood(terms, estimate)
    for _ in range(_MOST_STEPS):
        step = np.linalg.pinv(state.information, 1e-15, hermitian=True) @ state.score
        for _ in range(_MOST_HALVINGS):
            trial = risk_sets.likelihood(terms, estimate + step)
            if trial.value >= state.value and np.isfinite(trial.information).all():
                break
            step /= 2
        else:
            break
        gain, estimate, state = trial.value - state.value, estimate + step, trial
        if gain <= _SETTLED * max(abs(state.value), 1):
            break
    return estimate, state
