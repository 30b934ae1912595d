"""Reading a table of text by item id, or a CLS file, whose labels go by position."""

from collections.abc import Collection

import numpy as np
import polars as pl

from consensa.datasets import Contents, Facts, Upload
from consensa_analysis.data.table import Table
from consensa_analysis.readers import decimals
from consensa_analysis.readers.cells import MISSING, MISSING_LABELS, Annotations, Cells
from consensa_analysis.readers.facts import even_text
from consensa_analysis.readers.formats import binary_format, opening
from consensa_analysis.readers.formats.cls import is_cls, read_cls
from consensa_analysis.readers.ids import read_ids, row_numbers
from consensa_analysis.readers.repeats import same_spelling
from consensa_analysis.readers.source import Source, no_rows
from consensa_analysis.readers.tabular import read_cells


def read(source: Source) -> tuple[Contents, Table]:
    if source.suffix == ".cls" or (not binary_format(source) and is_cls(opening(source))):
        source.record.format, text = "cls", read_cls(source.text, source.record.notes)
        ids, facts = row_numbers(len(next(iter(text.values())))), Facts(counts={"by_position": 1})
    else:
        cells, facts, record = read_cells(source), Facts(), source.record
        if not len(cells.text([*record.undecided(), *record.having("id", "annotation", "feature"), 0])[0]):
            raise no_rows()
        ids = read_ids(cells, otherwise=next(iter(record.undecided()), None))
        record.assign([*record.undecided(), *record.having("feature")], "annotation", "the dataset's type")
        text = annotations_of(cells, record.having("annotation"), source.options)
        if length := even_text(text):
            facts.counts["even_text"] = length
    contents = Contents(
        type="annotations",
        n_items=len(ids),
        n_features=0,
        first_ids=ids[:10],
        annotations=list(text),
        facts=facts,
    )
    return contents, Table(ids, [], np.empty((len(ids), 0)), text)


def annotations_of(cells: Cells, columns: list[int], options: Upload) -> Annotations:
    """The columns that hold anything, by name. The others are recorded as empty."""
    annotations: Annotations = {}
    for column, text in zip(columns, cells.text(columns), strict=True):
        is_typed = column in cells.strings
        values = labels(text if is_typed else _with_points(text, cells), options, {""} if is_typed else MISSING_LABELS)
        if any(values):
            annotations[cells.record.titles[column]] = values
        else:
            cells.record.assign([column], "unused", "empty")
    return annotations


def _with_points(text: pl.Series, cells: Cells) -> pl.Series:
    """A column of numbers with decimal commas, such as ages, gets decimal points."""
    filled = text.filter(~text.is_in(list(MISSING)))
    if cells.separator == "," or not filled.str.contains(r"^-?[0-9]+(,[0-9]+)?$").all():
        return text
    return text if filled.str.contains(decimals.pattern(".")).all() else text.str.replace(",", ".", literal=True)


def labels(text: pl.Series, options: Upload, missing: Collection[str] = MISSING_LABELS) -> list[str | None]:
    """None where missing."""
    return same_spelling(text).set(text.is_in([*missing, *(options.missing_values or [])]), None).to_list()
