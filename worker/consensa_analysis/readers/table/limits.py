"""Keeping a table's units and detection limits with it, so that a model can check and lend them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from consensa_analysis.data.table import Limit
from consensa_analysis.readers.cells import MISSING
from consensa_analysis.readers.table.replicates import combine
from consensa_engine.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class AnalyteLimit:
    """The limit that stands in for one analyte's censored results, on one side. The rest is as in `Limit`."""

    analyte: int
    above: bool
    value: float
    share: float
    unstated: Ints
    """The positions, among the censored cells, of those that state no limit."""

    def of_items(self, feature: str, items: Ints, results: Floats, is_unstated: Flags, policy: str | None) -> Limit:
        """The arrays have an entry for each result of the analyte. `policy` combines an item's several."""
        counted = is_unstated | ~np.isnan(results)
        if policy and is_unstated.any():
            shares = combine(items[counted], is_unstated[counted].astype(np.float64), policy, int(items.max()) + 1)
            rows = np.flatnonzero(shares > 0)
            return Limit(feature, self.above, self.value, self.share, rows, shares[rows])
        rows = np.unique(items[is_unstated]).astype(np.int64)
        return Limit(feature, self.above, self.value, self.share, rows, np.ones(len(rows)))


def stated_units(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """From features and their cells of units: those that hold one, without any brackets around it."""
    bare = ((feature, cell.strip().strip("()[]").strip()) for feature, cell in pairs)
    return {feature: unit for feature, unit in bare if unit not in MISSING}
