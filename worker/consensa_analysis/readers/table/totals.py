"""The totals, means and other statistics that a sheet keeps below its rows or beside its columns."""

from collections.abc import Callable

import numpy as np

from consensa_analysis.readers import names
from consensa_engine.arrays import Floats

MOST = 8


def summaries(first: str, last: list[str], count: int, values_of: Callable[[], Floats], notes: list[str]) -> list[int]:
    """Which of `count` rows summarise the others: a true total or mean on top, or at the end with statistics below it.

    `first` and `last` are the names at the two ends. The values are asked for only if a name suggests a total.
    """
    if first and count > 2 and names.TOTAL.fullmatch(first) and _are_totals((values := values_of())[:1], values[1:]):
        return [0]
    for size in range(min(len(last), count - 2), 0, -1):
        totals = [row for row, name in enumerate(last[-size:]) if names.TOTAL.fullmatch(name)]
        if 0 in totals and all(map(names.STATISTIC.fullmatch, last[-size:])):
            body, end = np.split(values_of(), [count - size])
            # An empty total is no proof that a summary follows.
            if (size == 1 or not np.isnan(end[0]).all()) and _are_totals(end[totals], body):
                return list(range(count - size, count))
    if named := [name for name in last if name and names.TOTAL.fullmatch(name)]:
        notes.append(f"{named[-1]!r} was kept, as it is not the others' sum or mean, or more data follow it.")
    return []


def _are_totals(rows: Floats, body: Floats) -> bool:
    """Whether at least half of each row's values are the body's sums or means, give or take rounding."""
    sums = np.nansum(body, axis=0)
    means = sums / np.maximum((~np.isnan(body)).sum(axis=0), 1)
    fits = np.isclose(rows, sums, rtol=0.02) | np.isclose(rows, means, rtol=0.02, atol=0.005)
    return bool((2 * fits.sum(axis=1) >= (~np.isnan(rows)).sum(axis=1)).all())
