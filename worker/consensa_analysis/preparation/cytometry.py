"""The steps for cytometry's channels, which their reader has already brought to one even scale."""

from dataclasses import replace

import numpy as np

from consensa_analysis.data.table import Table
from consensa_engine.preprocess.automatic import Named, Plan, complete


def cytometry_plan(table: Table, named: Named, reduce: bool) -> Plan:
    """A bright cell was not loaded more, and z-scores would make an unstained channel's noise count as a marker does.

    So only the steps that are named change the values. A wide spectrum is still reduced.
    """
    named = replace(named, normalize=named.normalize or "none", log2=bool(named.log2), scale=named.scale or "none")
    with np.errstate(all="ignore"):
        return replace(complete(table.values, named, reduce, items_are_genes=False), measurement="one_unit")
