"""Reading a table of items and features, whether wide or long.

A wide one goes through `scan`, which sorts the cells, then `roles` for the columns and `rows` for the rows.
"""

from consensa.datasets import Contents
from consensa_analysis.data.table import Table
from consensa_analysis.readers.facts import FEWEST_GENES, describe
from consensa_analysis.readers.formats import read_cells
from consensa_analysis.readers.ids import NUMBERED
from consensa_analysis.readers.source import Source, ambiguous
from consensa_analysis.readers.table.long import is_long, read_long
from consensa_analysis.readers.table.questions import rows_seem_genes
from consensa_analysis.readers.table.square import as_distances, symmetric
from consensa_analysis.readers.table.wide import read_wide


def read(source: Source) -> tuple[Contents, Table]:
    """Without a `type`, a matrix that can only be distances is read as such, and any other symmetric one is refused."""
    cells, options, record = read_cells(source), source.options, source.record
    if options.type == "distances" or (not options.type and (options.matrix or record.format == "phylip")):
        table = read_wide(cells, options.model_copy(update={"items": "rows"}))
        return as_distances(table, cells, options.matrix or "distances")
    items = options.items or cells.items
    if is_long(cells, options):
        table, items = read_long(source, cells), items or "rows"
        naming = record.having("analyte" if items == "columns" else "sample")
    else:
        table = read_wide(cells, options)
        naming = [] if items == "columns" else record.having("id")
    id_column = cells.header[naming[0]] if naming else None
    if options.type is None and (values := symmetric(table)) is not None:
        if values.diagonal().any() or values.min() < 0:
            raise ambiguous(
                "The table is square and symmetric, so it seems to hold similarities or distances, not features. Give "
                "`matrix=similarities` or `matrix=distances`; to cluster its rows as features, give `type=table`."
            )
        record.notes.append(
            "The table is square and symmetric with a zero diagonal, so it was read as distances. To cluster its rows "
            "as features, give `type=table`."
        )
        return as_distances(table, cells, "distances")
    if items == "columns" and not options.items:
        record.counts["turned_by_format"] = 1
    if items != "columns" and not naming:
        record.notes.append(NUMBERED)
    if items is None and len(table.ids) >= FEWEST_GENES and rows_seem_genes(id_column or "", table.ids, table.features):
        record.counts["rows_seem_genes"] = 1
    source.kept.clear()
    del cells  # Its text is no longer needed, and the facts of a tall table need the room.
    return describe(table, "table", items, record.counts, id_column), table
