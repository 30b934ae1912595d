"""Consecutive rows of a table, whose cells can be had as numbers or as text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from consensa_engine.arrays import Array, Floats, Ints

SPACES = " \t\n\r\0\u00a0\u202f\u200b\u3000\ufeff"


@dataclass(frozen=True)
class Block(ABC):
    lines: Ints
    width: int

    @abstractmethod
    def numbers(self, mark: str) -> Floats:
        """(rows, width), for the caller to keep. A cell that is no plain number with this decimal mark is NaN."""

    @abstractmethod
    def raw(self, positions: Ints) -> pl.Series:
        """The cells at `row × width + column`, as they stand."""

    def text(self, rows: Sequence[int], columns: Sequence[int]) -> pl.Series:
        """These cells, row after row, without surrounding spaces."""
        return tidied(
            self.raw(np.add.outer(np.array(rows, np.int64) * self.width, np.array(columns, np.int64)).ravel())
        )

    def columns(self, columns: Sequence[int], tidy: bool = True) -> list[pl.Series]:
        """Their text. Whoever joins many blocks saves time by tidying afterwards."""
        if not columns:
            return []
        height = len(self.lines)
        positions = np.add.outer(np.array(columns, np.int64), np.arange(height) * self.width).ravel()
        text = tidied(self.raw(positions)) if tidy else self.raw(positions)
        return [text.slice(start, height) for start in range(0, len(text), height)]


def tidied(text: pl.Series) -> pl.Series:
    """Without surrounding spaces; an empty cell is ""."""
    return (text.fill_null("") if text.has_nulls() else text).str.strip_chars(SPACES)


@dataclass(frozen=True)
class TextBlock(Block):
    """All cells in one series, row after row, so that a wide table costs no more than a tall one."""

    cells: pl.Series

    @classmethod
    def of(cls, lines: Sequence[int], width: int, rows: Sequence[Sequence[str | None]]) -> "TextBlock":
        return cls(np.array(lines, np.int64), width, pl.Series(list(chain.from_iterable(rows)), dtype=pl.String))

    def numbers(self, mark: str) -> Floats:
        cells = self.cells if mark == "." else self.cells.str.replace_many([",", "."], [".", ","])
        return cells.cast(pl.Float64, strict=False).to_numpy(writable=True).reshape(-1, self.width)

    def raw(self, positions: Ints) -> pl.Series:
        return self.cells[positions]


@dataclass(frozen=True)
class TypedBlock(Block):
    """Numbers that were never text, beside any columns of text."""

    values: Array
    """(rows, width); NaN in the columns of `texts`."""
    texts: dict[int, pl.Series]

    def numbers(self, mark: str) -> Floats:
        return np.array(self.values, np.float64, order="C")

    def raw(self, positions: Ints) -> pl.Series:
        rows, columns = np.divmod(positions, self.width)
        found = pl.Series(self.values[rows, columns], dtype=pl.Float64, nan_to_null=True).cast(pl.String)
        found = found.str.strip_suffix(".0")
        own = np.flatnonzero(np.isin(columns, list(self.texts)))
        if len(own):
            order = sorted(self.texts)
            within = np.searchsorted(order, columns[own]) * len(self.lines) + rows[own]
            found = found.scatter(own, pl.concat([self.texts[column] for column in order]).gather(within))
        return found
