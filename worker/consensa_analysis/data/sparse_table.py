"""The stored form of a `table` that is mostly zeros."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from consensa.schemas.sparse import SMALL_CELLS, check_fits_dense
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Floats
from consensa_engine.sparse.rows import SparseRows


@dataclass(frozen=True)
class SparseTable:
    """What a dataset holds if `Dataset.is_sparse`. A storage that is asked for its `Table` gives `as_table()`."""

    ids: list[str]
    features: list[str]
    rows: SparseRows
    annotations: dict[str, list[str | None]] = field(default_factory=dict)
    gene_names: dict[str, str] = field(default_factory=dict)

    def as_table(self) -> Table:
        """The same table, which is made dense only if its `values` are read. A large one refuses that."""
        table = _Deferred(self.ids, self.features, np.empty(0), self.annotations, gene_names=self.gene_names)
        del vars(table)["values"]
        vars(table)["sparse"] = self
        return table


class _Deferred(Table):
    sparse: SparseTable

    @cached_property
    def values(self) -> Floats:
        check_fits_dense(*self.sparse.rows.shape, "This step")
        return self.sparse.rows.dense()


def sparse_form(table: Table) -> SparseTable | None:
    """The sparse table behind one that a storage gave, if it is large enough to be worth working on."""
    is_large = len(table.ids) * len(table.features) > SMALL_CELLS
    return vars(table).get("sparse") if is_large else None
