"""Columns of numbers that are no measurements: ids, classes, codes and the details of genes."""

import re

import numpy as np

from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.table.scan import Scan, is_whole


def numeric_labels(cells: Cells, scan: Scan, id: int | None, numeric: list[int], by_columns: bool) -> list[int]:
    """Those among `numeric` that their names or their values give away."""
    labels = _by_name(cells, scan, numeric, by_columns)
    if not by_columns:
        labels |= _by_values(cells, scan, [column for column in numeric if column not in cells.floats])
    # In a square matrix, the columns are named after the rows, whatever those are called.
    rows = set(cells.column(id)) if labels and id is not None and scan.height <= len(cells.header) else set()
    return sorted(column for column in labels if cells.header[column] not in rows)


def _by_name(cells: Cells, scan: Scan, numeric: list[int], by_columns: bool) -> set[int]:
    """Some names count only over integers. One that most columns share, as in `ID_1`, says nothing."""

    def named(*patterns: re.Pattern[str]) -> set[int]:
        return {column for pattern in patterns for column in cells.named(pattern)}.intersection(numeric)

    if by_columns:
        sure, likely = named(names.FEATURE_DETAIL), named(names.KEY)
        if cells.named(names.CHROMOSOME) or cells.named(names.AXIS):
            sure |= named(names.POSITION)
        likely |= {
            column for column in named(names.LABEL) if len(np.unique(scan.column(column))) <= min(10, scan.height // 3)
        }
    else:
        sure, likely = named(names.SURE_ID, names.OUTCOME), named(names.KEY, names.OWNER, names.LABEL, names.CHROMOSOME)
    if len(likely) > 2 and 2 * len(likely) > len(numeric):
        likely = {column for column in likely if not re.search(r"\d", cells.header[column])}
    if 0 in numeric and not cells.header[0]:
        likely.add(0)
    return sure | {column for column in likely if is_whole(scan.column(column))}


def _by_values(cells: Cells, scan: Scan, numeric: list[int]) -> set[int]:
    """Those that count ten rows or more, or whose integers are padded with zeros, unless most columns are so."""
    height = min(10, len(cells.first.lines))
    start = scan.part(numeric, slice(height))
    counting = [numeric[i] for i in np.flatnonzero((np.diff(start, axis=0) == 1).all(axis=0) & (scan.height >= 10))]
    codes = {column for column in counting[:20] if (np.diff(scan.column(column)) == 1).all()}
    codes = {column for column in codes if not names.VARIABLE.fullmatch(cells.header[column])}
    if whole := [numeric[i] for i in np.flatnonzero((np.floor(start) == start).any(axis=0))]:
        padded = cells.first.text(range(height), whole).str.contains(r"^0[0-9]+$").to_numpy().reshape(height, -1)
        codes |= {whole[i] for i in np.flatnonzero(padded.any(axis=0))}
    return codes if 2 * len(codes) <= len(numeric) else set()
