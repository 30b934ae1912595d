"""Which columns of a table hold its ids, its numbers and its descriptions."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import listing
from consensa_engine.arrays import Flags
from consensa_worker.readers import names
from consensa_worker.readers.cells import Cells
from consensa_worker.readers.ids import id_candidates, id_column
from consensa_worker.readers.table.scan import Scan, is_whole
from consensa_worker.readers.table.signs import sign_columns
from consensa_worker.readers.table.unnamed_ids import unnamed_id

_MISWRITTEN = (
    r"^([-+−]?[\d.,]*\d[.,]\d{3}[.,]\d+|[-+−]?\d*[.,]\d+(e[-+]?\d+)?|\([\d.,]+\)|[\d.,]+-|[-+]?inf(inity)?"
    r"|[\uff0e-\uff19]+|[-+]?[\d.]+e\+?\d{3,})$"
)
"""Numbers under the other decimal mark, in accountants' brackets, in full-width digits, or infinite."""
_WITH_UNIT = r"^([$€£]\s*[\d.,]+|[-+−~]?\d[\d.,]*\s*([%°µμ\pL][\pL/%²³ ]*|(±|\+/-|\().*))$"
"""Numbers with a currency, a unit or an error."""


@dataclass(frozen=True)
class Roles:
    id: int | None
    numbers: list[int]
    texts: list[int]
    signs: list[int]
    by_columns: bool
    """Whether the items are the columns of numbers."""
    notes: list[str]


def likely_texts(cells: Cells, options: Upload) -> set[int]:
    """The columns whose text is worth keeping while the numbers are read."""
    first = cells.first
    wordy = np.isnan(first.numbers(".")).all(axis=0) & np.isnan(first.numbers(",")).all(axis=0)
    columns = np.flatnonzero(wordy).tolist()[:200]
    lettered = [i for i, text in zip(columns, first.columns(columns), strict=True) if text.str.contains(r"\pL").any()]
    described = cells.find_each(options.annotation_columns)
    named = cells.named(names.LABEL)[:200] if (options.items or cells.items) != "columns" else []
    return {*id_candidates(cells, options), *cells.textual, *described, *named, *lettered}


def assign(cells: Cells, found: Scan, options: Upload, by_columns: bool) -> Roles:
    """A column holds numbers if at least half of its filled cells are numbers, and it is not an id or a label."""
    described = set(cells.find_each(options.annotation_columns)) | cells.textual
    chosen = set(cells.find_each(options.feature_columns))
    declared = (chosen | cells.numeric) - (described - chosen)
    (wordy, mixed), signs = _text_columns(found), sign_columns(cells, found, described | declared)
    measured = {column for column in id_candidates(cells, options) if _is_measured(cells, found, column, wordy)}
    id, notes = id_column(cells, options, {*declared, *signs, *measured}), list[str]()
    free = sorted(set(range(len(cells.header))) - declared - described - {id, *signs})
    # The first column of a bare distance matrix may well count up from 0.
    square = len(free) == found.height and found.row(0)[0] == found.row(found.height - 1)[-1] == 0
    if id is None and not square:
        id = unnamed_id(cells, found, free, wordy, by_columns, notes)
        free = [column for column in free if column != id]
    empty = (found.blanks == found.height) & (found.height > 1)
    numeric = [column for column in free if not wordy[column] and not empty[column]]
    texts = [column for column in free if wordy[column]]
    labels = [] if square else _labels(cells, found, id, numeric, by_columns)
    outcome = "were left out, as they seem to describe the rows" if by_columns else "were read as annotations"
    findings = {
        f"The numeric columns {{}} {outcome}. To use one, name it in `feature_columns`.": labels,
        "Left out the empty columns {}.": [column for column in free if empty[column]],
        "The columns {} mix numbers with words or units, so they were read as text.": [
            column for column in texts if mixed[column] and not names.LABEL.fullmatch(cells.header[column])
        ],
    }
    for finding, columns in findings.items():
        if columns:
            notes.append(finding.format(listing([cells.header[i] or f"column {i + 1}" for i in columns])))
    numbers = sorted((declared | set(numeric)) - {id, *labels})
    return Roles(id, numbers, sorted({*texts, *labels, *described} - declared - {id}), signs, by_columns, notes)


def _text_columns(found: Scan) -> tuple[Flags, Flags]:
    """The columns that hold text, and those among them that have much of a number about them."""
    words = found.per_column(found.words)
    censored = found.per_column(found.odd) - words
    miswritten, with_units = (
        found.per_column(found.words.filter(pl.col("text").str.contains(f"(?i){pattern}")))
        for pattern in (_MISWRITTEN, _WITH_UNIT)
    )
    numbers = found.n_numbers + miswritten
    wordy = (words - miswritten > numbers + censored) | ((numbers == 0) & (words > 0))
    return wordy, (4 * (numbers + censored) > words) | (2 * with_units > words)


def _is_measured(cells: Cells, found: Scan, column: int, wordy: Flags) -> bool:
    """Whether a column holds measurements, though its name or place suggests ids."""
    name = cells.header[column]
    leads = not column and is_whole(found.column(0)) and not names.AMOUNT.fullmatch(name)
    return not (wordy[column] or not name or names.KEY.fullmatch(name) or leads)


def _labels(cells: Cells, found: Scan, id: int | None, numeric: list[int], by_columns: bool) -> list[int]:
    """The numeric columns that are no measurements. A name that most columns share, as in `ID_1`, says nothing."""
    if by_columns:
        placed = cells.named(names.CHROMOSOME) or cells.named(names.AXIS)
        always, if_whole = [names.FEATURE_DETAIL, *([names.POSITION] if placed else [])], [names.KEY]
    else:
        always, if_whole = [names.SURE_ID, names.OUTCOME], [names.KEY, names.OWNER, names.LABEL, names.CHROMOSOME]
    sure, likely = ({i for name in group for i in cells.named(name)} & set(numeric) for group in (always, if_whole))
    if len(likely) > 2 and 2 * len(likely) > len(numeric):
        likely = {column for column in likely if not re.search(r"\d", cells.header[column])}
    likely |= {0} if 0 in numeric and not cells.header[0] else set()
    labels = sure | {column for column in likely if is_whole(found.column(column))}
    labels |= set() if by_columns else set(_codes(cells, found, numeric))
    # In a square matrix, the columns are named after the rows, whatever those are called.
    rows = set(cells.column(id)) if id is not None and found.height <= len(cells.header) else set()
    return sorted(column for column in labels if cells.header[column] not in rows)


def _codes(cells: Cells, found: Scan, columns: list[int]) -> list[int]:
    """Those that count ten rows or more, or whose integers are padded with zeros: no measurement does either."""
    start = found.parts[0][: min(10, len(cells.first.lines)), columns]
    counting = np.flatnonzero((np.diff(start, axis=0) == 1).all(axis=0) & (found.height >= 10))
    codes = [columns[i] for i in counting[:20] if (np.diff(found.column(columns[i])) == 1).all()]
    codes = [column for column in codes if not names.VARIABLE.fullmatch(cells.header[column])]
    text = cells.first.text(np.add.outer(np.arange(len(start)) * len(cells.header), columns).ravel().astype(np.int64))
    padded = text.str.contains(r"^0[0-9]+$").to_numpy().reshape(start.shape).any(axis=0)
    found_codes = codes + [columns[i] for i in np.flatnonzero(padded)]
    return found_codes if 2 * len(set(found_codes)) <= len(columns) else []
