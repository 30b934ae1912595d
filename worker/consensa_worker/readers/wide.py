"""A table with a row or a column for each item."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput, listing
from consensa_engine.arrays import Flags, Floats
from consensa_worker.readers import censored, names, roles
from consensa_worker.readers.annotations import annotations_of
from consensa_worker.readers.cells import Annotations, Cells
from consensa_worker.readers.ids import NUMBERED, check_ids, row_numbers
from consensa_worker.readers.repeats import made_unique, repeated
from consensa_worker.readers.replicates import combine_items
from consensa_worker.readers.scan import scan
from consensa_worker.readers.signs import signed_cells
from consensa_worker.readers.source import no_rows, unreadable
from consensa_worker.readers.text_rows import annotation_rows, check_words, footnote_rows, units_row
from consensa_worker.table import Table


@dataclass
class Reading:
    """A table, and what was done to get it."""

    table: Table
    id_column: str | None = None
    notes: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def read_wide(cells: Cells, options: Upload) -> Reading:
    by_columns = (options.items or cells.items) == "columns"
    found = scan(cells, options, roles.likely_texts(cells, options))
    role = roles.assign(cells, found, options, by_columns)
    if not role.numbers:
        raise unreadable(
            f"The table has no numeric column; its columns are {listing(cells.header)}. If it holds labels, upload it "
            "with `type=annotations` or `type=partitions`; if peptides, with `type=sequences`. If it was cut wrongly, "
            "give `separator` or `header_line`."
        )
    notes, counts = [*cells.notes, *role.notes], dict[str, int]()
    row_names = row_numbers(found.height) if role.id is None else cells.column(role.id)
    odd = found.odd.filter(pl.col("column").is_in(role.numbers))
    kept = np.ones(found.height, bool)
    if units_row(odd, found, role, row_names):
        kept[0] = False
        notes.append(f"Skipped the units on {cells.unit.lower()} {cells.lines[0]}.")
    if footnotes := footnote_rows(cells, odd, found, role, row_names):
        kept[footnotes] = False
        notes.append(f"Skipped the notes below the table, starting with {row_names[footnotes[0]][:60]!r}.")
    annotations: Annotations = {}
    if by_columns:
        annotations = {name: [own[i] for i in role.numbers] for name, own in cells.column_annotations.items()}
        if found_rows := annotation_rows(cells, odd, found, role, row_names, kept, options):
            annotations |= found_rows
            notes.append(f"The rows {listing(list(found_rows))} were read as annotations, not as features.")
    odd = odd.filter(pl.Series(kept[odd["row"].to_numpy()]))
    check_words(cells, odd.filter(~pl.col("censored")), len(role.numbers), found.mark, by_columns)
    found.check_mark(cells, role.numbers)
    signs = signed_cells(cells, role.signs, role.numbers)
    values = found.take(kept, role.numbers, by_columns)
    if len(
        odd := pl.concat([odd.drop("censored"), signs]).unique(["row", "column"], keep="last").sort("row", "column")
    ):
        note, counts = _fill_censored(cells, values, odd, kept, role.numbers, found.mark, by_columns, options)
        notes.append(note)
    if found.mark == ",":
        notes.append("Read commas as decimal marks.")

    if not values.size:
        raise no_rows()
    rows = np.flatnonzero(kept)
    row_names = row_names if kept.all() else [row_names[row] for row in rows]
    column_names = [cells.header[column] for column in role.numbers]
    if by_columns:
        table = Table(column_names, row_names, values, annotations)
    else:
        texts = annotations_of(cells, role.texts, options)
        table = Table(
            row_names, column_names, values, {name: own[rows[0] : rows[-1] + 1] for name, own in texts.items()}
        )
        notes += [NUMBERED] * (role.id is None)
    table = _without_total(table, notes)
    if options.replicates and all(table.ids):
        table = combine_items(table, options.replicates, notes, counts)
    elif by_columns:
        _check_header(table.ids, role.numbers)
    elif role.id is not None:
        check_ids(table.ids, cells, role.id, cells.lines[rows])
    id_name = None if role.id is None or by_columns else cells.header[role.id]
    return Reading(_with_named_features(table, notes), id_name, notes, counts)


def _fill_censored(
    cells: Cells,
    values: Floats,
    odd: pl.DataFrame,
    kept: Flags,
    columns: list[int],
    mark: str,
    by_columns: bool,
    options: Upload,
) -> tuple[str, dict[str, int]]:
    row, column = (np.cumsum(kept) - 1)[odd["row"].to_numpy()], np.searchsorted(columns, odd["column"].to_numpy())
    items, features = (column, row) if by_columns else (row, column)
    values[items, features] = np.nan
    values[items, features], note, counts = censored.stand_ins(
        odd["text"],
        features,
        lambda i: values[:, i],
        mark,
        options,
        lambda i: cells.place(odd["row"][i], odd["column"][i]),
    )
    return note, counts


def _without_total(table: Table, notes: list[str]) -> Table:
    """Without the last items, if they are named like a total or a mean and are one."""
    for count in (3, 2, 1):
        ids, body, last = table.ids[-count:], table.values[:-count], table.values[-count:]
        if len(body) > 1 and all(map(names.TOTAL.fullmatch, ids)):
            sums = np.nansum(body, axis=0)
            means = sums / np.maximum((~np.isnan(body)).sum(axis=0), 1)
            fits = np.isclose(last, sums, rtol=0.02) | np.isclose(last, means, rtol=0.02, atol=0.005)
            if (2 * fits.sum(axis=1) >= (~np.isnan(last)).sum(axis=1)).all():
                notes.append(f"Left out {listing(ids)} at the end of the table, as a summary of the other items.")
                annotations = {name: own[:-count] for name, own in table.annotations.items()}
                return Table(table.ids[:-count], table.features, body, annotations)
    if table.ids[-1] and names.TOTAL.fullmatch(table.ids[-1]):
        notes.append(f"The last item is named {table.ids[-1]!r}. It is not the others' sum or mean, so it was kept.")
    return table


def _check_header(ids: list[str], columns: list[int]) -> None:
    if "" in ids:
        raise InvalidInput("missing_id", f"Column {columns[ids.index('')] + 1} holds numbers but has no name.")
    if repeats := repeated(ids):
        first, second = [column + 1 for column, id in zip(columns, ids, strict=True) if id == repeats[0]][:2]
        raise InvalidInput(
            "duplicate_ids",
            f"The header has duplicate ids: {listing(repeats)}. The first names columns {first} and {second}. "
            "Rename them; if they are replicates, choose `replicates`: mean, median, first or last.",
        )


def _with_named_features(table: Table, notes: list[str]) -> Table:
    features = [name or f"unnamed {number}" for number, name in enumerate(table.features, 1)]
    if "" in table.features:
        notes.append(f"{table.features.count(''):,} features have no name, and were named by their position.")
    unique = made_unique(features)
    if unique is not features:
        notes.append(f"The feature names {listing(repeated(features))} are duplicates. All were kept, and numbered.")
    return Table(table.ids, unique, table.values, table.annotations)
