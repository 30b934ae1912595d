"""From the text of a column or row that describes the items to an annotation."""

from collections.abc import Collection

import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers import decimals
from consensa_analysis.readers.cells import MISSING, MISSING_LABELS, Annotations, Cells
from consensa_analysis.readers.repeats import same_spelling


def annotations_of(cells: Cells, columns: list[int], options: Upload) -> Annotations:
    """The columns that hold anything, by name. The others are recorded as empty."""
    annotations: Annotations = {}
    for column, text in zip(columns, cells.text(columns), strict=True):
        if any(values := annotation(text, cells, options, is_typed=column in cells.strings)):
            annotations[cells.record.titles[column]] = values
        else:
            cells.record.assign([column], "unused", "empty")
    return annotations


def annotation(text: pl.Series, cells: Cells, options: Upload, is_typed: bool = False) -> list[str | None]:
    """Of some of a table's cells. Those that have the type of text in the file are taken as they are."""
    if is_typed:
        return labels(text, options, missing={""})
    return labels(text if cells.separator == "," else _with_points(text, options), options)


def labels(text: pl.Series, options: Upload, missing: Collection[str] = MISSING_LABELS) -> list[str | None]:
    """None where missing."""
    return same_spelling(text).set(text.is_in([*missing, *(options.missing_values or [])]), None).to_list()


def _with_points(text: pl.Series, options: Upload) -> pl.Series:
    """Numbers with decimal commas, such as ages, get decimal points."""
    if not text.str.contains(",", literal=True).any():
        return text
    filled = text.filter(~text.is_in([*MISSING, *(options.missing_values or [])]))
    are_numbers = filled.str.contains(r"^-?[0-9]+(,[0-9]+)?$").all()
    may_be_thousands = filled.str.contains(decimals.pattern(".")).all()
    return text.str.replace(",", ".", literal=True) if are_numbers and not may_be_thousands else text
