"""Files of single cells, and sparse matrices: h5ad, 10x's folders and h5, Matrix Market, SciPy's .npz, and FCS.

Each format's module gives a `Matrix`. `table.finish` then heeds the upload's options and makes the table.
"""

import re
from importlib import import_module

from consensa.datasets import Contents
from consensa_analysis.readers.archives import file_sizes
from consensa_analysis.readers.single_cell.members import samples_among
from consensa_analysis.readers.source import Source

_SIGNS = {"hdf5": rb"\x89HDF\r\n", "market": rb"(?i)(\xef\xbb\xbf)?\s*%%MatrixMarket", "fcs": rb"FCS\d\.\d    "}


def reader_of(source: Source) -> str | None:
    """The module of this package that reads the file, if any does."""
    if source.arrays is not None:
        return "npz"
    if name := next((name for name, sign in _SIGNS.items() if re.match(sign, source.start)), None):
        return name
    names = file_sizes(source).keys()
    if {"format.npy", "shape.npy", "data.npy"} <= names and source.is_zip:
        return "npz"
    return "samples" if source.options.type != "proteins" and samples_among(names) else None


def read(source: Source, reader: str) -> tuple[Contents, object]:
    """The contents and the stored form, by the module that `reader_of` named."""
    from consensa_analysis.readers.single_cell.table import finish

    return finish(source, import_module(f"{__name__}.{reader}").read(source))
