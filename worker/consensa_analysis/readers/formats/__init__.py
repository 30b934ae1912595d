"""Opening a tabular file: its format gives the cells, then a known export and the user give them roles."""

import re
from pkgutil import resolve_name
from typing import cast

from consensa_analysis.readers import choices, exports
from consensa_analysis.readers.archives import file_sizes
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.ids import id_column, keep_only_id
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import Source, unreadable

_BINARY = {b"PAR1": "parquet", b"\x93NUMPY": "npy", b"\xd0\xcf\x11\xe0": "excel"}
_FOREIGN = {b"%PDF": "a PDF", b"\x89PNG": "an image", b"\xff\xd8\xff": "an image"}
_FOREIGN |= {b"ARROW1\0": "a Feather file", b"PK\3\4": "a zip archive"}
_FOREIGN |= {b"RDX3\n": "an R data file", b"X\n\0\0": "an R data file"}
_TEXT = {
    "gct": r"\"?#1\.[23]\"?[\s,;]*\n",
    "res": r"(?i)\"?Description\"?[\t,;]\"?Accession\"?[\t,;]+[^\s,;].*\n.*\n\"?\d{1,12}[\t,; \"]*\n",
    "phylip": r"\s*+\d{1,9}[ \t]*\n\s*+[^\n,;\t]+(\t[-\d.eE]*)*+\n[^\n,;]*[ \t]-?\d[-+\d.eE]*[ \t]*(\n|$)",
    "geo": r"\"?!(Series|Sample|series_matrix)_",
    "arff": r"(?i)(\s*%.*\n)*+\s*@relation\b",
    "records": r"\s*(\[\s*[\[{\]]|\{\s*\")",
}
_READERS = {
    "arff": "arff:read_arff",
    "delimited": "delimited:read_delimited",
    "excel": "excel:read_excel",
    "gct": "expression:read_gct",
    "geo": "expression:read_geo",
    "npy": "typed:read_npy",
    "parquet": "typed:read_parquet",
    "phylip": "phylip:read_phylip",
    "records": "records:read_records",
    "res": "expression:read_res",
}
"""By format, the module and function that give its cells. Each is imported when it is first needed."""
_NOT_ITEMS = 100
"""Rows or columns that may turn out to hold units, totals, notes or descriptions."""


def binary_format(source: Source) -> str | None:
    """None for text, and for an archive that is neither a workbook nor an .npz."""
    if not source.is_zip:
        format = next((name for magic, name in _BINARY.items() if source.start.startswith(magic)), None)
        return format if b"\0" in source.start else None  # A header may start with the gene PAR1.
    sizes = file_sizes(source)
    is_workbook = any(name.startswith("xl/workbook") or name == "content.xml" for name in sizes)
    is_npz = sizes and all(name.endswith(".npy") for name in sizes)
    if not (is_workbook or is_npz):
        return None
    source.check_size(sum(sizes.values()))
    return "excel" if is_workbook else "npy"


def opening(source: Source) -> str:
    """The first text of a file in none of the binary formats."""
    for magic, what in _FOREIGN.items():
        if source.start.startswith(magic):
            raise unreadable(f"The file is {what}, not a table. Save the table as CSV, TSV, Excel or Parquet.")
    with source.open_text() as stream:
        return stream.read(2**16)


def format_of(source: Source) -> str:
    """By the content: an instrument's `.xls` is often tab-separated text, and a `.gct` may lack its first lines."""
    if binary := binary_format(source):
        return binary
    text = opening(source)
    if not text.strip():
        raise unreadable("The file is empty.")
    if 4 * text.count("\0") > len(text) or re.search(r"[\x01-\x08\x0e-\x19]", text):
        raise unreadable("The file is not text, nor in a known format. If it is text, name its `encoding`.")
    if re.match(r"(?i)\s*<(!doctype|html|\?xml|table)", text):
        raise unreadable("The file is a web page or XML, not a table. Save the table as CSV, TSV or xlsx.")
    if source.options.header_line is not None and re.match(_TEXT["phylip"], text):
        return "delimited"
    otherwise = "records" if source.suffix in (".json", ".jsonl", ".ndjson") else "delimited"
    return next((name for name, pattern in _TEXT.items() if re.match(pattern, text)), otherwise)


def read_cells(source: Source) -> Cells:
    """The file's cells, which are made once. A pass over them stops where they hold more items than the limit."""
    if "cells" in source.kept:
        return cast(Cells, source.kept["cells"])
    record = source.record = Record(format_of(source))
    cells: Cells = resolve_name(f"{__name__}.{_READERS[record.format]}")(source)
    cells.wanted_rows = choices.wanted_rows(source.options)
    export = exports.declare(cells, source)
    options = source.options
    choices.choose_columns(record, options)
    if export:
        exports.clean(cells, export)
    if options.use_columns:
        keep_only_id(cells, "not named in `use_columns`")
    if cells.wanted_rows:
        choices.choose_rows(cells, id_column(cells) or 0, options)
    is_by_columns = (options.items or cells.items) == "columns"
    if is_by_columns and not options.replicates:
        source.check_items(len(record.having("feature") + record.undecided()) - _NOT_ITEMS)
    elif not options.replicates:
        cells.check_height = lambda height: source.check_items(height - _NOT_ITEMS)
    source.kept["cells"] = cells
    return cells
