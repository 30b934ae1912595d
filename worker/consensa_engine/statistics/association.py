"""Whether a class or a number differs between clusters. In all labels, -1 is left out."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.ranks import ranks
from consensa_engine.validity.agreement import Contingency

_SHUFFLED_CELLS, _LEAST_SHUFFLES, _MOST_SHUFFLES = 10**7, 999, 99_999
_ENOUGH = 1000
"""Shuffling stops once this many reach the statistic: the p-value is then known to 3% of itself."""


@dataclass(frozen=True)
class Test:
    name: str
    statistic: float
    p_value: float
    effect_size: float = np.nan


def compare_classes(labels: Ints, classes: Ints, rng: np.random.Generator) -> Test | None:
    """Pearson's chi-squared, with Cramér's V less its bias (Bergsma 2013). None without two groups on each side.

    The p-value is Fisher's for 2 × 2. Elsewhere it comes from shuffling, unless Cochran's rule allows the
    chi-squared distribution: no expected count under 1, and at most a fifth under 5.
    """
    table = Contingency.of(labels, classes).dense()
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return None
    rows, columns, n = table.sum(axis=1), table.sum(axis=0), int(table.sum())
    expected, freedom = np.outer(rows, columns) / n, (len(rows) - 1) * (len(columns) - 1)
    statistic = float(((table - expected) ** 2 / expected).sum())
    room = min(size - 1 - (size - 1) ** 2 / (n - 1) for size in table.shape)
    effect = min(1, np.sqrt(max(0, statistic / n - freedom / (n - 1)) / room)) if room > 0 else np.nan
    if freedom > 1 and expected.min() >= 1 and (expected < 5).mean() <= 0.2:
        return Test("chi-squared", statistic, float(special.chdtrc(freedom, statistic)), effect)
    name, p_value = _given_margins(table, expected, statistic, rng)
    return Test(name, statistic, p_value, effect)


def _given_margins(table: Ints, expected: Floats, statistic: float, rng: np.random.Generator) -> tuple[str, float]:
    from scipy import stats

    if table.shape == (2, 2):
        return "Fisher's exact", float(stats.fisher_exact(table).pvalue)
    tables, batch = stats.random_table(table.sum(axis=1), table.sum(axis=0)), min(1 + 10**6 // table.size, _ENOUGH)
    most, shuffles, reached = int(np.clip(_SHUFFLED_CELLS // table.size, _LEAST_SHUFFLES, _MOST_SHUFFLES)), 0, 0
    while shuffles < most and reached < _ENOUGH:
        drawn = tables.rvs(min(batch, most - shuffles), random_state=rng)
        reached += int((((drawn - expected) ** 2 / expected).sum(axis=(1, 2)) >= statistic * (1 - 1e-12)).sum())
        shuffles += len(drawn)
    return f"chi-squared, by {shuffles:,} shuffles", (reached + 1) / (shuffles + 1)


def compare_numbers(labels: Ints, values: Floats) -> Test | None:
    """Kruskal and Wallis's H, corrected for ties, with ε²: the share of the ranks' variance between the clusters.

    NaN is left out. None without two clusters, or if the values are all equal.
    """
    known = (labels >= 0) & ~np.isnan(values)
    groups = np.unique(labels[known], return_inverse=True)[1]
    if not groups.any() or not np.ptp(values[known]):
        return None
    n, sizes = len(groups), np.bincount(groups)
    centred = ranks(values[known][np.newaxis])[0] - (n + 1) / 2
    share = float((np.bincount(groups, centred) ** 2 / sizes).sum() / (centred @ centred))
    return Test("Kruskal-Wallis", share * (n - 1), float(special.chdtrc(len(sizes) - 1, share * (n - 1))), share)
