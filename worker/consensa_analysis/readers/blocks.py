"""Consecutive rows of a table, whose cells can be had as numbers or as text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import polars as pl

from consensa_engine.arrays import Flags, Floats, Ints

SPACES = " \t\n\r\0\x1a\u00a0\u202f\u200b\u3000\ufeff"
Places = Sequence[int] | Ints


@dataclass(frozen=True)
class Block:
    """All cells in one series, so that a wide table costs no more than a tall one."""

    lines: Ints
    """Each row's line in the file, from 1."""
    starts: Ints
    offsets: Ints
    """A cell's place in `cells` is its row's start plus its column's offset."""
    cells: pl.Series

    @classmethod
    def of(cls, lines: Places, width: int, rows: Sequence[Sequence[str | None]]) -> "Block":
        cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)
        return cls(np.array(lines, np.int64), np.arange(len(rows)) * width, np.arange(width), cells)

    def take(self, rows: Flags) -> "Block":
        return replace(self, lines=self.lines[rows], starts=self.starts[rows])

    def numbers(self, columns: Ints, mark: str) -> Floats:
        """These columns, with NaN for each cell that is no plain number under this decimal mark."""
        cells, places = self.cells, np.add.outer(self.starts, self.offsets[columns])
        if 2 * places.size < len(cells):
            cells, places = cells.gather(places.ravel()), np.arange(places.size).reshape(places.shape)
        plain = cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])
        return plain.cast(pl.Float64, strict=False).to_numpy().take(places)

    def pairs(self, rows: Ints, columns: Ints) -> pl.Series:
        """The cell of each pair of a row and a column, without surrounding spaces; an empty cell is ""."""
        text = self.cells.gather(self.starts[rows] + self.offsets[columns])
        return (text.fill_null("") if text.has_nulls() else text).str.strip_chars(SPACES)

    def text(self, rows: Places, columns: Places) -> pl.Series:
        """These cells, row after row."""
        rows, columns = np.asarray(rows, np.int64), np.asarray(columns, np.int64)
        return self.pairs(np.repeat(rows, len(columns)), np.tile(columns, len(rows)))

    def columns(self, columns: Places) -> list[pl.Series]:
        if not len(columns):
            return []
        height = len(self.lines)
        text = self.pairs(np.tile(np.arange(height), len(columns)), np.repeat(columns, height))
        return [text.slice(start, height) for start in range(0, len(text), height)]


@dataclass(frozen=True)
class TypedBlock(Block):
    """Numbers that were never text. `cells` has the columns of text, and any other has a negative offset."""

    values: Floats

    def numbers(self, columns: Ints, mark: str) -> Floats:
        return self.values[np.ix_(self.starts, columns)]

    def pairs(self, rows: Ints, columns: Ints) -> pl.Series:
        textual = np.flatnonzero(self.offsets[columns] >= 0)
        text = super().pairs(rows[textual], columns[textual])
        if len(textual) == len(rows):
            return text
        numbers = pl.Series(self.values[self.starts[rows], columns], nan_to_null=True)
        return numbers.cast(pl.String).str.strip_suffix(".0").fill_null("").scatter(textual, text)
