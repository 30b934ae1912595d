"""Warnings for clusters that follow how the items were measured, and not what they are."""

import numpy as np

from consensa_analysis.preparation.items import Items
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.grouping import members_of
from consensa_engine.preprocess.recognise import AMOUNTS
from consensa_engine.sparse.survey import survey
from consensa_engine.statistics.association import compare_numbers

_LEAST_SHARE, _LEVEL = 0.5, 0.01
"""The share of the variance in ranks that the clusters must explain, and the level of Kruskal and Wallis's test."""
_LEAST_DEPTH_RATIO, _LEAST_MISSING_DIFFERENCE = 1.25, 0.01
DOUBT = "They may show how the items were measured, and not their biology."
"""Ends each such warning."""


def artefact_warnings(items: Items, labels: Ints) -> list[str]:
    """For labels from 0 or 1, with -1 for noise."""
    if not (items.table or items.sparse) or len(np.unique(labels[labels >= 0])) < 2:
        return []
    warnings = []
    if items.measurement in AMOUNTS:
        low, high = _followed(_totals_and_means(items)[0], labels)
        if high > _LEAST_DEPTH_RATIO * low:
            what = "loading" if items.measurement == "intensities" else "depth"
            totals = f"their items' median total runs from {low:,.0f} to {high:,.0f}"
            warnings.append(f"The clusters follow {what}: {totals}. {DOUBT}")
    elif items.measurement == "logarithms" and items.transform.offset is not None:
        low, high = _followed(_totals_and_means(items)[1], labels)
        if high - low > np.log2(_LEAST_DEPTH_RATIO):
            means = f"their items' median mean runs from {low:.3g} to {high:.3g}"
            warnings.append(f"The clusters follow depth or loading: {means}. {DOUBT}")
    if items.table and items.transform.fill is not None:
        low, high = _followed(np.isnan(items.table.values).mean(axis=1), labels)
        if high - low > _LEAST_MISSING_DIFFERENCE:
            shares = f"their items' median runs from {low:.0%} to {high:.0%}"
            warnings.append(f"The clusters follow the share of missing values: {shares}. {DOUBT}")
    return warnings


def _totals_and_means(items: Items) -> tuple[Floats, Floats]:
    """Of each item's known values."""
    if items.sparse:
        totals = survey(items.sparse.rows).items.total
        return totals, totals / items.sparse.rows.width
    assert items.table
    totals = np.nansum(items.table.values, axis=1)
    return totals, totals / (~np.isnan(items.table.values)).sum(axis=1)


def _followed(measure: Floats, labels: Ints) -> tuple[float, float]:
    """The least and the largest of the clusters' medians, or two zeros if the clusters do not follow the measure."""
    test = compare_numbers(labels, measure)
    if test is None or test.effect_size < _LEAST_SHARE or test.p_value > _LEVEL:
        return 0, 0
    medians = [float(np.median(measure[members])) for members in members_of(labels) if len(members)]
    return min(medians), max(medians)
