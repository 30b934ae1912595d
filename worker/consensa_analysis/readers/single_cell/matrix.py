"""What each format gives: a matrix of cells × features, with its names and annotations."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from consensa.datasets import Orientation, Role
from consensa_analysis.readers.gene_names import gene_names_among
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Floats
from consensa_engine.sparse.rows import SparseRows, column_type, is_mostly_zeros, narrowed

Texts = list[str | None]

MOST_FEATURES = 2_000_000
COMPRESSED_ARRAYS = ("data", "indices", "indptr")
_BLOCK_VALUES = 2**21


@dataclass
class Matrix:
    format: str
    values: SparseRows | Floats
    ids: list[str] | None = None
    features: list[str] | None = None
    annotations: dict[str, Texts] = field(default_factory=dict)
    feature_types: list[str] | None = None
    """Such as Gene Expression, for each feature."""
    gene_names: dict[str, str] = field(default_factory=dict)
    """By feature, where the file gives one apart from the feature's id."""
    items: Orientation | None = "rows"
    """Where the file has its cells. None if it does not say, and then `values` lies as the file has it."""
    roles: dict[int, tuple[Role, str]] = field(default_factory=dict)
    """The features that are no measurements, each with its role and the reason."""
    notes: list[str] = field(default_factory=list)
    cofactors: dict[int, float] = field(default_factory=dict)
    """By feature of an FCS file, the least cofactor of the arcsinh that is yet to be taken; 0 if none is due."""

    def take_var(self, columns: dict[str, Texts]) -> None:
        """Keep what an AnnData's `var` says of the features."""
        self.gene_names = gene_names_among(self.features or [], columns)
        if types := columns.get("feature_types"):
            self.feature_types = [name or "" for name in types]


def check_shape(source: Source, shape: Any) -> tuple[int, int]:
    """A matrix's two sides, before any memory is spent on them."""
    if len(shape) != 2 or min(shape) < 1:
        raise unreadable(f"The matrix must have rows and columns, but its shape is {tuple(map(int, shape))}.")
    source.check_items(int(min(shape)))
    if max(shape) > max(source.item_limit, MOST_FEATURES):
        source.check_items(int(max(shape)))
    source.check_size(64 * int(max(shape)))
    return int(shape[0]), int(shape[1])


def from_compressed(source: Source, data: Any, indices: Any, indptr: Any, shape: Any) -> SparseRows:
    """From the three arrays of compressed rows, which are read a block at a time and may still be in their file."""
    height, width = check_shape(source, shape)
    arrays = data, indices, indptr
    if any(len(array.shape) != 1 for array in arrays) or len(data) != len(indices) or len(indptr) != height + 1:
        raise unreadable("The sparse matrix is damaged: the lengths of its arrays do not fit its shape.")
    if data.dtype.kind not in "biuf" or indices.dtype.kind not in "iu" or indptr.dtype.kind not in "iu":
        raise unreadable(f"The sparse matrix must hold real numbers, but holds {data.dtype}.")
    source.check_size(8 * len(data))
    starts = np.asarray(indptr[:], np.int64)
    if starts[0] or (np.diff(starts) < 0).any() or starts[-1] > len(data):
        raise unreadable("The sparse matrix is damaged: its rows' starts are out of order.")

    def blocks() -> Iterator[Any]:
        edges = np.flatnonzero(np.diff(starts[:-1] // _BLOCK_VALUES)) + 1
        for top, bottom in pairwise([0, *edges.tolist(), height]):
            entries = slice(int(starts[top]), int(starts[bottom]))
            values, columns = narrowed(data[entries]), indices[entries]
            if len(columns) and not 0 <= columns.min() <= columns.max() < width:
                raise unreadable(f"The sparse matrix is damaged: it has a position outside its {height:,} × {width:,}.")
            block_starts = (starts[top : bottom + 1] - starts[top]).astype(np.int32)
            yield sparse.csr_array((values, columns.astype(np.int32, copy=False), block_starts), (bottom - top, width))

    return _joined(blocks(), int(starts[-1]), width)


def from_csr_or_csc(source: Source, form: str, arrays: Any, shape: Any) -> SparseRows | Floats:
    """`arrays` gives the `COMPRESSED_ARRAYS` by name."""
    data, indices, indptr = (arrays[name] for name in COMPRESSED_ARRAYS)
    if form == "csr":
        return from_compressed(source, data, indices, indptr, shape)
    return transposed(from_compressed(source, data, indices, indptr, shape[::-1]))


def from_scipy(source: Source, matrix: Any) -> SparseRows:
    """From a matrix in any of SciPy's forms, whose positions are known to be sound."""
    rows = matrix.tocsr()
    return from_compressed(source, rows.data, rows.indices, rows.indptr, rows.shape)


def from_dense(source: Source, array: Any) -> SparseRows | Floats:
    """From an array that may still be in its file. One that is mostly zeros is never held whole."""
    height, width = check_shape(source, array.shape)
    if array.dtype.kind not in "biuf":
        raise unreadable(f"The matrix must hold real numbers, but holds {array.dtype}.")
    source.check_size(height * width)
    step = 1 + _BLOCK_VALUES // width
    tops = range(0, height, step)
    n_nonzero = sum(int(np.count_nonzero(array[top : top + step])) for top in tops)
    if not is_mostly_zeros(n_nonzero, height * width):
        source.check_size(8 * height * width)
        return np.array(array, np.float64, order="C")
    source.check_size(8 * n_nonzero)
    return _joined((sparse.csr_array(narrowed(array[top : top + step])) for top in tops), n_nonzero, width)


def transposed(values: SparseRows | Floats) -> SparseRows | Floats:
    if isinstance(values, np.ndarray):
        return np.ascontiguousarray(values.T)
    turned = _as_scipy(values).tocsc()
    columns = turned.indices.astype(column_type(len(values)), copy=False)
    return SparseRows(turned.data, columns, turned.indptr.astype(np.int64), len(values))


def stacked(parts: list[SparseRows | Floats]) -> SparseRows | Floats:
    """One below the other."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate([np.asarray(part) for part in parts])
    rows = [SparseRows.of(part) if isinstance(part, np.ndarray) else part for part in parts]
    return _joined(map(_as_scipy, rows), sum(len(part.values) for part in rows), rows[0].width)


def _as_scipy(rows: SparseRows) -> Any:
    starts = rows.starts.astype(np.int32) if rows.starts[-1] < 2**31 else rows.starts
    return sparse.csr_array((rows.values, rows.columns, starts), rows.shape)


def _joined(blocks: Iterator[Any], most_values: int, width: int) -> SparseRows:
    """Blocks of rows as one table. As in SciPy, values that share a position are added up."""
    values, columns = np.empty(most_values, np.uint16), np.empty(most_values, column_type(width))
    counts, filled = [np.zeros(1, np.int64)], 0
    for block in blocks:
        if not (block.has_canonical_format and block.data.all()):
            block = block.astype(np.float64, copy=True)
            block.sum_duplicates()
            block.eliminate_zeros()
            block.data = narrowed(block.data)
        if block.dtype.itemsize > values.dtype.itemsize:
            narrower, values = values[:filled], np.empty(most_values, block.dtype)
            values[:filled] = narrower
        entries = slice(filled, filled + block.nnz)
        values[entries], columns[entries], filled = block.data, block.indices, entries.stop
        counts.append(np.diff(block.indptr))
    return SparseRows(values[:filled], columns[:filled], np.cumsum(np.concatenate(counts)), width)
