"""Joining uploaded enrichment scores to the shared genes."""

from collections import Counter

import numpy as np

from consensa.kinds.pleiotropy import EnrichmentColumn, SharedGene
from consensa_analysis.annotations.columns import Numbers, as_numbers
from consensa_analysis.annotations.join import Cells, bare
from consensa_analysis.data.table import Table
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.numeric.ranks import ranks


def join(genes: list[SharedGene], table: Table, loose: bool) -> list[EnrichmentColumn]:
    """Give each gene its row of the table, if it has one, and describe each column."""
    rows = {id: row for row, id in enumerate(table.ids)}
    spellings = Counter(map(bare, table.ids))
    near = {bare(id): row for id, row in rows.items() if loose and spellings[bare(id)] == 1}
    columns = {name: _as_scores(cells) for name, cells in table.annotations.items()}
    columns |= {name: list(numbers(values)) for name, values in zip(table.features, table.values.T, strict=True)}
    for gene in genes:
        row = rows.get(gene.id, near.get(bare(gene.id)))
        if row is not None:
            gene.enrichment = {name: cells[row] for name, cells in columns.items()}
    return [_described(name, genes) for name in columns]


def _as_scores(cells: Cells) -> list[float | str | None]:
    """Numbers if every cell is one, and otherwise the text."""
    column = as_numbers(cells)
    return list(numbers(column.values) if isinstance(column, Numbers) else cells)


def _described(name: str, genes: list[SharedGene]) -> EnrichmentColumn:
    known = [(gene.difference, value) for gene in genes if (value := gene.enrichment.get(name)) is not None]
    numeric = len(known) > 2 and not isinstance(known[0][1], str)
    spearman = number(np.corrcoef(ranks(np.array(known).T)).flat[1]) if numeric else None
    return EnrichmentColumn(name=name, n_genes=len(known), spearman=spearman)
