"""Reading a square matrix of distances or similarities."""

from consensa.datasets import Contents
from consensa_analysis.data.table import Table
from consensa_analysis.readers.cells import read_cells
from consensa_analysis.readers.source import Source
from consensa_analysis.readers.table.square import as_distances
from consensa_analysis.readers.table.wide import read_wide


def read(source: Source) -> tuple[Contents, Table]:
    options = source.options.model_copy(update={"items": "rows"})
    return as_distances(read_wide(read_cells(source), options), options.matrix or "distances")
