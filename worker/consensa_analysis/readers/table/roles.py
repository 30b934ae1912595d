"""Which columns of a table hold its ids, its numbers and its descriptions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.wording import listing
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.ids import id_candidates, id_column
from consensa_analysis.readers.table.numeric_labels import numeric_labels
from consensa_analysis.readers.table.scan import Scan, is_whole
from consensa_analysis.readers.table.signs import sign_columns
from consensa_analysis.readers.table.unnamed_ids import unnamed_id
from consensa_engine.arrays import Flags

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
    """Columns that hold the `<` and `>` of another."""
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
    wordy, mixed = _text_columns(found)
    signs = sign_columns(cells, found, described | declared)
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
    labels = [] if square else numeric_labels(cells, found, id, numeric, by_columns)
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
