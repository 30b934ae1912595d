"""AnnData's files: one matrix, the names of its cells and genes, and the columns of `obs`."""

from typing import Any

import numpy as np

from consensa.cell_arrays import layer_path
from consensa.wording import listing
from consensa_analysis.readers.single_cell.hdf5 import Group, decoded, text
from consensa_analysis.readers.single_cell.matrix import COMPRESSED_ARRAYS, Matrix, Texts, from_csr_or_csc, from_dense
from consensa_analysis.readers.source import unreadable
from consensa_engine.arrays import Floats
from consensa_engine.sparse.rows import SparseRows


def read(root: Group) -> Matrix:
    """X, or what the option `layer` names."""
    paths = [path for path in ("X", "raw/X", "raw.X") if root.get(path) is not None]
    for name in ("layers", "obsm"):
        if isinstance(group := root.get(name), Group):
            paths += [f"{name}/{key}" for key in group.names()]
    path = layer_path(root.source.options.layer, paths)
    values = _values(root, path)
    n_cells, n_features = values.shape
    ids, annotations, unread = _frame(root, "obs", n_cells)
    matrix = Matrix("h5ad", values, ids, None, annotations)
    if path.startswith("obsm/"):
        matrix.features = [f"{path.removeprefix('obsm/')}_{number}" for number in range(1, n_features + 1)]
    else:
        frame = path.replace("X", "var") if path.startswith("raw") else "var"
        matrix.features, columns, _ = _frame(root, frame, n_features)
        matrix.take_var(columns)
    if unread:
        matrix.notes.append(f"The columns {listing(unread)} of obs hold neither numbers nor text, and were not read.")
    return matrix


def _values(root: Group, path: str) -> SparseRows | Floats:
    stored = root[path]
    if not isinstance(stored, Group):
        return from_dense(root.source, stored)
    form = text(stored.attrs.get("encoding-type", stored.attrs.get("h5sparse_format", "")))[:3]
    if form not in ("csr", "csc") or any(isinstance(stored[name], Group) for name in COMPRESSED_ARRAYS):
        raise unreadable(f"{path!r} in the h5ad file is not a matrix.")
    shape = tuple(stored.attrs.get("shape", stored.attrs.get("h5sparse_shape", ())))
    return from_csr_or_csc(root.source, form, stored, shape)


def _frame(root: Group, path: str, length: int) -> tuple[list[str], dict[str, Texts], list[str]]:
    """A table's index, its columns as text, and the names of those that are not plain columns."""
    frame = root[path]
    if isinstance(frame, Group):
        index = text(frame.attrs.get("_index", "_index"))
        names = [index, *map(text, np.atleast_1d(frame.attrs.get("column-order", [])))]
        root.source.check_size(8 * length * len(names))
        columns = {name: _column(frame, name, length) for name in names}
    else:  # Before anndata 0.7 a table was one array of records, whose categories stood in uns.
        records = root.column(path, length)
        index = records.dtype.names[0] if records.dtype.names else ""
        columns = {
            name: _texts(decoded(records[name]), _optional(root, f"uns/{name}_categories"))
            for name in records.dtype.names or ()
        }
    if (ids := columns.pop(index, None)) is None:
        raise unreadable(f"{path!r} in the h5ad file has no index.")
    plain = {name: cells for name, cells in columns.items() if cells is not None}
    return [id or "" for id in ids], plain, [name for name in columns if name not in plain]


def _column(frame: Group, name: str, length: int) -> Texts | None:
    stored = frame[name]
    if not isinstance(stored, Group):
        if stored.ndim != 1 or stored.dtype.names:
            return None
        return _texts(frame.column(name, length), _optional(frame, f"__categories/{name}"))
    if "codes" in stored.names():
        nullable = isinstance(stored["categories"], Group)
        return _texts(stored.column("codes", length), stored.column("categories/values" if nullable else "categories"))
    if "mask" not in stored.names():
        return None
    cells, absent = _texts(stored.column("values", length)), stored.column("mask", length)
    return [None if is_absent else cell for cell, is_absent in zip(cells, absent.tolist(), strict=True)]


def _optional(group: Group, path: str) -> Any:
    return None if group.get(path) is None else group.column(path)


def _texts(values: Any, categories: Any = None) -> Texts:
    """With `categories`, the values are positions among them, and -1 is missing."""
    if categories is not None:
        names = [*_texts(categories), None]
        return [names[code] for code in values.tolist()]
    cells = values.tolist() if values.dtype.kind == "O" else values.astype(str).tolist()
    absent = "nan" if values.dtype.kind == "f" else ""
    return [None if cell == absent else cell for cell in cells]
