"""Tables as one Excel workbook, in which text is always text."""

import io
import math
import re
from collections.abc import Iterable
from typing import Any

import xlsxwriter

from consensa_analysis.report.sheets import Columns

_ROWS, _COLUMNS = 1_048_575, 16_384
"""What a sheet holds below its header. A larger table goes on over further sheets."""


def workbook(tables: Iterable[tuple[str, Columns]]) -> bytes:
    """An .xlsx file with a sheet for each named table."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, columns in tables:
            names = list(columns)
            height = max(map(len, columns.values()), default=0)
            for top in range(0, max(height, 1), _ROWS):
                for left in range(0, max(len(names), 1), _COLUMNS):
                    part = {header: columns[header][top : top + _ROWS] for header in names[left : left + _COLUMNS]}
                    _fill(book.add_worksheet(_title(name, book.sheetnames)), part, bold)
    return out.getvalue()


def _fill(sheet: Any, columns: Columns, header_format: Any) -> None:
    sheet.freeze_panes(1, 1)
    sheet.set_column(0, max(len(columns) - 1, 0), 14)
    sheet.set_row(0, None, header_format)
    for row, cells in enumerate([list(columns), *zip(*columns.values(), strict=True)]):
        for column, cell in enumerate(cells):
            _write(sheet, row, column, cell)


def _title(name: str, taken: Iterable[str]) -> str:
    """A sheet's title as Excel allows it: short, plain, and unlike any other in either case."""
    plain = re.sub(r"[^\w .-]", "_", name)
    used = {title.lower() for title in taken}
    titles = [plain[:31], *(f"{plain[:25]} ({number})" for number in range(2, len(used) + 2))]
    return next(title for title in titles if title.lower() not in used)


def _write(sheet: Any, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float):
        if math.isfinite(cell):
            sheet.write_number(row, column, cell)
    elif cell is not None:
        text = str(cell)
        if text.startswith("<r>"):  # The library would take this for its own markup, unless it comes in pieces.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)
