"""A tabular file of any format as cells, before any meaning is given to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import cast

import numpy as np
import polars as pl

from consensa.datasets import Orientation
from consensa.wording import listing
from consensa_analysis.readers.blocks import Block, TextBlock, tidied
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import Source, ambiguous, no_rows, unreadable
from consensa_engine.arrays import Ints

_MARKERS = (
    *("", "NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NaN", "-NaN", "Null", "Missing", "None"),
    *("?", "-", "--", "'--", "–", "—", "."),
    *("Not Reported", "[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "[Discrepancy]"),
)
MISSING = frozenset(form(marker) for marker in _MARKERS for form in (str, str.lower, str.upper))
"""What stands for a missing value in any column."""

_NOT_ITEMS = 100
"""Rows or columns that may turn out to hold units, totals, notes or descriptions."""

Annotations = dict[str, list[str | None]]


def folded(name: str) -> str:
    """A name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", name).casefold()


def unnamed_columns(count: int) -> list[str]:
    """The header of a file that has none."""
    return [f"V{number}" for number in range(1, count + 1)]


def separated(given: Iterable[str], is_known: Callable[[str], bool]) -> list[str]:
    """The names that the user gave, where `a,b` stands for `a` and `b` unless it is itself a known name."""
    names: list[str] = []
    for name in given:
        parts = [part.strip() for part in name.split(",")]
        names += parts if len(parts) > 1 and all(parts) and not is_known(name) else [name]
    return names


@dataclass
class Cells:
    """Named columns. The rows come in blocks, so that a large file is never held as text."""

    header: list[str]
    blocks: Callable[[], Iterable[Block]]
    notes: list[str] = field(default_factory=list)
    """What was skipped or assumed, for the dataset's warnings."""
    separator: str | None = None
    """None where the format has numbers of its own, whose decimal mark is never in doubt."""
    unit: str = "Line"
    """What `lines` counts."""
    items: Orientation | None = None
    """Where the format has its items."""
    id_column: int | None = None
    numeric: frozenset[int] = frozenset()
    textual: frozenset[int] = frozenset()
    """The columns that the format declares to hold ids, measurements and descriptions."""
    column_annotations: Annotations = field(default_factory=dict)
    """What the format says of the columns; each list is as long as the header."""
    check_height: Callable[[int], None] = lambda _: None
    """Told the count of rows so far, during each pass."""
    _text: dict[int, pl.Series] = field(default_factory=dict)
    _named: dict[re.Pattern[str], list[int]] = field(default_factory=dict)
    _lines: Ints | None = None

    @classmethod
    def of(cls, header: list[str], columns: list[list[str]], lines: list[int]) -> "Cells":
        block = TextBlock.of(lines, len(header), list(zip(*columns, strict=True)))
        return cls(header, lambda: [block])

    def find(self, name: str) -> int:
        """The column that the user named."""
        found = [index for index, own in enumerate(self.header) if own == name]
        found = found or [index for index, own in enumerate(self.header) if folded(own) == folded(name)]
        if not found:
            raise unreadable(f"The header has no column {name!r}. Its columns are {listing(self.header, 10)}.")
        if len(found) > 1:
            raise ambiguous(f"Columns {found[0] + 1} and {found[1] + 1} are both named {name!r}. Rename one.")
        return found[0]

    def find_each(self, given: list[str] | None) -> list[int]:
        """The columns that the user named, one by one or with commas between."""
        names = separated(given or [], lambda name: folded(name) in map(folded, self.header))
        return [self.find(name) for name in names]

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns whose whole name matches."""
        if pattern not in self._named:
            self._named[pattern] = [index for index, name in enumerate(self.header) if pattern.fullmatch(name)]
        return self._named[pattern]

    @cached_property
    def first(self) -> Block:
        """The first rows."""
        block = next((block for block in self.blocks() if len(block.lines)), None)
        if block is None:
            raise no_rows()
        return block

    def read(self, keep: Iterable[int] = ()) -> Iterator[Block]:
        """One pass over the rows, after which `lines` and the text of the columns `keep` cost nothing."""
        parts = {column: [pl.Series(dtype=pl.String)] for column in keep if column not in self._text}
        lines, height = [np.empty(0, np.int64)], 0
        for block in self.blocks():
            if len(block.lines):
                self.check_height(height := height + len(block.lines))
                for found, text in zip(parts.values(), block.columns(list(parts), tidy=False), strict=True):
                    found.append(text)
                lines.append(block.lines)
                yield block
        self._lines = np.concatenate(lines)
        self._text |= {column: tidied(pl.concat(found, rechunk=True)) for column, found in parts.items()}

    def text(self, columns: Sequence[int]) -> list[pl.Series]:
        """The columns' cells without surrounding spaces; an empty cell is ""."""
        if self._lines is None or not self._text.keys() >= set(columns):
            for _ in self.read(columns):
                pass
        return [self._text[column] for column in columns]

    def column(self, index: int) -> list[str]:
        return self.text([index])[0].to_list()

    @cached_property
    def columns(self) -> list[list[str]]:
        return [text.to_list() for text in self.text(range(len(self.header)))]

    def rows(self, rows: Sequence[int], columns: Sequence[int]) -> list[pl.Series]:
        """The text of some rows, which ascend."""
        found: list[pl.Series] = []
        start, blocks = 0, iter(self.blocks())
        while len(found) < len(rows):
            block = next(blocks)
            inside = [row - start for row in rows[len(found) :] if row < start + len(block.lines)]
            found += [block.text([row], columns) for row in inside]
            start += len(block.lines)
        return found

    @property
    def lines(self) -> Ints:
        """Each row's line in the file, from 1."""
        self.text([])
        assert self._lines is not None
        return self._lines

    def name(self, column: int) -> str:
        """A column for a message."""
        return repr(self.header[column][:60]) if self.header[column] else str(column + 1)

    def titles(self, columns: Iterable[int]) -> list[str]:
        """A distinct name for each of these columns."""
        return made_unique([self.header[column] or f"column {column + 1}" for column in columns])

    def place(self, row: int, column: int) -> str:
        """A cell for a message."""
        return f"{self.unit} {self.lines[row]}, column {self.name(column)}"


def read_cells(source: Source) -> Cells:
    """The file's cells, which are made once. A pass over them stops where they hold more items than the limit."""
    if "cells" not in source.kept:
        from consensa_analysis.readers.formats import format_of

        cells: Cells = import_module(f"consensa_analysis.readers.formats.{format_of(source)}").read(source)
        if not source.options.replicates:
            if (source.options.items or cells.items) == "columns":
                source.check_items(len(cells.header) - _NOT_ITEMS)
            else:
                cells.check_height = lambda height: source.check_items(height - _NOT_ITEMS)
        source.kept["cells"] = cells
    return cast(Cells, source.kept["cells"])
