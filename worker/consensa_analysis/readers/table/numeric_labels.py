"""Columns of numbers that are no measurements: ids, classes, codes and the details of genes."""

import re

import numpy as np

from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.repeats import are_distinct
from consensa_analysis.readers.table.scan import Scan, is_whole
from consensa_engine.arrays import Floats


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
    codes = {column for column in codes if not _names_measurement(cells.header[column], by_columns=False)}
    if whole := [numeric[i] for i in np.flatnonzero((np.floor(start) == start).any(axis=0))]:
        padded = cells.first.text(range(height), whole).str.contains(r"^0[0-9]+$").to_numpy().reshape(height, -1)
        codes |= {whole[i] for i in np.flatnonzero(padded.any(axis=0))}
    return codes if 2 * len(codes) <= len(numeric) else set()


def unnamed_id(cells: Cells, scan: Scan, texts: set[int], by_columns: bool) -> int | None:
    """A column of distinct text, or else a first column of numbers that are unlike the rest."""
    notes, candidates = cells.record.notes, sorted(texts)[:20]
    for column, text in zip(candidates, cells.text(candidates), strict=True):
        is_label = column and names.LABEL.fullmatch(cells.header[column])
        if len(text) > 2 and not is_label and are_distinct(text) and "" not in text:
            return column
    numeric = [column for column in cells.record.undecided() if column not in texts]
    if numeric[:1] != [0] or len(numeric) < 2 or names.LABEL.fullmatch(cells.header[0]):
        return None
    first = scan.column(0)
    if by_columns and names.AXIS.fullmatch(cells.header[0]):
        return 0
    if len(first) < 3 or np.isnan(first).any() or len(np.unique(first)) < len(first):
        return None
    rest, steps = scan.part(numeric[1:50], slice(10_000)), np.diff(first)
    whole = 0 not in cells.floats and is_whole(first) and first.min() >= 0
    # Rows of samples may be sorted by a measurement. Rows of a spectrum or a time course follow its axis.
    is_sample = names.VARIABLE.fullmatch(cells.header[0]) and cells.header[0][-1].isdigit()
    axis = by_columns and not is_sample and len(first) >= 5 and np.ptp(steps) < 0.05 * np.abs(steps).min()
    start = f"Column {cells.name(0)} holds a different {'whole number' if whole else 'number'} in each row"
    is_typed = cells.record.format in ("npy", "parquet") and not by_columns
    unlike = _are_ids(first, rest, is_typed) and not _names_measurement(cells.header[0], by_columns)
    if axis or (whole and (cells.text([0])[0].str.contains("^0[0-9]").any() or unlike)):
        notes.append(f"{start}, so it was read as the ids. If it is a measurement, name it in `feature_columns`.")
        return 0
    if whole:
        notes.append(f"{start}, and was read as a measurement. If it holds the ids, name it in `id_column`.")
    return None


def _names_measurement(name: str, by_columns: bool) -> bool:
    return bool(names.VARIABLE.fullmatch(name) or (not by_columns and names.COVARIATE.fullmatch(name)))


def _are_ids(first: Floats, rest: Floats, is_typed: bool) -> bool:
    """Distinct integers that count up or alone are huge; unless typed as numbers, also if alone ascending or whole."""
    steps = np.diff(first)
    count_up = len(first) >= 5 and (steps == 1).all()
    are_huge = first.min() >= 10_000 and not (np.abs(rest) > first.min() / 20).any()
    ascend = len(first) >= 10 and (steps > 0).all() and not (np.diff(rest, axis=0) > 0).all(axis=0).any()
    alone_whole = len(first) >= 20 and not any(map(is_whole, rest.T))
    return bool(count_up or are_huge or (not is_typed and (ascend or alone_whole)))
