"""A table that is mostly zeros, held by its other values. This module loads no kernel."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Ints


@dataclass(frozen=True)
class SparseRows:
    """Compressed sparse rows, in the narrowest types that hold them exactly.

    Within a row the columns ascend. No value is 0, missing or infinite.

    Examples
    --------
    >>> rows = SparseRows.of(np.array([[0.0, 2.0], [0.0, 0.0], [1.0, 0.0]]))
    >>> rows.values.tolist(), rows.columns.tolist(), rows.starts.tolist()
    ([2, 1], [1, 0], [0, 1, 1, 2])
    """

    values: Array
    """uint16, float32 or float64."""
    columns: Array
    """uint16 or int32."""
    starts: Ints
    """Where each row's values begin, and at last where they end."""
    width: int

    @classmethod
    def of(cls, dense: Floats) -> "SparseRows":
        """From (items, features), with no missing value."""
        rows, columns = np.nonzero(dense)
        starts = np.searchsorted(rows, np.arange(len(dense) + 1))
        return cls(narrowed(dense[rows, columns]), columns.astype(column_type(dense.shape[1])), starts, dense.shape[1])

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.width

    def dense(self) -> Floats:
        """The whole table."""
        out = np.zeros(self.shape)
        out[np.repeat(np.arange(len(self)), np.diff(self.starts)), self.columns] = self.values
        return out


def column_type(width: int) -> type[np.integer]:
    """The type of `SparseRows.columns` in a table of this width."""
    return np.uint16 if width <= 2**16 else np.int32


def narrowed(values: Array) -> Array:
    """The values in the narrowest type of `SparseRows.values` that changes none."""
    with np.errstate(all="ignore"):
        for narrow in (np.uint16, np.float32):
            if np.array_equal(cast := values.astype(narrow, copy=False), values):
                return cast
    return values.astype(np.float64, copy=False)


def is_mostly_zeros(n_nonzero: int, n_cells: int) -> bool:
    """Whether over half of a table's values are 0."""
    return 2 * n_nonzero < n_cells
