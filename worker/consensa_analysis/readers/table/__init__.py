"""Reading a table of items and features, whether wide or long.

A wide one goes through `scan`, which sorts the cells, then `roles` for the columns and `text_rows` for the rows.
"""

from consensa.datasets import Contents
from consensa_analysis.data.table import Table
from consensa_analysis.readers.cells import read_cells
from consensa_analysis.readers.source import Source, ambiguous
from consensa_analysis.readers.table.long import mapping_of, read_long
from consensa_analysis.readers.table.square import as_distances, symmetric
from consensa_analysis.readers.table.wide import read_wide


def read(source: Source) -> tuple[Contents, Table]:
    """Without a `type`, a matrix that can only be distances is read as such, and any other symmetric one is refused."""
    cells, options = read_cells(source), source.options
    items = options.items or cells.items
    if mapping := mapping_of(cells, options):
        reading, items = read_long(source, cells, mapping), items or "rows"
    else:
        reading = read_wide(cells, options)
        if items == "columns" and not options.items:
            reading.counts["turned_by_format"] = 1
    if options.type is None and (values := symmetric(reading.table)) is not None:
        if values.diagonal().any() or values.min() < 0:
            raise ambiguous(
                "The table is square and symmetric, so it seems to hold similarities or distances, not features. Give "
                "`matrix=similarities` or `matrix=distances`; to cluster its rows as features, give `type=table`."
            )
        reading.notes.append(
            "The table is square and symmetric with a zero diagonal, so it was read as distances. To cluster its rows "
            "as features, give `type=table`."
        )
        return as_distances(reading, "distances")
    return reading.dataset("table", items)
