"""SciPy's `save_npz`, to which the clients add the names and annotations of an AnnData or of an R matrix."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from consensa_analysis.readers.archives import file_sizes
from consensa_analysis.readers.formats.typed import NUMPY_DAMAGE
from consensa_analysis.readers.single_cell.matrix import (
    Matrix,
    Texts,
    check_shape,
    from_csr_or_csc,
    from_dense,
    from_scipy,
)
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Floats
from consensa_engine.sparse.rows import SparseRows


def read(source: Source) -> Matrix:
    if source.arrays is not None:
        return _from_arrays(source, source.arrays)
    source.check_size(sum(file_sizes(source).values()))
    try:
        with np.load(source.file, allow_pickle=False) as arrays:
            return _from_arrays(source, arrays)
    except NUMPY_DAMAGE as error:
        raise unreadable("The sparse matrix's .npz file is damaged, or holds Python objects.") from error


def _from_arrays(source: Source, arrays: Mapping[str, Any]) -> Matrix:
    """From the arrays of such a file, which `consensa.cell_arrays` describes."""
    values = _values(source, arrays)
    described = json.loads(arrays["cells"].tobytes()) if "cells" in arrays else {}
    ids, features = (
        arrays[name].astype(str).ravel().tolist() if name in arrays else None for name in ("ids", "features")
    )
    annotations, var = (_columns(described.get(name, {})) for name in ("annotations", "var"))
    sides = [ids, *annotations.values()], [features, *var.values()]
    for length, lists in zip(values.shape, sides, strict=True):
        if any(names is not None and len(names) != length for names in lists):
            raise unreadable(f"`ids` and `features` must name the rows and columns of the matrix, {values.shape}.")
    if not described:
        return Matrix("sparse", values, ids, features, items=None)
    matrix = Matrix("anndata", values, ids, features, annotations)
    if "r_items" in described:  # The R package says where its user had the samples, and sends them as rows.
        matrix.format, matrix.items = "r_matrix", "rows" if described["r_items"] == "rows" else "columns"
    matrix.take_var(var)
    return matrix


def _columns(given: Any) -> dict[str, Texts]:
    return {name: [None if cell is None else str(cell) for cell in cells] for name, cells in given.items()}


def _values(source: Source, arrays: Mapping[str, Any]) -> SparseRows | Floats:
    form, shape = arrays["format"].astype(str).item(), check_shape(source, arrays["shape"])
    if form == "dense":
        return from_dense(source, arrays["data"])
    if form in ("csr", "csc"):
        return from_csr_or_csc(source, form, arrays, shape)
    matrix = sparse.load_npz(source.file)
    if form == "bsr":
        matrix.check_format()
    return from_scipy(source, matrix)
