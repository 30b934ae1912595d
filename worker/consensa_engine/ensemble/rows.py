"""Compressed rows as plain arrays, which kernels and the graph partitioners take as they are."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.grouping import offsets


@dataclass(frozen=True)
class Rows:
    """A sparse matrix: row i has `values[starts[i] : starts[i + 1]]`, in the `columns` at the same places."""

    starts: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, rows: Ints, columns: Ints, values: Floats, height: int) -> Self:
        """From entries in any order, no two of them in one cell."""
        order = np.argsort(rows, kind="stable")
        return cls(offsets(np.bincount(rows, minlength=height)), columns[order], values[order])

    @classmethod
    def stack(cls, blocks: list["Rows"]) -> Self:
        return cls(
            offsets(np.concatenate([np.diff(block.starts) for block in blocks])),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.values for block in blocks]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def rows(self) -> Ints:
        """The row of each entry."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))
