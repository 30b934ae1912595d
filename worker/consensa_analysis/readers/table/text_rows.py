"""Rows that are no measurements (units, footnotes, counters, annotations), and words that are mistakes."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.wording import listing
from consensa_analysis.readers import decimals, names
from consensa_analysis.readers.annotations import labels
from consensa_analysis.readers.cells import Annotations, Cells
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import unreadable
from consensa_analysis.readers.table.roles import Roles
from consensa_analysis.readers.table.scan import Scan, is_whole
from consensa_engine.arrays import Flags

_NO_ID = re.compile(r"|-|\W*(units?|text)\W*", re.IGNORECASE)
_FAULT = r"(?i)^(#|[-+]?inf(inity)?$|err(or)?\b|fail)"
_LABEL = r"\pL|\d[-/:]\d|^\+"
"""A letter, a date or a time, or a test's plus."""
_PHRASE = re.compile(r"^[*#]|\s")
_EDGE = 20
"""The rows at either end in which footnotes and labels are looked for."""


def sort_rows(
    cells: Cells, found: Scan, role: Roles, row_names: pl.Series, options: Upload, notes: list[str]
) -> tuple[Flags, Annotations]:
    """Which rows hold measurements and, where the items are columns, what the other rows say of them."""
    odd, kept = found.odd_in(role.numbers), np.ones(found.height, bool)

    def has_no_number(row: int) -> bool:
        return bool(np.isnan(found.row(row)[role.numbers]).all())

    is_bare = found.height > 1 and _NO_ID.fullmatch(row_names[0]) and has_no_number(0)
    if is_bare and not odd.filter(pl.col("row") == 0)["censored"].any():
        kept[0] = False
        notes.append(f"Skipped the units on {cells.unit.lower()} {cells.lines[0]}.")
    # Footnotes are set apart by an empty line, and each has a phrase in place of an id and nothing beside it.
    end = found.height
    for row in range(found.height - 1, max(found.height - _EDGE, 0), -1):
        if not _PHRASE.search(row_names[row]) or row in odd["row"] or not has_no_number(row):
            break
        end = row if cells.lines[row] > cells.lines[row - 1] + 1 else end
    if end < found.height:
        kept[end:] = False
        notes.append(f"Skipped the notes below the table, starting with {row_names[end][:60]!r}.")
    if (counters := row_names.is_in(names.READ_COUNTERS)).any():
        kept &= ~counters.to_numpy()
        notes.append(f"Left out the rows {listing(row_names.filter(counters).to_list())}, which count no gene's reads.")
    if not role.by_columns or cells.numeric or role.id is None:
        return kept, {}
    rows = [row for row in _annotating(odd, found, role, row_names) if kept[row]]
    kept[rows] = False
    titles = made_unique([row_names[row] or f"row {cells.lines[row]}" for row in rows])
    if rows:
        notes.append(f"The rows {listing(titles)} were read as annotations, not as features.")
    texts = cells.rows(rows, role.numbers)
    return kept, {title: labels(text, options) for title, text in zip(titles, texts, strict=True)}


def _annotating(odd: pl.DataFrame, found: Scan, role: Roles, row_names: pl.Series) -> Iterator[int]:
    """Rows of words, and rows of integers at either end that are named like labels."""
    text = pl.col("text")
    words = odd.filter(~pl.col("censored") & ~text.str.contains(_FAULT) & text.str.contains(_LABEL))
    counts = np.bincount(words["row"].to_numpy(), minlength=found.height)
    edges = {*range(min(_EDGE, found.height)), *range(max(found.height - _EDGE, 0), found.height)}
    for row in sorted(edges | set(np.flatnonzero(counts > 1).tolist())):
        named = names.LABEL.fullmatch(row_names[row])
        if named or counts[row] > 1:
            numbers = found.row(row)[role.numbers]
            if (named and is_whole(numbers)) or counts[row] > np.isfinite(numbers).sum():
                yield row


def check_words(cells: Cells, words: pl.DataFrame, width: int, mark: str, by_columns: bool) -> None:
    """Refuse any word that is left among the numbers."""
    if words.is_empty():
        return
    row, column, text = words.row(0)[:3]
    in_row = (words["row"] == row).sum()
    if decimals.parse(pl.Series([text]), "." if mark == "," else ",")[0] is not None:
        advice = f"The decimal mark was taken to be a {'comma' if mark == ',' else 'point'}; `decimal` sets it."
    elif in_row > 1 and 2 * in_row > width and not by_columns:
        advice = (
            "The whole row is text. If it is a second header or holds units, remove it or give `header_line`; "
            "if it describes samples that are in columns, give `items=columns`."
        )
    else:
        advice = (
            "Correct it, or list it in `missing_values`. If the column holds no measurements, name it in "
            "`annotation_columns` or `id_column`."
        )
    more = f" ({len(words):,} such cells in all)" if len(words) > 1 else ""
    raise unreadable(f"{cells.place(row, column)}: {text[:60]!r} is not a finite number{more}. {advice}")
