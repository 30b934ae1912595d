"""Whether a class or a number differs between clusters. In all labels, -1 is left out."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.ranks import ranks
from consensa_engine.validity.agreement import Contingency

_SHUFFLED_CELLS = 10**7
_LEAST_SHUFFLES = 999
_MOST_SHUFFLES = 99_999
_ENOUGH = 1000
"""Shuffling stops once this many reach the statistic: the p-value is then known to 3% of itself."""


@dataclass(frozen=True)
class Test:
    """The outcome of a statistical test, with the name that a report gives it."""

    name: str
    statistic: float
    p_value: float
    effect_size: float = np.nan


def compare_classes(labels: Ints, classes: Ints, rng: np.random.Generator) -> Test | None:
    """Pearson's chi-squared, with Cramér's V less its bias (Bergsma 2013).

    The p-value is Fisher's for 2 × 2. Elsewhere it comes from shuffling, unless Cochran's rule allows the
    chi-squared distribution: no expected count under 1, and at most a fifth under 5.

    Parameters
    ----------
    labels, classes
        Each item's cluster and class, from 0.
    rng
        For the shuffles.

    Returns
    -------
    Test or None
        None without two groups on each side.
    """
    table = Contingency.of(labels, classes).dense()
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return None
    rows = table.sum(axis=1)
    columns = table.sum(axis=0)
    n = int(table.sum())
    expected = np.outer(rows, columns) / n
    freedom = (len(rows) - 1) * (len(columns) - 1)
    statistic = float(((table - expected) ** 2 / expected).sum())
    corrected_freedom = min(size - 1 - (size - 1) ** 2 / (n - 1) for size in table.shape)
    effect = (
        min(1, np.sqrt(max(0, statistic / n - freedom / (n - 1)) / corrected_freedom))
        if corrected_freedom > 0
        else np.nan
    )
    if freedom > 1 and expected.min() >= 1 and (expected < 5).mean() <= 0.2:
        return Test("chi-squared", statistic, float(special.chdtrc(freedom, statistic)), effect)
    name, p_value = _given_margins(table, expected, statistic, rng)
    return Test(name, statistic, p_value, effect)


def _given_margins(table: Ints, expected: Floats, statistic: float, rng: np.random.Generator) -> tuple[str, float]:
    """The test's name and p-value, among the tables that have the same sums of rows and of columns."""
    from scipy import stats

    if table.shape == (2, 2):
        return "Fisher's exact", float(stats.fisher_exact(table).pvalue)
    tables = stats.random_table(table.sum(axis=1), table.sum(axis=0))
    batch = min(1 + 10**6 // table.size, _ENOUGH)
    most = int(np.clip(_SHUFFLED_CELLS // table.size, _LEAST_SHUFFLES, _MOST_SHUFFLES))
    shuffles = 0
    reached = 0
    while shuffles < most and reached < _ENOUGH:
        drawn = tables.rvs(min(batch, most - shuffles), random_state=rng)
        statistics = ((drawn - expected) ** 2 / expected).sum(axis=(1, 2))
        reached += int((statistics >= statistic * (1 - 1e-12)).sum())
        shuffles += len(drawn)
    return f"chi-squared, by {shuffles:,} shuffles", (reached + 1) / (shuffles + 1)


def compare_numbers(labels: Ints, values: Floats) -> Test | None:
    """Kruskal and Wallis's H, corrected for ties, with ε²: the share of the ranks' variance between the clusters.

    Parameters
    ----------
    labels
        Each item's cluster, from 0.
    values
        Each item's number. NaN is left out.

    Returns
    -------
    Test or None
        None without two clusters, or if the values are all equal.
    """
    known = (labels >= 0) & ~np.isnan(values)
    groups = np.unique(labels[known], return_inverse=True)[1]
    if not groups.any() or not np.ptp(values[known]):
        return None
    n = len(groups)
    sizes = np.bincount(groups)
    centred = ranks(values[known]) - (n + 1) / 2
    epsilon_squared = float((np.bincount(groups, centred) ** 2 / sizes).sum() / (centred @ centred))
    statistic = epsilon_squared * (n - 1)
    return Test("Kruskal-Wallis", statistic, float(special.chdtrc(len(sizes) - 1, statistic)), epsilon_squared)
