"""Writes table.xls, the table of test_formats.py in Excel's old format. Needs xlwt."""

from pathlib import Path

import xlwt

ROWS = [["id", "x", "y", "class"], ["007", 1 / 3, 2e-12, 1], ["1.10", None, -4, 2], ["NA", 1234.567, 6e20, 1]]

book = xlwt.Workbook()
sheet = book.add_sheet("data")
for row, cells in enumerate(ROWS):
    for column, cell in enumerate(cells):
        sheet.write(row, column, cell)
book.save(Path(__file__).with_name("table.xls"))
