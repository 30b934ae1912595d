"""Rows that hold no measurements: units, footers, counters, totals, and the classes of samples in columns."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.table.scan import Scan, is_whole
from consensa_engine.arrays import Floats

_NO_ID = re.compile(r"|-|\W*(units?|text)\W*", re.IGNORECASE)
_LABEL = r"\pL|\d[-/:]\d|^\+"
"""A letter, a date or a time, or a test's plus."""
_PHRASE = re.compile(r"^[*#]|\s")
_EDGE = 20
"""The rows at either end in which footers and labels are looked for."""
_MOST_STATISTICS = 8
_STATISTICS: dict[str, Callable[..., Any]] = {
    "min": np.ma.min,
    "max": np.ma.max,
    "median": np.ma.median,
    "n|count": np.ma.count,
    r"s\.?d|st": partial(np.ma.std, ddof=1),
}
"""By the start of their names."""


def other_rows(cells: Cells, scan: Scan, row_names: pl.Series, numeric: list[int]) -> dict[str, list[int]]:
    """By the reason to leave them out."""
    odd = scan.odd_in(numeric)
    censored = set(odd["row"].filter(odd["censored"]).unique()) if len(odd) else set()

    def has_no_value(row: int) -> bool:
        return row not in censored and bool(np.isnan(scan.part(numeric, [row])).all())

    has_units = scan.height > 1 and _NO_ID.fullmatch(row_names[0]) and has_no_value(0)
    tail = dict(enumerate(row_names.tail(_EDGE).to_list(), max(scan.height - _EDGE, 0)))
    remarks = {row for row, name in tail.items() if _PHRASE.search(name) and has_no_value(row)}
    remarks -= {row for row in remarks if re.search(r"\d$", tail[row]) and row in odd["row"]}
    return {
        "units": [0] if has_units else [],
        "reads that belong to no gene": row_names.is_in(names.READ_COUNTERS).arg_true().to_list(),
        "below the table": list(range(_footer_start(cells, tail, remarks), scan.height)),
    }


def _footer_start(cells: Cells, tail: dict[int, str], remarks: set[int]) -> int:
    """A footer is the last rows that are named like limits, or those below an empty row if none is like an item."""
    rows, lines = list(tail), cells.lines
    sure = remarks | {row for row, name in tail.items() if names.FOOTER.fullmatch(name)}
    sure |= {row for row, name in tail.items() if name and _is_plain_statistic(name)}
    for start in (row for row in rows[1:] if lines[row] > lines[row - 1] + 1):
        below = set(range(start, rows[-1] + 1))
        others = [tail[row] for row in sorted(below - sure) if not names.STATISTIC.fullmatch(tail[row])]
        are_numbered = all(re.search(r"\d", tail[row]) for row in range(rows[0], start))
        are_unlike = not others or (are_numbered and not re.search(r"\d", "".join(others)))
        if are_unlike or names.FOOTER.fullmatch(tail[start]):
            if below & sure:
                return start
            cells.record.notes.append(
                f"The rows {listing([tail[row] for row in sorted(below)])} lie apart below the rest, and were read as "
                "data. If they are a footer, delete them, or give them the role `unused` in `reading`."
            )
    data = (row for row in rows if not (names.FOOTER.fullmatch(tail[row]) or tail[row] in names.READ_COUNTERS))
    return max(data, default=rows[0]) + 1


def describing_rows(cells: Cells, scan: Scan, row_names: pl.Series, numeric: list[int], by_columns: bool) -> list[int]:
    """The rows that say something of each column, such as its class or dose. Among items they stand at an end."""
    top = row_names.head(_EDGE).to_list()
    edges = dict(enumerate(top)) | dict(enumerate(row_names.tail(_EDGE).to_list(), max(scan.height - _EDGE, 0)))
    words, text = scan.odd_in(numeric), pl.col("text")
    if len(words):
        words = words.filter(~pl.col("censored") & ~text.str.contains(names.FAILURE) & text.str.contains(_LABEL))
        words = words.group_by("row").agg(text.len(), kinds=text.n_unique())
    worded = {row: (count, kinds) for row, count, kinds, *_ in words.iter_rows()}
    are_features_numbered = scan.height > 100 or 2 * sum(bool(re.search(r"\d", name)) for name in top) > len(top)

    def describes(row: int) -> bool:
        name, (n_words, kinds) = edges.get(row, ""), worded.get(row, (0, 0))
        if names.FOOTER.fullmatch(name):
            return True
        is_label = bool(names.LABEL.fullmatch(name))
        is_design = bool(names.DESIGN.fullmatch(name) or (are_features_numbered and names.COVARIATE.fullmatch(name)))
        if not (is_label or is_design or (by_columns and n_words > 1)):
            return False
        numbers = scan.part(numeric, [row])[0]
        numbers = numbers[~np.isnan(numbers)]
        if not by_columns:
            return n_words > len(numbers) or 2 * len(set(numbers)) <= len(numbers)
        has_failed = kinds <= 2 and not is_whole(numbers)
        return is_design or (is_label and is_whole(numbers)) or (n_words > len(numbers) and not has_failed)

    if by_columns:
        return list(filter(describes, sorted(edges.keys() | worded.keys())))
    start = next((row for row in range(len(top)) if not describes(row)), 0)
    stop = next((row + 1 for row in range(scan.height)[::-1][:_EDGE] if not describes(row)), scan.height)
    return [*range(start), *range(stop, scan.height)]


def take_annotation_rows(cells: Cells, row_names: pl.Series, rows: list[int]) -> list[int]:
    """Make annotations of these rows and of those that the user wants so. Returns them all."""
    if cells.wanted_rows:
        titles = cells.row_titles(row_names, range(len(row_names)))
        roles = [cells.wanted_rows.get(title) for title in titles]
        rows = [row for row, role in enumerate(roles) if role == "annotation" or (role is None and row in rows)]
    headings = made_unique([row_names[row] or f"row {cells.lines[row]}" for row in rows])
    for heading, text in zip(headings, cells.rows(rows, range(len(cells.header))), strict=True):
        cells.column_annotations[heading] = text.to_list()
    return rows


def without_totals(cells: Cells, scan: Scan, row_names: pl.Series, numeric: list[int]) -> Scan:
    """Leave out the rows, and then the columns, that summarise the others."""
    record, reason = cells.record, "a total or statistic of the others"
    rows = _summaries(row_names, lambda: scan.part(numeric), record.notes)
    scan = scan.only(cells.leave_out(row_names, {reason: rows}))
    places = _summaries([cells.header[column] for column in numeric], lambda: scan.part(numeric).T, record.notes)
    if columns := [numeric[place] for place in places if numeric[place] not in record.roles]:
        record.assign(columns, "unused", reason)
        record.notes.append(f"Columns left out ({reason}): {record.listed(columns)}.")
    return scan


def _summaries(titles: pl.Series | list[str], values_of: Callable[[], Floats], notes: list[str]) -> list[int]:
    """A true total or mean on top, or statistics at the end of which the first is true. Values are had if need be."""
    count, last = len(titles), list(titles[-_MOST_STATISTICS:])
    if count > 2 and titles[0] and names.TOTAL.fullmatch(titles[0]) and _are_totals(*np.split(values_of(), [1])):
        return [0]
    for size in range(min(len(last), count - 2), 0, -1):
        # `N` and `Se` alone may be elements, whatever their values.
        if all(map(names.STATISTIC.fullmatch, last[-size:])) and any(map(_is_plain_statistic, last[-size:])):
            body, end = np.split(values_of(), [count - size])
            totals = [row for row, name in enumerate(last[-size:]) if names.TOTAL.fullmatch(name)]
            # An empty total is no proof that a summary follows.
            is_total = 0 in totals and (size == 1 or not np.isnan(end[0]).all())
            if (is_total or _is_statistic(last[-size], end[0], body)) and _are_totals(end[totals], body):
                return list(range(count - size, count))
    for place in (count - 1, 0) if count > 3 else ():
        if names.TOTAL_PHRASE.fullmatch(titles[place]) and _is_sum(values_of(), place):
            return [place]
    if named := [name for name in last if name and _is_plain_statistic(name)]:
        notes.append(f"{named[-1]!r} was kept, as it is not that statistic of the others, or more data follow it.")
    return []


def _is_plain_statistic(name: str) -> bool:
    return bool(names.TOTAL.fullmatch(name) or names.ORDER_STATISTIC.fullmatch(name))


def _is_statistic(name: str, row: Floats, body: Floats) -> bool:
    """Whether the row has values, and all are the statistic of the body that it is named after, but for rounding."""
    filled = ~np.isnan(row)
    return bool(filled.any()) and any(
        np.ma.allclose(row[filled], statistic(np.ma.masked_invalid(body[:, filled]), axis=0), rtol=0.005, atol=0.005)
        for start, statistic in _STATISTICS.items()
        if re.match(start, name, re.IGNORECASE)
    )


def _is_sum(values: Floats, row: int) -> bool:
    """Whether all of the row's values are the sums of the other rows, give or take rounding."""
    others = np.nansum(values, axis=0) - values[row]
    return bool(np.isclose(values[row], others, rtol=0.005).all())


def _are_totals(rows: Floats, body: Floats) -> bool:
    """Whether at least half of each row's values are the body's sums or means, give or take rounding."""
    sums = np.nansum(body, axis=0)
    means = sums / np.maximum((~np.isnan(body)).sum(axis=0), 1)
    fits = np.isclose(rows, sums, rtol=0.02) | np.isclose(rows, means, rtol=0.02, atol=0.005)
    return bool((2 * fits.sum(axis=1) >= (~np.isnan(rows)).sum(axis=1)).all())
