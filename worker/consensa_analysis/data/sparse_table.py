"""The stored form of a `table` that is mostly zeros."""

from dataclasses import dataclass, field

from consensa.schemas.sparse import check_fits_dense
from consensa_analysis.data.table import Table
from consensa_engine.sparse.rows import SparseRows


@dataclass(frozen=True)
class SparseTable:
    """What a dataset holds if `Dataset.is_sparse`. A storage that is asked for its `Table` gives `dense()`."""

    ids: list[str]
    features: list[str]
    rows: SparseRows
    annotations: dict[str, list[str | None]] = field(default_factory=dict)
    gene_names: dict[str, str] = field(default_factory=dict)

    def dense(self, need: str = "This step") -> Table:
        """The same table with every value held. If that is too large, the error says that `need` needs it so."""
        check_fits_dense(*self.rows.shape, need)
        return Table(self.ids, self.features, self.rows.dense(), self.annotations, gene_names=self.gene_names)
