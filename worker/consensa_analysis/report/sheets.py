"""Tables as files."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pydantic_core

from consensa_engine.arrays import Floats

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, list[Any]]
"""Lists of equal length, of Python's own text, numbers, flags and None."""

NamedColumns = Iterable[tuple[str, list[Any]]]
"""Such lists with their names, one at a time."""

MatrixRows = Callable[[int, int], Floats]
"""Gives the rows of a square matrix from `start` up to `stop`."""

LARGE_MATRIX = 1000
"""Beyond this many items, a square matrix is fetched on request only."""

FORMULA = re.compile(r"\A(?![+-]?(\d+(\.\d+)?([eE][+-]?\d+)?)?\Z)(?=\s*[=+\-@]|[\t\r])|(?<=[;\t\n\r])(?=[\" ]*[=@])")
"""Where a formula starts: in the cell, or after what a spreadsheet of another locale takes for a separator."""


def columns_of(entries: Sequence[object], *names: str) -> Columns:
    """A row for each entry, and a column for each named attribute."""
    return {name: [getattr(entry, name) for entry in entries] for name in names}


def columns_from_rows(rows: Sequence[Sequence[Any]], *names: str) -> Columns:
    """Each row has a cell for each name."""
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def without_empty_columns(columns: Columns) -> Columns:
    return {name: cells for name, cells in columns.items() if set(cells) != {None}}


def rows_at(columns: Columns, rows: Sequence[int]) -> Columns:
    """These rows of a table, in this order."""
    return {name: [values[row] for row in rows] for name, values in columns.items()}


def inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return FORMULA.sub("'", text)


def sheet_csv(columns: Columns) -> bytes:
    """The table as CSV that a spreadsheet can open safely."""
    return marked(csv_line(columns) + csv_lines([csv_column(values) for values in columns.values()]))


def sheet_json(columns: Columns) -> bytes:
    """Columns by name, with the text exactly as it is."""
    return pydantic_core.to_json(columns, inf_nan_mode="null")


def streamed_json(columns: Callable[[], NamedColumns]) -> Iterator[bytes]:
    """As `sheet_json`, a column at a time. A name that is taken gets underscores, since JSON holds each once."""
    taken = set[str]()
    for name, values in columns():
        yield b"," if taken else b"{"
        while name in taken:
            name += "_"
        taken.add(name)
        yield sheet_json({name: values})[1:-1]
    yield b"}"


def matrix_columns(ids: list[str], rows: MatrixRows) -> NamedColumns:
    """The columns of `matrix_csv`, for a symmetric matrix."""
    yield "id", ids
    for id, row in _matrix_rows(ids, rows):
        yield id, row.tolist()


def matrix_csv(ids: list[str], rows: MatrixRows) -> Iterator[bytes]:
    """A square matrix, with the ids as header and first column. NaN is left empty."""
    yield marked(csv_line(["id", *ids]))
    for id, row in _matrix_rows(ids, rows):
        yield csv_line([id, ""]).removesuffix(b"\r\n") + csv_numbers(row) + b"\r\n"


def matrices_npy(ids: list[str], matrices: Sequence[MatrixRows]) -> Iterator[bytes]:
    """The numbers of several `matrix_csv` in NumPy's format, as little-endian float64."""
    header, shape = io.BytesIO(), (len(matrices), len(ids), len(ids))
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": shape})
    yield header.getvalue()
    for rows in matrices:
        for _, row in _matrix_rows(ids, rows):
            yield row.astype("<f8", copy=False).tobytes()


def _matrix_rows(ids: list[str], rows: MatrixRows) -> Iterator[tuple[str, Floats]]:
    step = max(1, 2**20 // len(ids))
    for start in range(0, len(ids), step):
        stop = min(start + step, len(ids))
        yield from zip(ids[start:stop], rows(start, stop), strict=True)


def csv_numbers(values: Floats, missing: bytes = b"") -> bytes:
    """Separated by commas, each with the fewest digits that give it back exactly."""
    return pydantic_core.to_json(values.tolist())[1:-1].replace(b"NaN", missing)


def marked(start: bytes, rest: bytes = b"") -> bytes:
    """A file's start. Excel reads UTF-8 only after a byte-order mark, which pandas and R skip; ASCII needs none."""
    return start if start.isascii() and rest.isascii() else codecs.BOM_UTF8 + start


def csv_line(texts: Iterable[str]) -> bytes:
    """One row of text as CSV."""
    out = io.StringIO()
    csv.writer(out).writerow(map(inert, texts))
    return out.getvalue().encode()


def csv_column(values: Sequence[Any] | Floats) -> "pl.Series":
    """A column for `csv_lines`. None, NaN and empty text all become empty cells."""
    import polars as pl  # A job lists its files without loading it.

    column = pl.Series(values, strict=False)
    if column.dtype == pl.Boolean:
        return column.cast(pl.String).str.to_titlecase()
    if column.dtype == pl.String:
        suspects = column.str.contains(r"^\W|[=@]").arg_true()
        return column.scatter(suspects, [inert(text) for text in column[suspects]]).replace("", None)
    return column.fill_nan(None) if column.dtype.is_float() else column


def csv_lines(columns: Sequence["pl.Series"]) -> bytes:
    """The rows of these columns as CSV, without a header."""
    import polars as pl

    out = io.BytesIO()
    frame = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    frame.write_csv(out, include_header=False, line_terminator="\r\n")
    return out.getvalue()
