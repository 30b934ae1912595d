import numpy as np
import pytest
from scipy.optimize import minimize

from consensa_engine.statistics.cox import fit_cox, likelihood_ratio_p


def efron(coefficients, terms, times, events):
    """The partial log likelihood, as it is defined."""
    risks, total = np.exp(terms @ coefficients), 0
    for time in np.unique(times[events]):
        tied = events & (times == time)
        left = np.arange(tied.sum()) / tied.sum()
        total += np.log(risks[tied]).sum() - np.log(risks[times >= time].sum() - left * risks[tied].sum()).sum()
    return total


def cohort(seed, n=60):
    rng = np.random.default_rng(seed)
    terms = np.column_stack([rng.normal(size=n), rng.integers(2, size=n)])
    return terms, np.ceil(rng.exponential(5 * np.exp(-terms @ [0.5, 1]))), rng.random(n) < 0.7


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_maximises_efrons_likelihood_in_any_unit(seed):
    terms, times, events = cohort(seed)
    best = minimize(lambda coefficients: -efron(coefficients, terms, times, events), np.zeros(2), tol=1e-10)
    fit = fit_cox(terms, times, events)
    assert fit.coefficients == pytest.approx(best.x, abs=1e-5)
    assert fit.log_likelihood == pytest.approx(-best.fun)
    rescaled = fit_cox(terms * [1e-6, 1e6] + [0, 1e9], times, events)
    assert rescaled.p_values == pytest.approx(fit.p_values)


def test_a_group_without_events_has_no_estimate_and_spoils_no_other():
    terms, times, events = cohort(0)
    spared = np.arange(60) < 10
    fit = fit_cox(np.column_stack([terms, spared]), times, events & ~spared)
    assert fit.unbounded.tolist() == [False, False, True]
    assert np.isnan(fit.coefficients[2])
    assert fit.coefficients[:2] == pytest.approx(fit_cox(terms[10:], times[10:], events[10:]).coefficients, abs=1e-6)


def test_a_constant_or_repeated_term_is_redundant():
    terms, times, events = cohort(1)
    plain = fit_cox(terms, times, events)
    fit = fit_cox(np.column_stack([terms, np.full(60, 0.1), terms @ [2, -1]]), times, events)
    assert fit.redundant.tolist() == [False, False, True, True]
    assert fit.coefficients[:2] == pytest.approx(plain.coefficients)
    assert np.isnan(likelihood_ratio_p(fit, plain))
