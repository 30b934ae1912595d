"""A table with a row or a column for each item."""

from dataclasses import replace

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import counted, listing
from consensa_analysis.data.table import Limit, Table
from consensa_analysis.readers import names
from consensa_analysis.readers.annotation_text import annotation, annotations_of
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.gene_names import gene_names_of
from consensa_analysis.readers.ids import check_ids, row_numbers
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.repeats import factorised, numbered_if_repeated, repeated
from consensa_analysis.readers.source import unreadable
from consensa_analysis.readers.table import censored, roles, rows
from consensa_analysis.readers.table.decimal_mark import check_numbers
from consensa_analysis.readers.table.limits import AnalyteLimit, stated_units
from consensa_analysis.readers.table.questions import check_columns
from consensa_analysis.readers.table.replicates import combine_items
from consensa_analysis.readers.table.scan import Scan
from consensa_engine.arrays import Floats


def read_wide(cells: Cells, options: Upload) -> Table:
    record = cells.record
    by_columns = record.columns_are_items = (options.items or cells.items) == "columns"
    scan, row_names = _with_roles(cells, roles.scan_columns(cells, options, by_columns), options, by_columns)
    numbers = record.having("feature")
    values, limits = _values(cells, scan, options, by_columns)
    column_names = [cells.header[column] for column in numbers]
    del scan  # The ids of a tall table need the room.
    if by_columns:
        record.roles |= {column: ("unused", record.roles[column][1]) for column in record.having("annotation")}
        rows_of_text = {name: pl.Series(text).gather(numbers) for name, text in cells.column_annotations.items()}
        annotations = {name: annotation(text, cells, options) for name, text in rows_of_text.items()}
        table = Table(column_names, row_names.to_list(), values, annotations)
    else:
        annotations = annotations_of(cells, record.having("annotation"), options)
        table = Table(row_names.to_list(), column_names, values, annotations)
    policy = options.replicates if all(table.ids) else None
    table = _with_named_features(table, record.notes)
    units, kept_limits = _units(cells, table.features, by_columns), _limits(limits, table, policy)
    if policy:
        table = combine_items(table, policy, record)
    elif by_columns:
        _check_header(table.ids, numbers)
    elif record.having("id"):
        check_ids(cells, record.having("id")[0])
    gene_names = gene_names_of(cells, table.features) if by_columns else {}
    return replace(table, units=units, limits=kept_limits, gene_names=gene_names)


def _units(cells: Cells, features: list[str], by_columns: bool) -> dict[str, str]:
    """From the row of units or, where the features are rows, from a column named like one."""
    record = cells.record
    if by_columns:
        columns = [column for column in cells.named(names.UNIT) if column not in record.having("feature", "id")]
        return stated_units(zip(features, cells.text(columns)[0], strict=True)) if len(columns) == 1 else {}
    if not record.units:
        return {}
    return stated_units(zip(features, (record.units[column] for column in record.having("feature")), strict=True))


def _limits(limits: list[AnalyteLimit], table: Table, policy: str | None) -> list[Limit]:
    """For a table whose replicates, which share an id, are yet to be combined. Each limit's `unstated` are its rows."""
    if not limits:
        return []
    rows = np.arange(len(table.ids))
    items = factorised(pl.Series(table.ids))[1] if policy else rows
    parts = ((limit, limit.analyte, np.isin(rows, limit.unstated)) for limit in limits)
    return [limit.of_items(table.features[i], items, table.values[:, i], flags, policy) for limit, i, flags in parts]


def _with_roles(cells: Cells, scan: Scan, options: Upload, by_columns: bool) -> tuple[Scan, pl.Series]:
    """Give each column a role and drop the rows that hold no measurements. Returns the rest, and their names."""
    record = cells.record
    censored.assign_signs(cells, scan)
    texts = roles.text_columns(cells, scan, by_columns)
    id = roles.assign_id(cells, scan, texts, by_columns)
    if not cells.is_all_data and (numeric := sorted(set(_measured(record)) - texts)):
        scan = _without_other_rows(cells, scan, id, numeric, by_columns)
    roles.assign_descriptions(cells, scan, id, by_columns)
    if not _measured(record):
        raise unreadable(
            f"The table has no numeric column of measurements; its columns are {listing(cells.header)}. If it holds "
            "labels, upload it with `type=annotations` or `type=partitions`; if peptides, with `type=sequences`. If it "
            "was cut wrongly, give `separator` or `header_line`; to choose the columns, `use_columns`."
        )
    if not cells.is_all_data:
        scan = rows.without_totals(cells, scan, _row_names(cells, id), _measured(record))
    check_columns(cells, scan, options, by_columns)
    if not by_columns and record.detected.get("zeros") == "missing" and options.zeros != "measured":
        unmeasured = np.flatnonzero(~np.nan_to_num(scan.part(_measured(record))).any(axis=1))
        scan = scan.only(cells.leave_out(_row_names(cells, id), {"no value in any sample": unmeasured}))
    record.assign(record.undecided(), "feature", "holds numbers")
    return scan, _row_names(cells, id)


def _without_other_rows(cells: Cells, scan: Scan, id: int | None, numeric: list[int], by_columns: bool) -> Scan:
    """Drop the units and the footer, and then the rows that describe the columns."""
    row_names = _row_names(cells, id)
    others = rows.other_rows(cells, scan, row_names, numeric)
    if others["units"]:
        cells.record.units = dict(enumerate(cells.rows(others["units"], range(len(cells.header)))[0]))
    scan = scan.only(cells.leave_out(row_names, others))
    row_names = _row_names(cells, id)
    described = [] if id is None else rows.describing_rows(cells, scan, row_names, numeric, by_columns)
    if not by_columns:
        return scan.only(cells.leave_out(row_names, {"they describe the columns": described}))
    described = rows.take_annotation_rows(cells, row_names, described)
    return scan.only(cells.leave_out(row_names, {"they describe the samples": described}, "annotation"))


def _row_names(cells: Cells, id: int | None) -> pl.Series:
    """Of the rows that have not been dropped so far."""
    return row_numbers(len(cells.lines)) if id is None else cells.text([id])[0]


def _measured(record: Record) -> list[int]:
    """The columns that are features, or may yet be."""
    return sorted(record.having("feature") + record.undecided())


def _values(cells: Cells, scan: Scan, options: Upload, by_columns: bool) -> tuple[Floats, list[AnalyteLimit]]:
    """(items, features), with stand-ins for the censored cells, and the limits behind those."""
    record, numbers = cells.record, cells.record.having("feature")
    check_numbers(cells, scan, numbers, by_columns)
    odd = scan.odd_in(numbers)
    if signs := record.having("qualifier"):
        odd = pl.concat([odd.drop("censored"), censored.signed_cells(cells, signs, numbers)])
    values = censored.with_zeros_missing(scan.matrix(numbers, by_columns), options, record)
    if not len(odd):
        return values, []
    odd = odd.unique(["row", "column"], keep="last").sort("row", "column")
    places = odd["row"].to_numpy(), np.searchsorted(numbers, odd["column"].to_numpy())
    items, features = places[::-1] if by_columns else places
    values[items, features] = np.nan
    values[items, features], limits = censored.stand_ins(cells, odd, features, values.T, scan.mark, options)
    return values, [replace(limit, unstated=items[limit.unstated]) for limit in limits]


def _check_header(ids: list[str], columns: list[int]) -> None:
    if "" in ids:
        raise InvalidInput("missing_id", f"Column {columns[ids.index('')] + 1} holds numbers but has no name.")
    if repeats := repeated(ids):
        first, second = [column + 1 for column, id in zip(columns, ids, strict=True) if id == repeats[0]][:2]
        raise InvalidInput(
            "duplicate_ids",
            f"The header has duplicate ids: {listing(repeats)}. The first names columns {first} and {second}. "
            "Rename them; if they are replicates, choose `replicates`: mean, median, first or last.",
            ids=repeats,
        )


def _with_named_features(table: Table, notes: list[str]) -> Table:
    features = [name or f"unnamed {number}" for number, name in enumerate(table.features, 1)]
    if "" in table.features:
        which = counted(table.features.count(""), "feature has", "features have")
        notes.append(f"{which} no name, so the position serves as one.")
    return replace(table, features=numbered_if_repeated(features, "feature names", notes))
