"""Reading a square matrix of distances or similarities."""

from consensa.datasets import Contents
from consensa_worker.readers.cells import read_cells
from consensa_worker.readers.source import Source
from consensa_worker.readers.table.square import as_distances
from consensa_worker.readers.table.wide import read_wide
from consensa_worker.table import Table


def read(source: Source) -> tuple[Contents, Table]:
    options = source.options.model_copy(update={"items": "rows"})
    return as_distances(read_wide(read_cells(source), options), options.matrix or "distances")
