"""Matrix Market files, which name neither their rows nor their columns."""

import codecs
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from scipy import sparse

from consensa_analysis.readers.single_cell.matrix import Matrix, check_shape, from_scipy
from consensa_analysis.readers.source import Source, pieces, unreadable
from consensa_engine.sparse.rows import narrowed


def read(source: Source) -> Matrix:
    """Cell Ranger signs its files, and has the cells in columns."""
    matrix = entries(source)
    note = "A Matrix Market file has no names. To keep 10x's barcodes and genes, upload the whole folder."
    if b"%metadata_json" in source.start:
        return Matrix("matrix_market", from_scipy(source, matrix.T), items="columns", notes=[note])
    return Matrix("matrix_market", from_scipy(source, matrix), items=None, notes=[note])


def entries(source: Source) -> Any:
    """As SciPy's COO. The header's sizes are checked before memory is set aside for them."""
    plain = _plain(source)

    def opened() -> Path | io.BytesIO:
        return io.BytesIO(plain) if isinstance(plain, bytes) else plain

    try:
        height, width, count, form, field, _ = scipy.io.mminfo(opened())
        check_shape(source, (height, width))
        if field == "complex":
            raise unreadable("The Matrix Market file holds complex numbers.")
        shortest_entry = 4 if form == "coordinate" else 1
        if shortest_entry * count > source.file.stat().st_size + 1:
            raise unreadable(f"The Matrix Market file is cut short: its header promises {count:,} values.")
        source.check_size(8 * count)
        matrix = sparse.coo_array(scipy.io.mmread(opened()))
    except (ValueError, OverflowError, IndexError, RuntimeError) as error:
        raise unreadable(f"The Matrix Market file is damaged or cut short: {str(error).rstrip('.')}.") from error
    if narrowed(matrix.data).dtype == np.uint16:  # To spare memory; but not so far that a sum of repeats overflows.
        matrix.data = matrix.data.astype(np.float32)
    return matrix


def _plain(source: Source) -> Path | bytes:
    """The file or, if SciPy's parser would misread it, its mended content.

    It takes no byte-order mark, and needs an end to the last line. In a file said to hold integers it reads 1.5, and
    R's 1e+05, as 1.
    """
    is_mislabelled = b"integer" in source.start.partition(b"\n")[0].lower() and _has_decimals(source.file)
    with source.file.open("rb") as file:
        file.seek(-1, io.SEEK_END)
        is_ended = file.read() == b"\n"
    is_named_plain = source.file.suffix not in (".gz", ".bz2")
    if is_ended and is_named_plain and source.start.startswith(b"%%") and not is_mislabelled:
        return source.file
    banner, _, rest = source.file.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
    return b"".join([re.sub(rb"(?i)integer", b"real", banner), b"\n", rest, b"\n"])


def _has_decimals(path: Path) -> bool:
    with path.open("rb") as file:
        next((line for line in file if line.strip() and b"%" not in line), None)  # Past the comments and the sizes.
        return any(sign in piece for piece in pieces(file) for sign in (b".", b"e", b"E"))
