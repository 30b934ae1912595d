"""A large sparse table of new items, brought into the model's features without being made dense."""

from dataclasses import dataclass, replace

import numpy as np

from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.features import Aligned, align
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.sparse.parts import dense_part, sparse_part
from consensa_engine.sparse.rows import SparseRows


@dataclass(frozen=True)
class AlignedRows:
    rows: SparseRows
    """(new items, the training table's features). A feature that is not `known` is empty."""
    known: Flags
    features: Aligned
    """How they were matched. It holds no item's values."""

    def values_of(self, items: Ints) -> Floats:
        """Dense, with NaN for the features that are not known."""
        return np.where(self.known, dense_part(self.rows, items), np.nan)


def align_sparse(context: Context, old: Table, new: Table, rows: SparseRows, used: list[str]) -> AlignedRows | None:
    """`align` for `new`, whose values are `rows`. None if units must be converted, which takes the dense table."""
    positions = Table(new.ids, new.features, np.arange(rows.width, dtype=np.float64)[np.newaxis])
    trial = replace(context, warnings=[])
    aligned = align(trial, old, positions, used)  # Its one row then says where each of the old features came from.
    if aligned.conversions:
        return None
    context.warnings += trial.warnings
    sources = aligned.values[0]
    known, places = ~np.isnan(sources), np.full(rows.width, -1)
    places[sources[known].astype(np.int64)] = np.flatnonzero(known)
    if not np.array_equal(places, np.arange(len(known))):
        rows = sparse_part(rows, np.arange(len(rows)), places, len(known))
    return AlignedRows(rows, known, replace(aligned, values=aligned.values[:0]))
