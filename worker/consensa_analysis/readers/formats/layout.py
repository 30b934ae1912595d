"""Where the header and the columns lie among the first rows of a text file or a sheet."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from consensa.datasets import Upload
from consensa.wording import counted
from consensa_analysis.readers import names
from consensa_analysis.readers.blocks import SPACES
from consensa_analysis.readers.cells import MISSING, unnamed_columns
from consensa_analysis.readers.decimals import NUMBER
from consensa_analysis.readers.exports import recognise
from consensa_analysis.readers.formats.fields import split
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import ambiguous, no_rows, unreadable
from consensa_engine.arrays import Flags, Floats

_WHOLE = re.compile(r"\d+")


class Row(NamedTuple):
    line: int
    """The line on which it ends."""
    cells: list[str]
    filled: int
    extent: int
    """The cells up to the last that is filled."""

    @classmethod
    def of(cls, line: int, cells: list[str]) -> "Row":
        cells = [cell.strip(SPACES) for cell in cells]
        extent = next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)
        return cls(line, cells, len(cells) - cells.count(""), extent)

    @property
    def has_numbers(self) -> bool:
        return any(map(NUMBER.fullmatch, self.cells))


def rows_of(text: str, separator: str, after: int = 0) -> list[Row]:
    """The rows of a few lines of delimited text, which follow line `after`."""
    rows = split(text.removesuffix("\n") + "\n", separator, after)
    return [Row.of(line, rows[row]) for row, line in enumerate(rows.lines.tolist())]


class Layout(NamedTuple):
    header: list[str]
    columns: list[int]
    """The field that each name stands over. Other fields must be empty."""
    after: int
    """The last line above the data."""
    above: str = ""
    """The first cell of the row above the header."""


def find_layout(rows: list[Row], options: Upload, record: Record, unit: str = "Line", commas: bool = False) -> Layout:
    """Without `header_line`, the header is looked for. The molecule reader tells a header from a record itself."""
    rows, header_line = [row for row in rows if row.filled], options.header_line
    if not rows:
        raise unreadable(
            f"`header_line` is {header_line}, but nothing is there." if header_line else "The file is empty."
        )
    known = 0 if header_line is not None else _known_header(rows, options)
    top = _top(rows) if known is None else known
    head, body = rows[top], rows[top + 1 :]
    if not body and options.type != "molecules":
        raise no_rows()
    above = range(1, header_line) if header_line else [row.line for row in rows[:top]]
    record.add_rows([f"line {line}" for line in above], "above the table")
    if top:
        title = " ".join(filter(None, rows[0].cells))[:60]
        record.notes.append(f"Skipped {counted(top, unit.lower())} above the table, starting with {title!r}.")
    if header_line == 0 or (known is None and options.type != "molecules" and _is_data(head, body, unit, record.notes)):
        used = _used([head, *body])
        record.detected |= {} if top else {"header_line": 0}
        return Layout(unnamed_columns(len(used)), used, head.line - 1)
    if options.type != "molecules" and "\n" not in "".join(head.cells):
        record.detected["header_line"] = head.line
    header = ["", *head.cells] if body and _lacks_corner(head, body, commas) else head.cells
    if body and header[0] == "#" and len(header) == len(body[0].cells) + 1:  # As NumPy writes it.
        header = header[1:]
    used = [column for column in _used([Row.of(0, header), *body]) if column < len(header)]
    return Layout([header[column] for column in used], used, head.line, rows[top - 1].cells[0] if top else "")


def _known_header(rows: list[Row], options: Upload) -> int | None:
    """The row, if there is one, that heads a known export."""
    firsts = ["", *(next(filter(None, row.cells)) for row in rows)]
    for index, row in enumerate(rows[:-1]):
        could_head = row.filled > 1 and (index == 0 or not any(map(NUMBER.fullmatch, row.cells[:3])))
        if could_head and recognise(row.cells, firsts[index], firsts[index + 2], options.export):
            return index
    return None


def _used(rows: list[Row]) -> list[int]:
    width = max(row.extent for row in rows)
    return [i for i in range(width) if any(i < row.extent and row.cells[i] for row in rows)]


def _top(rows: list[Row]) -> int:
    """The first row that is about as wide as the table, and is no title or comment above a better header."""
    typical = sorted(rows, key=lambda row: (row.filled, row.extent))[-2 if len(rows) > 2 else 0]
    top = next(i for i, row in enumerate(rows) if 2 * row.filled > typical.filled)
    last_header = next((i for i in range(len(rows) - 2, top, -1) if _could_head(rows[i], rows[i - 1], typical)), top)
    while top < last_header and _is_preamble(rows[top], rows[top + 1], typical, rows[-1]):
        top += 1
    # A header may leave most columns unnamed; it is then all that stands directly above the first numbers.
    row, above = rows[top], rows[top - 1]
    if top and row.has_numbers and (above.cells == ["", "0"] or not above.has_numbers) and above.line == row.line - 1:
        starts_late = not above.cells[0] and row.cells[0]
        if (starts_late or typical.filled == 2) and not names.ID.fullmatch(row.cells[0]):
            return top - 1
    return top


def _could_head(row: Row, above: Row, typical: Row) -> bool:
    if row.filled < typical.filled - 1:
        return False
    apart = row.line > above.line + 1 and above.extent < row.extent
    return apart or not row.has_numbers or bool(names.ID.fullmatch(next(filter(None, row.cells))))


def _is_preamble(row: Row, below: Row, typical: Row, last: Row) -> bool:
    """Whether a row stands above the header.

    Such are a comment, a short line like `Date, 2024-01-05`, the titles of groups of columns, and words that an empty
    line sets apart from other words.
    """
    adjacent = below.line == row.line + 1
    if row.cells[0].startswith("#"):
        return below.cells[0].startswith("#") or (not below.has_numbers and row.extent != typical.extent)
    if row.filled <= 2 and row.extent < typical.extent:
        return not (adjacent and below.has_numbers and len(below.cells) == len(row.cells) + 1)
    spans_columns = "" in row.cells[1 : row.extent] and row.filled < below.filled
    if spans_columns and names.ID.fullmatch(below.cells[0]) and not names.ID.fullmatch(row.cells[0]):
        return not below.has_numbers
    return not adjacent and not below.has_numbers and last.has_numbers and not names.ID.fullmatch(row.cells[0])


def _lacks_corner(head: Row, body: list[Row], commas: bool) -> bool:
    """Whether the header is one field short because, as R writes it, the row names have no heading.

    Where `commas` separate, a decimal comma also makes rows longer, so the first cells must look like row names.
    """
    length = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if length != len(head.cells) + 1 or 2 * sum(row.extent > head.extent for row in body) < len(body):
        return False
    firsts, seconds = ([row.cells[i] for row in body if len(row.cells) > 1] for i in (0, 1))
    if commas and all(map(NUMBER.fullmatch, firsts)) and all(map(NUMBER.fullmatch, seconds)):
        counted = firsts == [str(number) for number in range(1, len(firsts) + 1)]
        return counted and length > 2 and not names.ID.fullmatch(head.cells[0])
    ids_are_first = (names.ID if commas else names.SURE_ID).fullmatch(head.cells[0]) and not _WHOLE.fullmatch(firsts[0])
    return not (ids_are_first and all(map(NUMBER.fullmatch, seconds)))


def _is_data(head: Row, body: list[Row], unit: str, notes: list[str]) -> bool:
    """Whether the first row is no header."""
    columns = _numbers_in(head.cells, body[0].cells)
    if not columns:
        return False
    are_data = _reads_as_data(head.cells, [row.cells for row in body], columns)
    start = f"{unit} {head.line} holds numbers ({', '.join(head.cells[i] for i in columns[:3])})"
    if are_data is None:
        raise ambiguous(
            f"{start}, which may be the columns' names or data. Give `header_line={head.line}` if they are names, or "
            "`header_line=0` if the file has no header."
        )
    notes.append(
        f"{start}, which were read as data. If they are the columns' names, give `header_line={head.line}`."
        if are_data
        else f"{start}, which were read as the columns' names. If they are data, give `header_line=0`."
    )
    return are_data


def _numbers_in(head: list[str], below: list[str]) -> list[int]:
    """The columns in which a number stands over a number. None of them, if anything else marks a header."""
    corner = next((cell for cell, under in zip(head, below, strict=False) if cell or under), "")
    if len(head) == len(below) - 1 or not corner or any(map(names.ID.fullmatch, head)):
        return []
    columns = [i for i, cell in enumerate(below[: len(head)]) if NUMBER.fullmatch(cell) and head[i] not in MISSING]
    return columns if all(NUMBER.fullmatch(head[i]) for i in columns) else []


def _reads_as_data(head: list[str], body: list[list[str]], columns: list[int]) -> bool | None:
    """By the numbers in these columns, beside the rows below. None if they may be names: of times, doses or bands."""
    numbers, rows = [head[i] for i in columns], [row for row in body if len(row) > columns[-1]]
    heading, rest = _floats([head], columns)[0], _floats(rows, columns[:50])
    stems = {names.stem(row[0]) for row in (head, body[0])}
    labelled, count, steps = columns[0] > 0, len(heading), np.diff(heading)
    mirrored = min(len(rest), count - 1)
    if (
        len(set(numbers)) < count
        or (labelled and len(stems) == 1)
        or (mirrored > 1 and np.array_equal(heading[1 : 1 + mirrored], rest[:mirrored, 0]))
    ):
        return True
    whole = all(map(_WHOLE.fullmatch, numbers))
    counts = whole and heading[0] in ((0, 1) if count > 2 else (0,)) and (steps == 1).all()
    if whole and (count > 2 or counts) and not any(_WHOLE.fullmatch(body[0][i]) for i in columns):
        return False
    ordered, usual = bool(_ordered(heading)), 2 * _ordered(rest).sum() > len(rest)
    inside = (np.fmin.reduce(rest) <= heading[:50]) & (heading[:50] <= np.fmax.reduce(rest))
    fits, ascends = inside.mean() >= 0.5, count > 2 and (steps > 0).all()
    if not usual and ((counts and count > 2) or (ordered and count >= 8)):
        return False
    if labelled and ascends:
        return False if not inside.any() and np.allclose(steps, steps[0]) else None
    if whole:
        alike = count == 1 or heading.max() == 1 or (fits and len(rest) >= 5 and (usual or not ascends))
        return True if alike and not counts else None
    return True if count < 8 or not ordered else None


def _floats(rows: list[list[str]], columns: list[int]) -> Floats:
    def value(cell: str) -> float:
        plain = cell.replace(",", ".").replace("−", "-")
        return float(plain) if NUMBER.fullmatch(plain) and plain.count(".") < 2 else np.nan

    return np.array([[value(row[i]) for i in columns] for row in rows])


def _ordered(values: Floats) -> Flags:
    steps = np.diff(values)
    return np.asarray((steps >= 0).all(axis=-1) | (steps <= 0).all(axis=-1))
