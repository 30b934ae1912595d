"""The totals, means and other statistics that a sheet keeps below its items."""

import numpy as np

from consensa.wording import listing
from consensa_analysis.data.table import Table
from consensa_analysis.readers import names
from consensa_engine.arrays import Floats

_MOST = 8


def without_summary(table: Table, notes: list[str]) -> Table:
    """Without the last items, if they are a true total or mean and then others named like statistics."""
    for count in range(min(_MOST, len(table.ids) - 2), 0, -1):
        ids, body, last = table.ids[-count:], table.values[:-count], table.values[-count:]
        if count > 1 and np.isnan(last[0]).all():  # An empty total is no proof that a summary follows.
            continue
        totals = [row for row, id in enumerate(ids) if names.TOTAL.fullmatch(id)]
        if 0 in totals and all(map(names.STATISTIC.fullmatch, ids)) and _are_totals(last[totals], body):
            notes.append(f"Left out {listing(ids)} at the end of the table, as a summary of the other items.")
            annotations = {name: own[:-count] for name, own in table.annotations.items()}
            return Table(table.ids[:-count], table.features, body, annotations)
    if named := [id for id in table.ids[-_MOST:] if id and names.TOTAL.fullmatch(id)]:
        notes.append(f"The item {named[-1]!r} was kept, as it is not the others' sum or mean, or items follow it.")
    return table


def _are_totals(rows: Floats, body: Floats) -> bool:
    """Whether at least half of each row's values are the body's sums or means, give or take rounding."""
    sums = np.nansum(body, axis=0)
    means = sums / np.maximum((~np.isnan(body)).sum(axis=0), 1)
    fits = np.isclose(rows, sums, rtol=0.02) | np.isclose(rows, means, rtol=0.02, atol=0.005)
    return bool((2 * fits.sum(axis=1) >= (~np.isnan(rows)).sum(axis=1)).all())
