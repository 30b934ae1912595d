"""What is worth knowing of a sparse table before any job runs on it."""

import numpy as np

from consensa.datasets import Contents, Facts, Orientation
from consensa.schemas.sparse import SMALL_CELLS
from consensa.value_warnings import CONSTANT_FEATURES, OUTLYING_ITEMS
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.readers.facts import FEWEST_GENES, common_facts, contents_of_table, describe
from consensa_engine.arrays import Floats
from consensa_engine.numeric.oddities import TELLING_FEATURES, first_alike, looks_like_counts
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.sparse.parts import dense_part
from consensa_engine.sparse.survey import Survey, survey


def describe_sparse(table: SparseTable, items: Orientation | None, id_column: str | None = None) -> Contents:
    """As `describe` does. Where nothing says which way the items lie, they are the rows unless those seem genes."""
    rows, seen = table.rows, survey(table.rows)
    counts = {"nonzero": len(rows.values), "sparse_bytes": rows.values.nbytes + rows.columns.nbytes}
    if items is None and len(rows) >= FEWEST_GENES and _rows_seem_genes(seen):
        counts["rows_seem_genes"] = 1
    else:
        items = items or "rows"
    if len(rows) * rows.width <= SMALL_CELLS:
        contents = describe(table.as_table(), "table", items, counts, id_column)
    else:
        contents = contents_of_table(table, "table", items, _facts(table, seen, counts), id_column)
    # Nearly every such table has genes that no cell shows, and cells that differ in the few genes that are looked at.
    contents.warnings = [text for text in contents.warnings if not text.startswith((CONSTANT_FEATURES, OUTLYING_ITEMS))]
    if empty := int((seen.items.n_nonzero == 0).sum()):
        contents.warnings.append(f"{empty:,} of the items are 0 throughout, and may take a cluster of their own.")
    return contents


def _rows_seem_genes(seen: Survey) -> bool:
    """Genes differ far more than cells in how many values they have."""

    def spread(counts: Floats) -> float:
        return float(np.log(counts[counts > 0]).std())

    among_rows, among_columns = (spread(margin.n_nonzero.astype(float)) for margin in (seen.items, seen.features))
    return among_rows > max(1, 1.5 * among_columns)


def _facts(table: SparseTable, seen: Survey, counts: dict[str, int]) -> Facts:
    items, twin = seen.items, first_alike(seen.hashes)
    copies = np.flatnonzero((twin != np.arange(len(twin))) & (items.n_nonzero >= TELLING_FEATURES))
    constant = seen.features.least == seen.features.most
    facts = common_facts(table, items.least, items.most, constant, twin, copies, counts)
    some = dense_part(table.rows, spread_over(len(twin), 500), spread_over(table.rows.width, 128))
    facts.raw_counts = looks_like_counts(some, items.least.min(), items.most.max())
    return facts
