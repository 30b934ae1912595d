"""Finding the column that names the rows."""

from collections.abc import Collection

import numpy as np
import polars as pl

from consensa.errors import InvalidInput
from consensa.wording import listing
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.decimals import LIKE_NUMBER
from consensa_analysis.readers.repeats import are_distinct, repeated

NUMBERED = "No column holds ids, so the rows are numbered from 1. To choose one, give `id_column`."


def id_candidates(cells: Cells) -> list[int]:
    """The columns whose text `id_column` will look at."""
    named = dict.fromkeys([0, *cells.named(names.SURE_ID)[:3], *cells.named(names.ID)[:3]])
    return cells.record.having("id") or [column for column in named if column not in cells.record.roles]


def id_column(cells: Cells, features: Collection[int] = ()) -> int | None:
    """The column that has the role. Failing that, the first of these that has no other, and is not in `features`:

    an unnamed first column, unless it holds row numbers beside named ids; a column named like `id` or `sample_id`;
    a first column that is unnamed or holds text; any column named like an identifier, if its cells differ.
    """
    if given := cells.record.having("id"):
        return given[0]
    candidates = [column for column in id_candidates(cells) if column not in features]
    text = dict(zip(candidates, cells.text(candidates), strict=True))
    distinct = [column for column in text if are_distinct(text[column])]
    unnamed = 0 in text and not cells.header[0]
    if unnamed:
        # pandas and R write the rows' numbers, which sorting and filtering leave in any order.
        named = [column for column in distinct if names.SURE_ID.fullmatch(cells.header[column])]
        named += [column for column in distinct if column and not text[column].str.contains(LIKE_NUMBER).all()]
        if named and text[0].str.contains("^(0|[1-9][0-9]*)$").all():
            return named[0]
        if not _counts_rows(text[0]):
            return 0
    sure = [column for column in text if names.SURE_ID.fullmatch(cells.header[column])]
    if sure := sure or [column for column in distinct if names.SAMPLE.fullmatch(cells.header[column])]:
        first_is_id = 0 in distinct and names.ID.fullmatch(cells.header[0]) and not _counts_rows(text[0])
        return 0 if first_is_id else next((column for column in sure if column in distinct), sure[0])
    if 0 in text and not names.LABEL.fullmatch(cells.header[0]):
        if unnamed or names.ID.fullmatch(cells.header[0]):
            return 0
        mostly_words = 2 * text[0].str.contains(LIKE_NUMBER).sum() < (text[0] != "").sum()
        if mostly_words and (0 in distinct or 2 * text[0].n_unique() > len(text[0])):
            return 0
    return next((column for column in distinct if names.ID.fullmatch(cells.header[column])), None)


def read_ids(cells: Cells, otherwise: int | None = None) -> list[str]:
    """The rows' ids, from the column that `id_column` finds, else from the column `otherwise`, else their numbers."""
    column = id_column(cells)
    column = otherwise if column is None else column
    if column is None:
        cells.record.notes.append(NUMBERED)
        return row_numbers(len(cells.lines)).to_list()
    cells.record.roles.setdefault(column, ("id", "its name or place"))
    check_ids(cells, column)
    return cells.column(column)


def keep_only_id(cells: Cells, reason: str) -> None:
    """Of the columns without a role, leave all but that of the ids unused."""
    if (column := id_column(cells)) is not None:
        cells.record.roles.setdefault(column, ("id", "its name or place"))
    cells.record.assign(cells.record.undecided(), "unused", reason)


def row_numbers(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).cast(pl.String)


def check_ids(cells: Cells, column: int) -> None:
    """Refuse empty and repeated ids."""
    (text,), lines = cells.text([column]), cells.lines
    if (empty := text.index_of("")) is not None:
        message = f"{cells.place(empty, column)} is empty. Fill it in, or give `id_column`."
        raise InvalidInput("missing_id", message, lines=lines[(text == "").to_numpy()].tolist())
    if not are_distinct(text):
        repeats = repeated(text.to_list())
        first, second = lines[(text == repeats[0]).arg_true()[:2].to_numpy()]
        raise InvalidInput(
            "duplicate_ids",
            f"Column {cells.name(column)} has duplicate ids: {listing(repeats)}. The first is on {cells.unit.lower()}s "
            f"{first} and {second}. Rename them or choose another `id_column`; "
            "if they are replicates, choose `replicates`: mean, median, first or last; if they name genes and the "
            "samples are in columns, give `items=columns`; if each row is one result, give `analyte_column` and "
            "`value_column`.",
            ids=repeats,
            lines=lines[text.is_duplicated().to_numpy()].tolist(),
        )


def _counts_rows(text: pl.Series) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    if text[0] not in ("0", "1"):
        return False
    return np.array_equal(text.cast(pl.Int64, strict=False), np.arange(len(text)) + int(text[0]))
