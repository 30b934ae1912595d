"""Taking some rows or columns of a sparse table."""

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.runtime.jit import kernel
from consensa_engine.sparse.rows import SparseRows, column_type


def dense_part(rows: SparseRows, items: Ints, features: Ints | None = None) -> Floats:
    """(items, features), or all the features. Items may repeat, and features may not."""
    features = np.arange(rows.width) if features is None else features
    places = np.full(rows.width, len(features), np.int32)
    places[features] = np.arange(len(features))
    out = np.empty((len(items), len(features)))
    _gather(rows.values, rows.columns, rows.starts, items, places, out)
    return out


def sparse_part(rows: SparseRows, items: Ints, places: Ints | None = None, width: int | None = None) -> SparseRows:
    """Some items, with each feature moved to its entry in `places` among `width`, or left out if that is -1."""
    places = np.arange(rows.width) if places is None else places
    width = width or int(places.max()) + 1
    room = int(np.diff(rows.starts)[items].sum())
    values, columns = np.empty(room, rows.values.dtype), np.empty(room, column_type(width))
    starts = np.zeros(len(items) + 1, np.int64)
    reordered = bool((np.diff(places[places >= 0]) < 0).any())
    _move(rows.values, rows.columns, rows.starts, items, places, reordered, values, columns, starts)
    return SparseRows(values[: starts[-1]], columns[: starts[-1]], starts, width)


def by_feature(rows: SparseRows, start: int, stop: int) -> SparseRows:
    """The features from `start` to `stop`, transposed: a row for each, whose columns are the items."""
    values, items, starts = _transpose(rows.values, rows.columns, rows.starts, start, stop)
    return SparseRows(values, items, starts, len(rows))


@kernel
def _gather(values: Array, columns: Array, starts: Ints, items: Ints, places: Array, out: Floats) -> None:
    """Unwanted features all go to one spare place, which is quicker than a test of each."""
    width = out.shape[1]
    row = np.empty(width + 1)
    for position, item in enumerate(items):
        row[:] = 0
        for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            row[np.uint32(places[columns[entry]])] = values[entry]
        for place in range(width):
            out[position, place] = row[place]


@kernel
def _move(
    values: Array,
    columns: Array,
    starts: Ints,
    items: Ints,
    places: Ints,
    reordered: bool,
    new_values: Array,
    new_columns: Array,
    new_starts: Ints,
) -> None:
    filled = 0
    for position, item in enumerate(items):
        first = filled
        for entry in range(starts[item], starts[item + 1]):
            if places[columns[entry]] >= 0:
                new_values[filled], new_columns[filled] = values[entry], places[columns[entry]]
                filled += 1
        if reordered:
            order = first + np.argsort(new_columns[first:filled])
            new_values[first:filled], new_columns[first:filled] = new_values[order], new_columns[order]
        new_starts[position + 1] = filled


@kernel
def _transpose(values: Array, columns: Array, starts: Ints, start: int, stop: int) -> tuple[Array, Array, Ints]:
    n_items = len(starts) - 1
    firsts, new_starts = np.empty(n_items, np.int64), np.zeros(stop - start + 1, np.int64)
    for item in range(n_items):
        entry = firsts[item] = starts[item] + np.searchsorted(columns[starts[item] : starts[item + 1]], start)
        while entry < starts[item + 1] and columns[entry] < stop:
            new_starts[columns[entry] - start + 1] += 1
            entry += 1
    new_starts = np.cumsum(new_starts)
    new_values, items = np.empty(new_starts[-1], values.dtype), np.empty(new_starts[-1], np.int32)
    filled = new_starts[:-1].copy()
    for item in range(n_items):
        entry = firsts[item]
        while entry < starts[item + 1] and columns[entry] < stop:
            feature = columns[entry] - start
            new_values[filled[feature]], items[filled[feature]] = values[entry], item
            filled[feature] += 1
            entry += 1
    return new_values, items, new_starts
