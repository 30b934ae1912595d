"""Matrix Market files, which name neither their rows nor their columns."""

import io
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from consensa_analysis.readers.single_cell.matrix import Matrix, check_shape, from_scipy
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.sparse.rows import SparseRows, narrowed

_BOM = b"\xef\xbb\xbf"


def read(source: Source) -> Matrix:
    """Cell Ranger signs its files, and has the cells in columns."""
    matrix = entries(source)
    note = "A Matrix Market file has no names. To keep 10x's barcodes and genes, upload the whole folder."
    if b"%metadata_json" in source.start:
        return Matrix("matrix_market", rows_of(source, matrix.T), items="columns", notes=[note])
    return Matrix("matrix_market", rows_of(source, matrix), items=None, notes=[note])


def entries(source: Source) -> Any:
    """As SciPy's COO. The header's sizes are checked before memory is set aside for them."""
    try:
        height, width, count, form, field, _ = scipy.io.mminfo(_plain(source))
        check_shape(source, (height, width))
        if field == "complex":
            raise unreadable("The Matrix Market file holds complex numbers.")
        shortest_entry = 4 if form == "coordinate" else 1
        if shortest_entry * count > source.file.stat().st_size + 1:
            raise unreadable(f"The Matrix Market file is cut short: its header promises {count:,} values.")
        source.check_size(8 * count)
        matrix = sparse.coo_array(scipy.io.mmread(_plain(source)))
    except (ValueError, OverflowError, IndexError, RuntimeError) as error:
        raise unreadable(f"The Matrix Market file is damaged or cut short: {str(error).rstrip('.')}.") from error
    return matrix


def rows_of(source: Source, matrix: Any) -> SparseRows:
    """Counts are narrowed first, since SciPy's conversion copies them; to 32 bits, since it may add some up."""
    if narrowed(matrix.data).dtype == np.uint16:
        matrix.data = matrix.data.astype(np.float32)
    return from_scipy(source, matrix)


def _plain(source: Source) -> Any:
    """The file, as SciPy's parser needs it: without a byte-order mark, and with an end to its last line."""
    with source.file.open("rb") as file:
        file.seek(-1, io.SEEK_END)
        is_ended = file.read() == b"\n"
    if is_ended and source.start.startswith(b"%%") and source.file.suffix not in (".gz", ".bz2"):
        return source.file
    return io.BytesIO(source.content.removeprefix(_BOM).lstrip() + b"\n")
