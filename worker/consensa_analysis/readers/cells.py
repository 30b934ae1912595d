"""A tabular file of any format as cells, before any meaning is given to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from consensa.datasets import Orientation, Role
from consensa.wording import listing, shortened
from consensa_analysis.readers.blocks import Block, Places
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import no_rows
from consensa_engine.arrays import Flags, Ints

_MARKERS = (
    *("", "NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NaN", "-NaN", "Null", "Missing", "None"),
    *("?", "-", "--", "'--", "–", "—", "."),
    *("Not Reported", "[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "[Discrepancy]"),
)
MISSING = frozenset(form(marker) for marker in _MARKERS for form in (str, str.lower, str.upper))
"""What stands for a missing value among numbers."""
MISSING_LABELS = MISSING - {"None", "none", "NONE", "-"}
"""The same among labels, where `none` and `-` can be a treatment or a test's result."""

Annotations = dict[str, list[str | None]]


def folded(name: str) -> str:
    """A name without its letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", name).casefold()


def unnamed_columns(count: int) -> list[str]:
    """The header of a file that has none."""
    return [f"V{number}" for number in range(1, count + 1)]


@dataclass
class Cells:
    """Named columns. The rows come in blocks, so that a large file is never held as text."""

    header: list[str]
    blocks: Callable[[], Iterable[Block]]
    record: Record
    separator: str | None = None
    """None where the format has numbers of its own, whose decimal mark is never in doubt."""
    unit: str = "Line"
    """What `lines` counts."""
    above: str = ""
    """The first cell of the row above the header."""
    likely_height: int = 0
    """About how many rows there are, if the format can tell."""
    items: Orientation | None = None
    """Where the format has its items."""
    floats: frozenset[int] = frozenset()
    strings: frozenset[int] = frozenset()
    """The columns that have these types in the format. They are taken as they are, whatever they look like."""
    is_all_data: bool = False
    """Whether the format gives every column its role, and has no rows but those of measurements."""
    is_nameless: bool = False
    """Whether the header only numbers the columns, so that no name says anything."""
    column_annotations: dict[str, list[str]] = field(default_factory=dict)
    """What is said of the columns, as the file has it; each list is as long as the header."""
    wanted_rows: dict[str, Role] = field(default_factory=dict)
    """The roles that the user gave to rows, by their names in the record."""
    check_height: Callable[[int], None] = lambda _: None
    """Told the count of rows so far, during each pass."""
    _text: dict[int, pl.Series] = field(default_factory=dict)
    _named: dict[re.Pattern[str], list[int]] = field(default_factory=dict)
    _lines: Ints | None = None
    _dropped: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.record.titles = made_unique([name or f"column {number}" for number, name in enumerate(self.header, 1)])

    @classmethod
    def of(cls, header: list[str], columns: list[list[str]], lines: list[int], record: Record) -> "Cells":
        block = Block.of(lines, len(header), list(zip(*columns, strict=True)))
        return cls(header, lambda: [block], record)

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        """The columns whose whole name matches."""
        if self.is_nameless:
            return []
        if pattern not in self._named:
            self._named[pattern] = [index for index, name in enumerate(self.header) if pattern.fullmatch(name)]
        return self._named[pattern]

    def remaining(self) -> Iterator[Block]:
        """The blocks, without the rows that were dropped."""
        for block in self.blocks():
            remaining = block.take(~np.isin(block.lines, self._dropped)) if self._dropped else block
            if len(remaining.lines):
                yield remaining

    @cached_property
    def first(self) -> Block:
        """The first rows."""
        if (block := next(self.remaining(), None)) is None:
            raise no_rows()
        return block

    def read(self, keep: Iterable[int] = ()) -> Iterator[Block]:
        """One pass over the rows, after which `lines` and the text of the columns `keep` cost nothing."""
        parts = {column: [pl.Series(dtype=pl.String)] for column in keep if column not in self._text}
        lines, height = [np.empty(0, np.int64)], 0
        for block in self.remaining():
            height += len(block.lines)
            self.check_height(height)
            for pieces, text in zip(parts.values(), block.columns(list(parts)), strict=True):
                pieces.append(text)
            lines.append(block.lines)
            yield block
        self._lines = np.concatenate(lines)
        self._text |= {column: pl.concat(pieces, rechunk=True) for column, pieces in parts.items()}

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

    @property
    def lines(self) -> Ints:
        """Each row's line in the file, from 1."""
        self.text([])
        assert self._lines is not None
        return self._lines

    def rows(self, rows: Places, columns: Places) -> list[pl.Series]:
        """The text of some rows, which ascend."""
        texts: list[pl.Series] = []
        blocks = self.remaining()
        while len(texts) < len(rows):
            block = next(blocks)
            texts += [block.text(row, columns) for row in np.argwhere(np.isin(block.lines, self.lines[rows]))]
        return texts

    def row_titles(self, names: pl.Series, rows: Places) -> list[str]:
        """What the record calls these rows: each one's name if no other row has it, and otherwise its line."""
        if not len(rows):
            return []
        rows = np.asarray(rows)
        entries = zip(names[rows], (names.is_unique() & (names != ""))[rows], self.lines[rows], strict=True)
        return [name if is_unique else f"line {line}" for name, is_unique, line in entries]

    def leave_out(self, names: pl.Series, reasons: Mapping[str, Places], role: Role = "unused") -> Flags:
        """Drop and record the rows under each reason, except those that the user wants. Returns which rows stay."""
        stays = np.ones(len(names), bool)
        for reason, rows in reasons.items():
            titled = zip(rows, self.row_titles(names, rows), strict=True)
            leaving = {row: title for row, title in titled if stays[row] and self.wanted_rows.get(title, role) == role}
            if titles := list(leaving.values()):
                stays[list(leaving)] = False
                self.record.add_rows(titles, reason, role)
                outcome = "left out" if role == "unused" else "read as annotations"
                self.record.notes.append(f"Rows {outcome} ({reason}): {listing(titles)}.")
        if not stays.any():
            raise no_rows()
        if not stays.all():
            self.drop(self.lines[~stays].tolist())
        return stays

    def drop(self, lines: list[int]) -> None:
        """From now on, the rows on these lines are not there."""
        self._dropped += lines
        vars(self).pop("first", None)
        if self._lines is not None:
            stays = ~np.isin(self._lines, lines)
            self._lines = self._lines[stays]
            self._text = {column: text.filter(stays) for column, text in self._text.items()}

    def name(self, column: int) -> str:
        """A column for a message."""
        return repr(shortened(self.header[column])) if self.header[column] else str(column + 1)

    def place(self, row: int, column: int) -> str:
        """A cell for a message."""
        return f"{self.unit} {self.lines[row]}, column {self.name(column)}"
