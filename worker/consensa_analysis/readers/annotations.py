"""Reading a table of text by item id, or a CLS file, whose labels go by position."""

import numpy as np
import polars as pl

from consensa.datasets import Contents, DatasetType, Facts, Upload
from consensa_analysis.data.table import Table
from consensa_analysis.readers import decimals
from consensa_analysis.readers.cells import MISSING, Annotations, Cells, read_cells
from consensa_analysis.readers.facts import even_text
from consensa_analysis.readers.formats import binary_format, opening
from consensa_analysis.readers.formats.cls import is_cls, read_cls
from consensa_analysis.readers.ids import check_ids, id_column, row_numbers
from consensa_analysis.readers.repeats import same_spelling
from consensa_analysis.readers.source import Source, no_rows


def read(source: Source, type: DatasetType = "annotations") -> tuple[Contents, Table]:
    if source.suffix == ".cls" or (not binary_format(source) and is_cls(opening(source))):
        text = read_cls(source.text)
        ids, facts, notes = row_numbers(len(next(iter(text.values())))), Facts(counts={"by_position": 1}), []
    else:
        cells, facts = read_cells(source), Facts()
        if not len(cells.text(range(len(cells.header)))[0]):
            raise no_rows()
        index = id_column(cells, source.options) or 0
        ids, notes = cells.column(index), cells.notes
        check_ids(ids, cells, index, cells.lines)
        text = annotations_of(cells, [other for other in range(len(cells.header)) if other != index], source.options)
        if length := even_text(text):
            facts.counts["even_text"] = length
    contents = Contents(
        type=type,
        n_items=len(ids),
        n_features=0,
        first_ids=ids[:10],
        annotations=list(text),
        facts=facts,
        warnings=notes,
    )
    return contents, Table(ids, [], np.empty((len(ids), 0)), text)


def annotations_of(cells: Cells, columns: list[int], options: Upload) -> Annotations:
    """The columns that hold anything, by name."""
    names = cells.titles(columns)
    found = {
        name: labels(_with_points(text, cells), options) for name, text in zip(names, cells.text(columns), strict=True)
    }
    return {name: values for name, values in found.items() if any(values)}


def _with_points(text: pl.Series, cells: Cells) -> pl.Series:
    """A column of numbers with decimal commas, such as ages, gets decimal points."""
    filled = text.filter(~text.is_in(list(MISSING)))
    if cells.separator == "," or not filled.str.contains(r"^-?[0-9]+(,[0-9]+)?$").all():
        return text
    return text if filled.str.contains(decimals.pattern(".")).all() else text.str.replace(",", ".", literal=True)


def labels(text: pl.Series, options: Upload) -> list[str | None]:
    """None where missing. `none` and `-` are left as they are: they can be a treatment or a test's result."""
    markers = [*MISSING - {"None", "none", "NONE", "-"}, *(options.missing_values or [])]
    return same_spelling(text).set(text.is_in(markers), None).to_list()
