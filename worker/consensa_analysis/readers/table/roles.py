"""Which columns of a table hold its ids, its numbers and its descriptions."""

import re

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.decimals import CENSORED
from consensa_analysis.readers.ids import id_candidates, id_column
from consensa_analysis.readers.table.decimal_mark import scan_numbers
from consensa_analysis.readers.table.numeric_labels import numeric_labels, unnamed_id
from consensa_analysis.readers.table.scan import Scan, is_whole

_MISWRITTEN = (
    r"(?i)^([-+−]?[\d.,]*\d[.,]\d{3}[.,]\d+|[-+−]?\d*[.,]\d+(e[-+]?\d+)?|\([\d.,]+\)|[\d.,]+-|[-+]?inf(inity)?"
    r"|[\uff0e-\uff19]+|[-+]?[\d.]+e\+?\d{3,}|#[\pL/0 ¡]+[!?])$"
)
"""Numbers under the other decimal mark, in accountants' brackets, in full-width digits, infinite, or #DIV/0!."""
_WITH_UNIT = r"^([$€£]\s*[\d.,]+|[-+−~]?\d[\d.,]*\s*([%°µμ\pL][\pL/%²³ ]*|(±|\+/-|\().*))$"
"""Numbers with a currency, a unit or an error."""
_MANY_WORDS = 21


def scan_columns(cells: Cells, options: Upload, by_columns: bool) -> Scan:
    """Scan those that may hold numbers, and keep the text of those that may hold ids or labels."""
    record, first = cells.record, cells.first
    undecided = np.array([column for column in record.undecided() if column not in cells.strings], np.int64)
    unread = undecided[np.isnan(first.numbers(undecided, ".")).all(axis=0)].tolist()[:200]
    texts = dict(zip(unread, first.columns(unread), strict=True))
    keep = {
        *id_candidates(cells),
        *(column for column, text in texts.items() if not text.str.contains(r"^\W*\d").any()),
    }
    if not by_columns:
        keep |= {*record.having("annotation"), *cells.named(names.LABEL)[:200], *cells.strings}
    worded = [column for column, text in texts.items() if _is_surely_text(cells, column, text)]
    columns = sorted({*undecided.tolist(), *record.having("feature")} - set(worded))
    return scan_numbers(cells, options, columns, keep - set(record.having("feature", "unused")))


def _is_surely_text(cells: Cells, column: int, first_cells: pl.Series) -> bool:
    """Many different words show it. A wide table's first block has few rows, which do if the column is the ids'."""
    name = cells.header[column]
    could_be_result = first_cells[0] in MISSING or re.search(CENSORED, first_cells[0])
    holds_ids = column == 0 and (not name or names.ID.fullmatch(name)) and not could_be_result
    enough = min(_MANY_WORDS, len(first_cells)) if holds_ids else _MANY_WORDS
    return first_cells.n_unique() >= enough and first_cells.str.contains(r"^\pL").all()


def text_columns(cells: Cells, scan: Scan, by_columns: bool) -> set[int]:
    """Of the columns without a role, those in which most filled cells are words, and not failed measurements."""
    undecided = set(cells.record.undecided())
    texts = undecided - set(scan.columns.tolist())
    for column in undecided & scan.odd_by_column.keys():
        words = scan.odd_by_column[column].filter(~pl.col("censored"))["text"]
        n_censored, n_numbers = len(scan.odd_by_column[column]) - len(words), scan.n_numbers(column)
        words, n_miswritten = words.filter(~words.str.contains(_MISWRITTEN)), words.str.contains(_MISWRITTEN).sum()
        n_numbers += int(n_miswritten)
        mostly_words = len(words) > n_numbers + n_censored or (len(words) > 0 and not n_numbers)
        if mostly_words and not _has_failed(cells, scan, column, words, by_columns):
            texts.add(column)
    return texts


def _has_failed(cells: Cells, scan: Scan, column: int, words: pl.Series, by_columns: bool) -> bool:
    """Whether a column's words stand for measurements that failed, so that each is an error and none a label."""
    name = cells.header[column]
    if not column or names.LABEL.fullmatch(name) or words.n_unique() > 2:
        return False
    if words.str.contains(names.FAILURE).all() and (len(words) == scan.height or scan.n_numbers(column)):
        return True
    neighbours = {names.stem(other) for other in cells.header[column - 1 : column + 2 : 2]}
    is_sample = by_columns and re.search(r"\d", name) and names.stem(name) in neighbours
    return bool(is_sample) or not is_whole(scan.column(column))


def assign_id(cells: Cells, scan: Scan, texts: set[int], by_columns: bool) -> int | None:
    """The column that names the rows, by the names of the columns or else by their values."""

    def is_measured(column: int) -> bool:
        name = cells.header[column]
        if column in texts or column in cells.record.roles or not name or names.KEY.fullmatch(name):
            return False
        return bool(column or names.AMOUNT.fullmatch(name)) or not is_whole(scan.column(0))

    column, reason = id_column(cells, list(filter(is_measured, id_candidates(cells)))), "its name or place"
    if column is None and not _is_bare_square(cells, scan):
        column, reason = unnamed_id(cells, scan, texts, by_columns), "a different value in each row"
    if column is not None and column not in cells.record.roles:
        cells.record.assign([column], "id", reason)
    return column


def assign_descriptions(cells: Cells, scan: Scan, id: int | None, by_columns: bool) -> None:
    """Give a role to each column of text, of nothing or of numbers that are no measurements."""
    record = cells.record
    texts = sorted(text_columns(cells, scan, by_columns))
    record.assign(texts, "annotation", "holds text")
    numeric = record.undecided()
    unfilled = [numeric[i] for i in np.flatnonzero(np.isnan(scan.part(numeric, [0, -1])).all(axis=0))]
    unfilled = [column for column in unfilled if not scan.n_numbers(column) and scan.height > 1]
    empty = [column for column, text in zip(unfilled, cells.text(unfilled), strict=True) if (text == "").all()]
    record.assign(empty, "unused", "empty")
    labels = [] if _is_bare_square(cells, scan) else numeric_labels(cells, scan, id, record.undecided(), by_columns)
    record.assign(labels, "annotation", "named or numbered like a label")
    outcome = "were left out, as they seem to describe the rows" if by_columns else "were read as annotations"
    texts = [column for column in texts if not names.LABEL.fullmatch(cells.header[column])]
    findings = {
        f"The numeric columns {{}} {outcome}. To use one, name it in `feature_columns`.": labels,
        "Left out the empty columns {}.": empty,
        "The columns {} mix numbers with words or units, or have the type of text, so they were read as text.": [
            column for column, text in zip(texts, cells.first.columns(texts), strict=True) if _is_mixed(text)
        ],
    }
    record.notes += [finding.format(record.listed(columns)) for finding, columns in findings.items() if columns]


def _is_mixed(text: pl.Series) -> bool:
    """Whether text has much of a number about it."""
    filled = (text != "").sum()
    return (
        5 * text.str.contains(r"^[-+−<>]?[\d.,]*\d$").sum() > filled or 2 * text.str.contains(_WITH_UNIT).sum() > filled
    )


def _is_bare_square(cells: Cells, scan: Scan) -> bool:
    """The first column of a distance matrix without names may well count up from 0."""
    return len(cells.header) == scan.height == len(scan.columns) and scan.values[0, 0] == scan.values[-1, -1] == 0
