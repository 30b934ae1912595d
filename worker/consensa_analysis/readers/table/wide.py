"""A table with a row or a column for each item."""

from itertools import compress

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_analysis.readers.annotations import annotations_of
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.ids import NUMBERED, check_ids, numbering
from consensa_analysis.readers.repeats import made_unique, repeated
from consensa_analysis.readers.source import no_rows, unreadable
from consensa_analysis.readers.table import censored, roles
from consensa_analysis.readers.table.decimal_mark import check_mark, scan
from consensa_analysis.readers.table.reading import Reading
from consensa_analysis.readers.table.replicates import combine_items
from consensa_analysis.readers.table.roles import Roles
from consensa_analysis.readers.table.scan import Scan
from consensa_analysis.readers.table.signs import signed_cells
from consensa_analysis.readers.table.text_rows import check_words, sort_rows
from consensa_analysis.readers.table.totals import without_summary
from consensa_engine.arrays import Flags, Floats


def read_wide(cells: Cells, options: Upload) -> Reading:
    found = scan(cells, options, roles.likely_texts(cells, options))
    role = roles.assign(cells, found, options, by_columns=(options.items or cells.items) == "columns")
    if not role.numbers:
        raise unreadable(
            f"The table has no numeric column; its columns are {listing(cells.header)}. If it holds labels, upload it "
            "with `type=annotations` or `type=partitions`; if peptides, with `type=sequences`. If it was cut wrongly, "
            "give `separator` or `header_line`."
        )
    notes, counts = [*cells.notes, *role.notes], dict[str, int]()
    row_names = numbering(found.height) if role.id is None else cells.text([role.id])[0]
    kept, annotations = sort_rows(cells, found, role, row_names, options, notes)
    values = _values(cells, found, role, kept, options, notes, counts)
    rows, row_names = np.flatnonzero(kept), row_names.filter(kept)
    column_names = [cells.header[column] for column in role.numbers]
    if role.by_columns:
        declared = {name: [own[i] for i in role.numbers] for name, own in cells.column_annotations.items()}
        table = Table(column_names, row_names.to_list(), values, declared | annotations)
    else:
        annotations = annotations_of(cells, role.texts, options)
        if not kept.all():
            annotations = {name: list(compress(own, kept)) for name, own in annotations.items()}
        table = Table(row_names.to_list(), column_names, values, annotations)
        notes += [NUMBERED] * (role.id is None)
    table = without_summary(table, notes)
    if options.replicates and all(table.ids):
        table = combine_items(table, options.replicates, notes, counts)
    elif role.by_columns:
        _check_header(table.ids, role.numbers)
    elif role.id is not None:
        check_ids(row_names.head(len(table.ids)), cells, role.id, cells.lines[rows])
    id_name = None if role.id is None or role.by_columns else cells.header[role.id]
    return Reading(_with_named_features(table, notes), id_name, notes, counts)


def _values(
    cells: Cells, found: Scan, role: Roles, kept: Flags, options: Upload, notes: list[str], counts: dict[str, int]
) -> Floats:
    """(items, features), with stand-ins for the censored cells."""
    odd = found.odd_in(role.numbers)
    if len(odd):
        odd = odd.filter(kept[odd["row"].to_numpy()])
        check_words(cells, odd.filter(~pl.col("censored")), len(role.numbers), found.mark, role.by_columns)
    check_mark(cells, found, role.numbers)
    if not kept.any():
        raise no_rows()
    if role.signs:
        odd = pl.concat([odd.drop("censored"), signed_cells(cells, role.signs, role.numbers)])
    values = found.take(kept, role.numbers, role.by_columns)
    if len(odd):
        odd = odd.unique(["row", "column"], keep="last").sort("row", "column")
        rows, columns = odd["row"].to_numpy(), odd["column"].to_numpy()
        places = (np.cumsum(kept) - 1)[rows], np.searchsorted(role.numbers, columns)
        items, features = places[::-1] if role.by_columns else places
        values[items, features] = np.nan
        values[items, features] = censored.stand_ins(
            odd["text"],
            features,
            values.T,
            found.mark,
            options,
            lambda i: cells.place(rows[i], columns[i]),
            notes,
            counts,
        )
    if found.mark == ",":
        notes.append("Read commas as decimal marks.")
    return values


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
        which = counted(table.features.count(""), "feature has", "features have")
        notes.append(f"{which} no name, so the position serves as one.")
    unique = made_unique(features)
    if unique is not features:
        notes.append(f"The feature names {listing(repeated(features))} are duplicates. All were kept, and numbered.")
    return Table(table.ids, unique, table.values, table.annotations)
