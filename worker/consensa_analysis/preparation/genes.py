"""Telling from their ids whether a table's items are genes, across which no depth may be corrected."""

import re

from consensa.datasets import Dataset
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table

_GENE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d+|.+_(at|st)$|ILMN_\d+|A_\d+_P\d+|cg\d{8}|Y[A-P][LR]\d{3}[CW]|AT[1-5]G\d{5}|FBgn\d+|WBGene\d+"
    r"|[NX][MR]_\d+|[a-z]{3}-(mir|let)-|(gene|probe|transcript|protein|otu|asv)[ _.-]?\d+",
    re.IGNORECASE,
)


def items_are_genes(dataset: Dataset, table: Table | SparseTable) -> bool | None:
    """None if neither the ids nor the way in which the table was read say."""
    if _name_genes(table.ids):
        return True
    if _name_genes(table.features) or dataset.items == "columns":
        return False
    return None


def _name_genes(names: list[str]) -> bool:
    some = names[:: 1 + len(names) // 50]
    return sum(_GENE_ID.match(name) is not None for name in some) > len(some) / 2
