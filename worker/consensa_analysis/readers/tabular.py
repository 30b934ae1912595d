"""Opening a tabular file: its format gives the cells, then a known export and the user give them roles."""

from importlib import import_module
from typing import cast

from consensa_analysis.readers import choices, exports
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats import format_of
from consensa_analysis.readers.ids import id_column
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import Source

_NOT_ITEMS = 100
"""Rows or columns that may turn out to hold units, totals, notes or descriptions."""


def read_cells(source: Source) -> Cells:
    """The file's cells, which are made once. A pass over them stops where they hold more items than the limit."""
    if "cells" in source.kept:
        return cast(Cells, source.kept["cells"])
    record = source.record = Record(format_of(source))
    cells: Cells = import_module(f"consensa_analysis.readers.formats.{record.format}").read(source)
    cells.wanted_rows = choices.wanted_rows(source.options)
    export = exports.declare(cells, source)
    options = source.options
    choices.choose_columns(record, options)
    if export:
        exports.clean(cells, export)
    if options.use_columns:
        if not record.having("id") and (column := id_column(cells)) is not None:
            record.assign([column], "id", "its name or place")
        record.assign(record.undecided(), "unused", "not named in `use_columns`")
    if cells.wanted_rows:
        choices.choose_rows(cells, id_column(cells) or 0)
    is_by_columns = (options.items or cells.items) == "columns"
    if is_by_columns and not options.replicates:
        source.check_items(len(record.having("feature") + record.undecided()) - _NOT_ITEMS)
    elif not options.replicates:
        cells.check_height = lambda height: source.check_items(height - _NOT_ITEMS)
    source.kept["cells"] = cells
    return cells
