"""Cutting delimited text into blocks of cells.

Polars reads the text as one column, in which each separator ends a "line" and each line ends in a cell of its own.
So a row may have any length, each keeps its line number, and 20,000 columns cost no more than ten.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import polars as pl

from consensa.errors import InvalidInput
from consensa_analysis.readers.blocks import SPACES, Block
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Ints

_FIRST, _PIECE = 2**16, 2**20
"""Characters in the first block, which is often all that is looked at, and in each later one."""
_END = "\x01"
_COMMENT = re.compile(r"#(?!!|q2:|\d)")


@dataclass(frozen=True)
class Rows:
    """Rows of any lengths. An empty cell is null."""

    cells: pl.Series
    starts: Ints
    widths: Ints
    lines: Ints
    """The line on which each ends."""

    def __getitem__(self, row: int) -> list[str]:
        return [cell or "" for cell in self.cells.slice(self.starts[row], self.widths[row]).to_list()]


def split(text: str, separator: str, after: int = 0, strict: bool = False) -> Rows:
    """The rows of a text that ends in a line feed and follows line `after`. Runs of spaces separate as one."""
    line_end, cells = f"{separator}{_END}{separator}", None

    def column_of(text: str) -> pl.Series:
        data = text.encode().replace(b"\n", line_end.encode())
        options = {"has_header": False, "separator": "\x02", "eol_char": separator, "schema": {"": pl.String}}
        return pl.read_csv(data, **options).to_series().rechunk()  # type: ignore[arg-type]

    has_quotes = '"' in text
    if separator == " " or not (has_quotes and ' "' in text):
        with suppress(pl.exceptions.ComputeError):
            cells = column_of(text)
    if cells is None:
        cells = column_of(_requoted(text, separator, after, strict))
    cells = cells.drop_nulls() if separator == " " else cells
    ends = (cells == _END).arg_true().to_numpy().astype(np.int64)
    starts, lines = np.append(0, ends[:-1] + 1), np.arange(1, len(ends) + 1)
    if has_quotes and len(ends) < text.count("\n"):
        lines = cells.str.count_matches(_END, literal=True).cum_sum().gather(ends).to_numpy().astype(np.int64)
        cells = cells.str.replace_all(line_end, "\n", literal=True)
    return Rows(cells, starts, ends - starts, lines + after)


def _requoted(text: str, separator: str, after: int, strict: bool) -> str:
    """With every field quoted as RFC 4180 asks. People leave spaces around quotes, and use them as letters."""

    def quoted(field: re.Match[str]) -> str:
        if field[1] is not None:
            return f'"{field[1]}"'
        if strict and separator != "\t" and field[0].startswith('"'):  # Tabs are mostly written without quoting.
            line = after + 1 + text.count("\n", 0, field.start())
            raise unreadable(f"Line {line} has a quotation mark that does not close its field.", [line])
        return '"{}"'.format(field[0].replace('"', '""'))

    stop, padding = re.escape(separator) + "\n", "" if separator == " " else " *+"
    return re.sub(rf'{padding}"((?:[^"]++|"")*+)"{padding}(?=[{stop}])|[^{stop}]+', quoted, text)


def _pieces(stream: TextIO, end: str | None) -> Iterator[str]:
    """Whole rows, a few at first and then many, up to a line that starts with `end`."""
    size = _FIRST
    while text := stream.read(size):
        lines = [text, stream.readline()]
        is_open = sum(line.count('"') for line in lines if '"' in line) % 2
        # A quote that is still open after a thousand lines is a stray one.
        while is_open and len(lines) < 1000 and (line := stream.readline()):
            lines.append(line)
            is_open = (is_open + line.count('"')) % 2
        text, size = "".join(lines), _PIECE
        if end and (last := f"\n{text}".find(f"\n{end}")) >= 0:
            yield text[:last] or "\n"
            return
        yield text if text.endswith("\n") else f"{text}\n"
    if end:
        raise unreadable(f"The file is cut short: it has no line {end!r}.")


def read_blocks(
    source: Source, separator: str, fields: list[int], after: int, end: str | None = None
) -> Iterator[Block]:
    """These fields of the rows below line `after`, up to a line that starts with `end`. Other fields must be empty.

    Empty rows are passed over. A row that does not fit the header is refused, unless it is a `#` comment, or is among
    notes that follow an empty line, start without a number and run to the end of the file.
    """
    offsets, last_line = np.array(fields), after
    misfit, misfit_line = None, 0  # The error for the first such row, held back while it may still begin the notes.
    with source.open_text() as stream:
        for _ in islice(stream, after):
            pass
        for text in _pieces(stream, end):
            rows = split(text, separator, after, strict=True)
            filled, misfits = _filled_and_misfits(rows, offsets)
            fitting = np.setdiff1d(filled, misfits, assume_unique=True) if len(misfits) else filled
            for row in misfits.tolist():
                line, cells = int(rows.lines[row]), rows[row]
                if not misfit and not _COMMENT.match(cells[0]):
                    misfit, misfit_line = _misfit(line, cells, separator, fields), line
                    earlier = filled[filled < row]
                    is_apart = line > 1 + (rows.lines[earlier[-1]] if len(earlier) else last_line)
                    if not is_apart or any(re.fullmatch(r"[-+\d.,eE]+", cell.strip()) for cell in cells[1:]):
                        raise misfit
                source.record.skipped_lines[line] = " ".join(cells).strip()[:60]
            if misfit and len(fitting) and rows.lines[fitting[-1]] > misfit_line:
                raise misfit
            yield Block(rows.lines[fitting], rows.starts[fitting], offsets, rows.cells)
            after, last_line = int(rows.lines[-1]), int(rows.lines[filled[-1]]) if len(filled) else last_line


def _filled_and_misfits(rows: Rows, fields: Ints) -> tuple[Ints, Ints]:
    """The rows that hold anything, and those of them that are too short or have something outside `fields`."""

    def are_filled(cells: pl.Series) -> pl.Series:
        return (cells.str.strip_chars(SPACES + _END) != "").fill_null(False)

    needed = fields[-1] + 1
    if len(fields) == needed and (rows.widths == needed).all() and are_filled(rows.cells.gather(rows.starts)).all():
        return np.arange(len(rows.starts)), np.empty(0, np.int64)
    places = are_filled(rows.cells).arg_true().to_numpy()
    owners = np.searchsorted(rows.starts, places, "right") - 1
    filled = np.flatnonzero(np.bincount(owners))
    astray = owners[~np.isin(places - rows.starts[owners], fields)]
    return filled, np.union1d(filled[rows.widths[filled] < needed], astray)


def _misfit(line: int, cells: list[str], separator: str, fields: list[int]) -> InvalidInput:
    needed, named = fields[-1] + 1, set(fields)
    if len(cells) >= needed:
        for column, cell in enumerate(cells[:needed]):
            if column not in named and cell.strip(SPACES):
                return unreadable(f"Line {line} has {cell[:40]!r} in column {column + 1}, which has no name.", [line])
    hint = " A decimal comma or a separator in a text needs quotes." if len(cells) > needed else ""
    start = separator.join(cells)[:40]
    return unreadable(f"Line {line} ({start!r}) has {len(cells)} fields, and the header has {needed}.{hint}", [line])
