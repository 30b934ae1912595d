"""Recognising a known export, and doing what its declaration in `known_exports` says."""

import re
from collections.abc import Sequence

import numpy as np

from consensa.datasets import Role, Upload
from consensa.wording import listing
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.choices import columns_named, measurements_named
from consensa_analysis.readers.ids import keep_only_id
from consensa_analysis.readers.known_exports import EXPORTS, Export
from consensa_analysis.readers.source import Source, unreadable


def recognise(header: Sequence[str], above: str, below: str, wanted: str | None) -> Export | None:
    """The export that has this header, between rows that start so. `wanted` is the upload's `export`."""
    text = "\n" + "\n".join(header) + "\n"
    for export in EXPORTS:
        is_wanted = wanted.casefold() == export.name.casefold() if wanted else _fits(export.above, above)
        headings = (re.search(f"\n(?:{heading})\n", text, re.IGNORECASE) for heading in export.headings)
        if is_wanted and _fits(export.below, below) and all(headings):
            return export
    return None


def declare(cells: Cells, source: Source) -> Export | None:
    """Give the cells the roles, and the upload the defaults, of the export that they are."""
    options, record = source.options, cells.record
    if cells.is_all_data or options.type in ("molecules", "sequences", "partitions"):
        return None
    below = "" if record.format in ("npy", "parquet") else cells.first.text([0], [0])[0]
    export = recognise(cells.header, cells.above, below, options.export)
    if export is None and options.export not in (None, "none"):
        known = listing(list(dict.fromkeys(export.name for export in EXPORTS)), len(EXPORTS))
        raise unreadable(f"The headings are not those of {options.export!r}. `export` is `none` or one of {known}.")
    if export is None:
        return None
    record.detected["export"], cells.items = export.name, export.items
    source.options = Upload.model_validate(export.options | options.model_dump(exclude_none=True))
    record.assign(_matching(cells, export.details), "annotation", f"describes the rows in {export.name}")
    _assign_tallies(cells, export)
    _read_header_rows(cells, export, options)
    roles: dict[Role, tuple[str, ...]] = {"id": export.id, **export.long}
    for role, headings in roles.items():
        columns = [column for heading in headings for column in _matching(cells, heading)[:1]]
        if role == "analyte":  # One name may stand for several assays, which only their codes tell apart.
            sizes = [text.n_unique() for text in cells.text(columns)]
            columns = [columns[sizes.index(max(sizes))]]
        record.assign(columns[:1], role, f"the {role} in {export.name}")
    values = _choose_block(cells, export, options) if options.type != "annotations" else []
    chosen = f", with the values in {record.listed(values, 3)}; `use_columns` chooses others" if values else ""
    record.notes.append(f"Read as a known export ({export.name}){chosen}.")
    return export


def clean(cells: Cells, export: Export) -> None:
    """Once the user has chosen the columns: settle what a zero means, and leave out decoys, controls and the like."""
    measured = cells.record.having("feature", "value") or cells.record.undecided()
    if measured and all(_fits(export.zeros_missing, cells.header[column]) for column in measured):
        cells.record.detected["zeros"] = "missing"
    rules = [(column, cell, why) for heading, cell, why in export.drops for column in _matching(cells, heading)]
    if not rules:
        return
    naming = min(cells.record.having("id", "sample"), default=0)
    names, *texts = cells.text([naming, *(column for column, _, _ in rules)])
    reasons: dict[str, list[int]] = {}
    for (_, cell, reason), text in zip(rules, texts, strict=True):
        fits = ~text.is_first_distinct() if cell is None else text.str.contains(f"(?is)^(?:{cell})$")
        reasons[reason] = sorted({*reasons.get(reason, []), *fits.arg_true()})
    cells.leave_out(names, reasons)


def _fits(pattern: str, cell: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, cell, re.IGNORECASE | re.DOTALL)


def _matching(cells: Cells, pattern: str) -> list[int]:
    return cells.named(re.compile(pattern, re.IGNORECASE))


def _choose_block(cells: Cells, export: Export, options: Upload) -> list[int]:
    """The columns of values: those that the user chose from the blocks, or else the preferred block."""
    record = cells.record
    blocks = [columns for pattern in export.blocks if (columns := _matching(cells, pattern))]
    named = measurements_named(record, options.use_columns or [])
    named += columns_named(record.titles, options.feature_columns or [])
    if options.use_columns:
        return named
    if not blocks:
        return []
    values = named if any(set(named) & set(block) for block in blocks) else blocks[0]
    record.assign(values, "feature", f"the values in {export.name}")
    keep_only_id(cells, "outside the chosen block of values")
    return values


def _read_header_rows(cells: Cells, export: Export, options: Upload) -> None:
    """Take the rows that continue the header off the table, with the types and annotations that they give."""
    record, width = cells.record, len(cells.header)
    while match := _fits(export.header_rows, (block := cells.first).text([0], [0])[0]):
        parts, row = match.groupdict(), block.text([0], range(width)).to_list()
        row[0] = parts.get("cell") or ""
        if parts.get("types"):
            for pattern, role in export.types.items():
                typed = [column for column in record.undecided() if _fits(pattern, row[column])]
                record.assign(typed[:1] if role == "id" else typed, role, "the type that the file gives it")
        if parts.get("units"):
            record.units = dict(enumerate(row))
        annotates = parts.get("name") and options.items != "rows"
        if annotates:
            cells.column_annotations[parts["name"]] = row
        record.add_rows([f"line {block.lines[0]}"], "part of the header", "annotation" if annotates else "unused")
        cells.drop([int(block.lines[0])])


def _assign_tallies(cells: Cells, export: Export) -> None:
    for total in _matching(cells, export.tallies_after):
        values = cells.first.numbers(np.arange(total, len(cells.header)), ".")
        are_tallies = ((values <= values[:, :1]) & (values == np.rint(values))).all(axis=0)
        count = int(np.cumprod(are_tallies).sum())
        cells.record.assign(range(total + 1, total + count), "annotation", "counts the peaks in a group of samples")
