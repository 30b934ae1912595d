"""Combining repeated measurements."""

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_analysis.data.table import Table
from consensa_analysis.readers.cells import Annotations
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.repeats import factorised
from consensa_engine.arrays import Floats, Ints


def combine(positions: Ints, values: Floats, policy: str | None, size: int) -> Floats:
    """`size` cells, each from the known values at its position by `policy`. Without one, no cell may have two."""
    known = pl.DataFrame({"position": positions, "value": values}).filter(pl.col("value").is_not_nan())
    if policy:
        known = known.group_by("position").agg(getattr(pl.col("value"), policy)())
    cells = np.full(size, np.nan)
    cells[known["position"].to_numpy()] = known["value"].to_numpy()
    return cells


def shared(annotations: Annotations, groups: Ints) -> Annotations:
    """The annotations on which each group agrees, with one value for each group."""
    kept: Annotations = {}
    for name, labels in annotations.items():
        frame = pl.DataFrame({"group": groups, "text": pl.Series(labels, dtype=pl.String)})
        text = pl.col("text").drop_nulls()
        by_group = frame.group_by("group").agg(text.first(), kinds=text.n_unique()).sort("group")
        if (by_group["kinds"] <= 1).all():
            kept[name] = by_group["text"].to_list()
    return kept


def combine_items(table: Table, policy: str, record: Record) -> Table:
    """One item for each id."""
    ids, groups = factorised(pl.Series(table.ids))
    if len(ids) == len(table.ids):
        return table
    width = len(table.features)
    positions = np.add.outer(groups * width, np.arange(width)).ravel()
    values = combine(positions, table.values.ravel(), policy, len(ids) * width).reshape(-1, width)
    annotations = shared(table.annotations, groups)
    record.counts["replicates"] = len(table.ids) - len(ids)
    record.notes.append(f"Combined {len(table.ids):,} replicates into {len(ids):,} items by their {policy} value.")
    if differing := [name for name in table.annotations if name not in annotations]:
        columns = [column for column in record.having("annotation") if record.titles[column] in differing]
        record.assign(columns, "unused", "differs between replicates")
        record.notes.append(f"Left out the annotations {listing(differing)}, which differ between replicates.")
    return Table(ids, table.features, values, annotations)
