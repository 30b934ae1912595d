"""Finding the ids of a table by their values, where no column's name marks them."""

import numpy as np

from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.repeats import are_distinct
from consensa_analysis.readers.table.scan import Scan, is_whole
from consensa_engine.arrays import Floats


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
    variable = names.VARIABLE.fullmatch(cells.header[0])
    is_sample = variable and cells.header[0][-1].isdigit()
    axis = by_columns and not is_sample and len(first) >= 5 and np.ptp(steps) < 0.05 * np.abs(steps).min()
    start = f"Column {cells.name(0)} holds a different {'whole ' * bool(whole)}number in each row"
    unlike = _are_ids(first, rest) and not variable
    if axis or (whole and (cells.text([0])[0].str.contains("^0[0-9]").any() or unlike)):
        notes.append(f"{start}, so it was read as the ids. If it is a measurement, name it in `feature_columns`.")
        return 0
    if whole:
        notes.append(f"{start}, and was read as a measurement. If it holds the ids, name it in `id_column`.")
    return None


def _are_ids(first: Floats, rest: Floats) -> bool:
    """Distinct integers that count up, that alone ascend, that alone are whole, or that alone are huge."""
    steps = np.diff(first)
    return bool(
        (len(first) >= 5 and (steps == 1).all())
        or (len(first) >= 10 and (steps > 0).all() and not (np.diff(rest, axis=0) > 0).all(axis=0).any())
        or (len(first) >= 20 and not any(map(is_whole, rest.T)))
        or (first.min() >= 10_000 and not (np.abs(rest) > first.min() / 20).any())
    )
