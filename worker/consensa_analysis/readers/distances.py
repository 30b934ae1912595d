"""Reading a square matrix of distances or similarities."""

from consensa.datasets import Contents
from consensa_analysis.data.table import Table
from consensa_analysis.readers.source import Source
from consensa_analysis.readers.table.square import as_distances
from consensa_analysis.readers.table.wide import read_wide
from consensa_analysis.readers.tabular import read_cells


def read(source: Source) -> tuple[Contents, Table]:
    cells = read_cells(source)
    table = read_wide(cells, source.options.model_copy(update={"items": "rows"}))
    return as_distances(table, cells, source.options.matrix or "distances")
