"""Consecutive rows of a table, whose cells can be had as numbers or as text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from consensa_engine.arrays import Array, Flags, Floats, Ints

SPACES = " \t\n\r\0\x1a\u00a0\u202f\u200b\u3000\ufeff"
Places = Sequence[int] | Ints


def tidied(text: pl.Series) -> pl.Series:
    """Without surrounding spaces; an empty cell is ""."""
    return (text.fill_null("") if text.has_nulls() else text).str.strip_chars(SPACES)


@dataclass(frozen=True)
class Block(ABC):
    lines: Ints
    """Each row's line in the file, from 1."""
    starts: Ints
    """Where each row is in the block's data."""

    @abstractmethod
    def numbers(self, columns: Ints, mark: str) -> tuple[Floats, Flags]:
        """These columns as plain numbers with this decimal mark, and which cells hold something else."""

    @abstractmethod
    def raw(self, rows: Ints, columns: Ints) -> pl.Series:
        """The cell of each pair of a row and a column, as it stands."""

    def take(self, rows: Flags) -> Self:
        return replace(self, lines=self.lines[rows], starts=self.starts[rows])

    def text(self, rows: Places, columns: Places) -> pl.Series:
        """These cells, row after row, without surrounding spaces."""
        rows, columns = np.asarray(rows, np.int64), np.asarray(columns, np.int64)
        return tidied(self.raw(np.repeat(rows, len(columns)), np.tile(columns, len(rows))))

    def columns(self, columns: Places) -> list[pl.Series]:
        """The text of each, without surrounding spaces."""
        if not len(columns):
            return []
        height = len(self.lines)
        text = tidied(self.raw(np.tile(np.arange(height), len(columns)), np.repeat(columns, height)))
        return [text.slice(start, height) for start in range(0, len(text), height)]


@dataclass(frozen=True)
class TextBlock(Block):
    """All cells in one series, so that a wide table costs no more than a tall one."""

    offsets: Ints
    """How far each column's cell is from its row's start."""
    cells: pl.Series

    @classmethod
    def of(cls, lines: Places, width: int, rows: Sequence[Sequence[str | None]]) -> "TextBlock":
        cells = pl.Series(list(chain.from_iterable(rows)), dtype=pl.String)
        return cls(np.array(lines, np.int64), np.arange(len(rows)) * width, np.arange(width), cells)

    def numbers(self, columns: Ints, mark: str) -> tuple[Floats, Flags]:
        cells, places = self.cells, np.add.outer(self.starts, self.offsets[columns])
        if 2 * places.size < len(cells):
            cells, places = cells.gather(places.ravel()), np.arange(places.size).reshape(places.shape)
        plain = cells if mark == "." else cells.str.replace_many([",", "."], [".", ","])
        numbers = plain.cast(pl.Float64, strict=False)
        is_other = (numbers.is_infinite().fill_null(True) & cells.is_not_null()).to_numpy()
        return numbers.to_numpy().take(places), is_other.take(places)

    def raw(self, rows: Ints, columns: Ints) -> pl.Series:
        return self.cells.gather(self.starts[rows] + self.offsets[columns])


@dataclass(frozen=True)
class TypedBlock(Block):
    """Numbers that were never text, beside any columns of text."""

    values: Array
    """(rows, all columns); NaN where there is no number."""
    texts: dict[int, pl.Series]

    def numbers(self, columns: Ints, mark: str) -> tuple[Floats, Flags]:
        values = self.values[np.ix_(self.starts, columns)].astype(np.float64, copy=False)
        return values, np.isinf(values) | (np.isnan(values) & np.isin(columns, list(self.texts)))

    def raw(self, rows: Ints, columns: Ints) -> pl.Series:
        rows, order = self.starts[rows], sorted(self.texts)
        textual = np.flatnonzero(np.isin(columns, order))
        if len(textual):
            places = np.searchsorted(order, columns[textual]) * len(self.values) + rows[textual]
            text = pl.concat([self.texts[column] for column in order]).gather(places)
            if len(textual) == len(rows):
                return text
        numbers = pl.Series(self.values[rows, columns].astype(np.float64), nan_to_null=True)
        written = numbers.cast(pl.String).str.strip_suffix(".0")
        return written.scatter(textual, text) if len(textual) else written
