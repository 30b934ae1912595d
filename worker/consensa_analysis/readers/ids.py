"""Finding the column that names the rows."""

from collections.abc import Collection

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import listing
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.repeats import are_distinct, repeated
from consensa_engine.arrays import Ints

NUMBERED = "No column holds ids, so the rows are numbered from 1. To choose one, give `id_column`."
_NUMBER = r"^[-+−(<>]?\s*[\d.,]*\d([eE][-+]?\d+)?\)?%?$"


def id_candidates(cells: Cells, options: Upload) -> list[int]:
    """The columns whose text `id_column` will look at."""
    if options.id_column is not None:
        return [cells.find(options.id_column)]
    if cells.id_column is not None:
        return [cells.id_column]
    return list(dict.fromkeys([0, *cells.named(names.SURE_ID)[:3], *cells.named(names.ID)[:3]]))


def id_column(cells: Cells, options: Upload, features: Collection[int] = ()) -> int | None:
    """The column named by the user or the format. Failing that, the first of these that is not in `features`:

    an unnamed first column, unless it holds row numbers beside named ids; a column named like `id` or `sample_id`;
    a first column that is unnamed or holds text; any column named like an identifier, if its cells differ.
    """
    candidates = id_candidates(cells, options)
    if options.id_column is not None or cells.id_column is not None:
        return candidates[0]
    described = set(cells.find_each(options.annotation_columns))
    text = {
        column: found
        for column, found in zip(candidates, cells.text(candidates), strict=True)
        if column not in described and column not in features
    }
    distinct = [column for column, found in text.items() if are_distinct(found)]
    unnamed = 0 in text and not cells.header[0]
    if unnamed:
        # pandas and R write the rows' numbers, which sorting and filtering leave in any order.
        named = [column for column in distinct if names.SURE_ID.fullmatch(cells.header[column])]
        named += [column for column in distinct if column and not text[column].str.contains(_NUMBER).all()]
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
        mostly_words = 2 * text[0].str.contains(_NUMBER).sum() < (text[0] != "").sum()
        if mostly_words and (0 in distinct or 2 * text[0].n_unique() > len(text[0])):
            return 0
    return next((column for column in distinct if names.ID.fullmatch(cells.header[column])), None)


def read_ids(cells: Cells, options: Upload) -> tuple[int | None, list[str], list[str]]:
    """The id column if there is one, the rows' ids, and notes."""
    column = id_column(cells, options)
    if column is None:
        return None, row_numbers(len(cells.lines)), [NUMBERED]
    (ids,) = cells.text([column])
    check_ids(ids, cells, column, cells.lines)
    return column, ids.to_list(), []


def row_numbers(count: int) -> list[str]:
    return numbering(count).to_list()


def numbering(count: int) -> pl.Series:
    return pl.int_range(1, count + 1, eager=True).cast(pl.String)


def check_ids(ids: list[str] | pl.Series, cells: Cells, column: int, lines: Ints) -> None:
    """Refuse empty and repeated ids. `lines` has each one's."""
    text = pl.Series(ids, dtype=pl.String)
    if (empty := text.index_of("")) is not None:
        where = f"{cells.unit} {lines[empty]}, column {cells.name(column)}"
        raise InvalidInput("missing_id", f"{where}: the id is empty. Fill it in, or choose another `id_column`.")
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
        )


def _counts_rows(text: pl.Series) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    if text[0] not in ("0", "1"):
        return False
    return np.array_equal(text.cast(pl.Int64, strict=False), np.arange(len(text)) + int(text[0]))
