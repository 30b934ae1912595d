"""Workbooks: xlsx, xls, xlsb and ods."""

import re
import zipfile
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl
from xlsxwriter.utility import xl_cell_to_rowcol

from consensa.wording import listing
from consensa_analysis.readers.blocks import SPACES, Block
from consensa_analysis.readers.cells import Cells, folded
from consensa_analysis.readers.formats.layout import Row, find_layout
from consensa_analysis.readers.source import Source, ambiguous, unreadable

_FILLED = r'<(?:\w+:)?c (?:[^<>]* )?r="[A-Z]{1,3}\d{1,9}"(?:[^<>]*[^/<>])?><[^/]'
_ERROR = re.compile(rb'<c r="([A-Z]{1,3}[1-9]\d*)"[^<>]* t="e"[^<>]*>(?:<f[^<]*(?:</f>)?)?<v>(#[ -;=-~]*)</v>')


def read_excel(source: Source) -> Cells:
    try:
        book = fastexcel.read_excel(source.file.read_bytes())
        name = source.record.detected["sheet"] = _choose(book, source)
        xml = _checked_xml(source, name)
        errors = _ERROR.findall(xml) if b't="e"' in xml else []
        text = _text(book, name, [(*xl_cell_to_rowcol(cell.decode()), error.decode()) for cell, error in errors])
    except (fastexcel.FastExcelError, zipfile.BadZipFile, ElementTree.ParseError, KeyError, StopIteration) as error:
        reason = str(error).partition("\n")[0]
        raise unreadable(f"The workbook is damaged or has a password: {reason}.") from error
    except BaseException as error:
        # The library panics on some damaged xls files, with a class that cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise unreadable("The workbook is damaged or cut short.") from error
    skipped = max((source.options.header_line or 0) - 1, 0)
    head = text.slice(skipped, max(8, min(300, 2**16 // max(text.width, 1)))).iter_rows()
    rows = [Row.of(skipped + line, list(row)) for line, row in enumerate(head, 1)]
    layout = find_layout(rows, source.options, source.record, "Row")
    body = text.slice(layout.after)
    filled = body.select(pl.all() != "").to_numpy()
    used = np.flatnonzero(filled.any(axis=0) | np.isin(np.arange(text.width), layout.columns))
    named = dict(zip(layout.columns, layout.header, strict=True))
    kept = np.flatnonzero(filled.any(axis=1))
    block = Block(kept + layout.after + 1, kept, used * body.height, pl.concat(body.get_columns(), rechunk=True))
    header = [named.get(column, "") for column in used.tolist()]
    return Cells(header, lambda: [block], source.record, unit="Row", above=layout.above)


def _choose(book: fastexcel.ExcelReader, source: Source) -> str:
    """The sheet that the user named or numbered, or the only one that holds a table."""
    names, wanted = book.sheet_names, source.options.sheet
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = wanted if wanted in names else (numbered | {folded(name): name for name in names}).get(folded(wanted))
        if name is None:
            raise unreadable(f"The workbook has no sheet {wanted!r}. Its sheets are {listing(names, 20)}.")
        return name
    if len(names) == 1:
        return names[0]
    for name in names:
        _checked_xml(source, name)
    sheets = [book.load_sheet(name, header_row=None, n_rows=300, dtypes="float") for name in names]
    tables = [sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1 and sheet.visible == "visible"]
    tables = [sheet for sheet in tables if sum(sheet.to_polars().count().row(0)) > 1] or tables
    if len(tables) != 1:
        raise ambiguous(f"The workbook has the sheets {listing(names, 20)}. Choose one with `sheet`.")
    source.record.notes.append(f"Read the sheet {tables[0].name!r}, the only one with a table.")
    return tables[0].name


def _checked_xml(source: Source, name: str) -> bytes:
    """An xlsx sheet's XML, for its cells such as #DIV/0!, which the library reports only through pyarrow.

    The library fills in the whole rectangle around a sheet's cells, so one that lies far from the rest is refused.
    """
    if not source.is_zip:
        return b""
    with zipfile.ZipFile(source.file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return b""
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
        xml = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
    cells = pl.Series([xml.decode(errors="replace")]).str.extract_all(_FILLED)[0]
    letters, numbers = (cells.str.extract(part).unique().to_list() for part in (r'r="([A-Z]+)', r'r="[A-Z]+(\d+)'))
    height = max(map(int, numbers), default=0)
    last_letters = max(letters, key=lambda column: (len(column), column), default="A")
    width = xl_cell_to_rowcol(f"{last_letters}1")[1] + 1
    if height * width > max(2**22, 4 * len(numbers) * len(letters)):
        far = f"[A-Z]+{height}" if height * len(letters) > width * len(numbers) else rf"{last_letters}\d+"
        cell = cells.str.extract(f'r="({far})"').drop_nulls()[-1]
        raise unreadable(f"Cell {cell} of the sheet {name!r} lies far from the table. Delete it.")
    source.check_size(8 * height * width)
    return xml


def _text(book: fastexcel.ExcelReader, name: str, errors: list[tuple[int, int, str]]) -> pl.DataFrame:
    """Every cell as text. The library rounds numbers as it writes them, so their digits come from a second reading."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    shown = sheet.to_polars()
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    if shown.is_empty():
        raise unreadable(f"The sheet {name!r} is empty.")
    text, number = pl.col("text"), pl.col("number")
    rounded = text.cast(pl.Float64, strict=False) != number
    whole = pl.when(rounded).then(number.cast(pl.String)).otherwise(text)
    both = pl.DataFrame({"text": pl.concat(shown.get_columns()), "number": pl.concat(exact.get_columns())})
    date = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
    cells = both.select(whole.fill_null("").str.strip_chars(SPACES).str.replace(date, "$1")).to_series()
    left = sheet.selected_columns[0].absolute_index
    if errors := [error for error in errors if error[0] < shown.height and 0 <= error[1] - left < shown.width]:
        rows, columns, texts = zip(*errors, strict=True)
        cells = cells.scatter((np.array(columns) - left) * shown.height + rows, texts)
    return pl.DataFrame({str(i): cells.slice(i * shown.height, shown.height) for i in range(shown.width)})
