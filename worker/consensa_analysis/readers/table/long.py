"""Long tables, as a LIMS exports them: a row for each sample and analyte."""

import unicodedata
from dataclasses import replace

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.schemas.units import is_unit_per_unit
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_analysis.readers import names
from consensa_analysis.readers.annotation_text import annotations_of
from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING, Cells, folded
from consensa_analysis.readers.choices import LONG_ROLES
from consensa_analysis.readers.decimals import CENSORED
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.repeats import are_distinct, factorised, same_spelling
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_analysis.readers.table import censored
from consensa_analysis.readers.table.decimal_mark import check_numbers, scan_numbers
from consensa_analysis.readers.table.limits import AnalyteLimit, stated_units
from consensa_analysis.readers.table.replicates import combine, shared
from consensa_engine.arrays import Floats, Ints

_BLOCK, _MOST_FOOTER, _MOST_UNITS = 2**15, 50, 100
_USUAL = (names.SAMPLE, names.ANALYTE, names.VALUE, names.UNIT, names.QUALIFIER, names.LIMIT)


def is_long(cells: Cells, options: Upload) -> bool:
    """Whether it is. If so, the parts that neither the user nor an export named are found by their usual names."""
    record, free = cells.record, set(cells.record.undecided())
    is_given = bool(record.having("sample", "analyte", "value", "unit", "limit") or options.qualifier_column)
    if not is_given and (cells.items or options.items == "columns" or len(cells.header) > 200):
        return False
    usual = {role: sorted(free.intersection(cells.named(name))) for role, name in zip(LONG_ROLES, _USUAL, strict=True)}
    parts = {role: record.having(role) or columns for role, columns in usual.items()}
    parts["sample"] = record.having("sample") or record.having("id") or usual["sample"]
    if not parts["sample"] and parts["analyte"] and parts["value"]:
        parts["sample"] = sorted(free.intersection(cells.named(names.ID)))[:1]
    if not is_given and not (parts["sample"] and parts["analyte"] and parts["value"]):
        return False
    cells.check_height = lambda _: None  # An item has many rows.
    cells.text(sorted(set(range(len(cells.header))) - set(record.having("unused"))))
    if not is_given and are_distinct(cells.text(parts["sample"][:1])[0]):
        return False
    for role, columns in parts.items():
        columns = columns[:1] if role in ("sample", "analyte") and _are_synonyms(cells, columns) else columns
        if (len(columns) > 1 and role != "limit") or (not columns and role in ("sample", "analyte", "value")):
            shown = listing([cells.header[column] for column in columns] or cells.header, 10)
            raise ambiguous(f"Which column of this long table holds the {role}? Give `{role}_column`: one of {shown}.")
        if len(columns) == 1 and not record.having(role):
            record.assign(columns, role, "its name")
    if not record.having("unit") and len(columns := _written_like_units(cells)) == 1:
        record.assign(columns, "unit", "its cells")
    return True


def _written_like_units(cells: Cells) -> list[int]:
    """The free columns that mostly hold such as `mg/L`, but for another column's units, as `Dose unit` has `Dose`'s."""
    free, columns = cells.record.undecided(), []
    for column, text in zip(free, cells.text(free), strict=True):
        filled = text.filter(~text.is_in(list(MISSING)))
        spellings = filled.filter(filled.str.contains("/", literal=True)).unique(maintain_order=True)[:_MOST_UNITS]
        if 2 * filled.is_in([unit for unit in spellings if is_unit_per_unit(unit)]).sum() > len(filled):
            other_names = [folded(cells.header[other]) for other in free if other != column]
            if not any(name and folded(cells.header[column]).startswith(name) for name in other_names):
                columns.append(column)
    return columns


def _are_synonyms(cells: Cells, columns: list[int]) -> bool:
    """Whether the columns group the rows alike, as a test's code and its name do."""
    return len(columns) > 1 and len({factorised(text)[1].tobytes() for text in cells.text(columns)}) == 1


def read_long(source: Source, cells: Cells) -> Table:
    """Samples in order of appearance. Other columns become annotations if each sample has one value in them."""
    options, record = source.options, cells.record
    parts: dict[str, int] = {role: column for role in LONG_ROLES for column in record.having(role)}
    if not parts.keys() >= {"sample", "analyte", "value"}:
        raise unreadable("`sample_column`, `analyte_column` and `value_column` must be three different columns.")
    described = ", ".join(f"{role} {cells.name(column)}" for role, column in parts.items())
    record.notes.append(f"Read as a long table: {described}.")
    _drop_rows_without_results(cells, parts)
    record.counts["results"] = len(cells.lines)
    sample_names, analyte_names = cells.text([parts["sample"], parts["analyte"]])
    ids, samples = factorised(sample_names)
    features, analytes = factorised(same_spelling(analyte_names))
    source.check_items(len(features if options.items == "columns" else ids))
    source.check_size(8 * len(ids) * len(features))
    _check_spelling(cells, parts["analyte"], features, analytes)
    units = _units(cells, parts["unit"], features, analytes) if "unit" in parts else {}
    values, limits = _values(cells, parts, analytes, options)
    positions = samples * len(features) + analytes
    _count_replicates(cells, parts, np.where(np.isnan(values), -1, positions), options)
    policy = options.replicates if "replicates" in record.counts else None
    matrix = combine(positions, values, policy, len(ids) * len(features)).reshape(len(ids), -1)
    others = sorted([*record.undecided(), *record.having("annotation", "feature", "id")])
    annotations = {} if options.items == "columns" else shared(annotations_of(cells, others, options), samples)
    record.assign(others, "unused", "has no single value for each item")
    record.assign([i for i in others if record.titles[i] in annotations], "annotation", "one value for each sample")
    if options.items == "columns":
        return Table(features, ids, np.ascontiguousarray(matrix.T))
    rows_of, kept_limits = _rows_by_analyte(analytes) if limits else [], []
    for limit in limits:
        rows = rows_of[limit.analyte]
        is_unstated = np.isin(rows, limit.unstated)
        kept_limits.append(limit.of_items(features[limit.analyte], samples[rows], values[rows], is_unstated, policy))
    return Table(ids, features, matrix, annotations, units, kept_limits)


def _rows_by_analyte(analytes: Ints) -> list[Ints]:
    order = np.argsort(analytes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(analytes[order])) + 1)


def _drop_rows_without_results(cells: Cells, parts: dict[str, int]) -> None:
    """Those of a footer, which follows an empty row, and those of empty wells. Any other row needs both its names."""
    samples, analytes, values = cells.text([parts["sample"], parts["analyte"], parts["value"]])
    has_value = values.str.contains(rf"\d|{CENSORED}").to_numpy()
    last = int(np.flatnonzero(has_value).max(initial=0))
    gaps = last + 1 + np.flatnonzero(np.diff(cells.lines[last:]) > 1)
    footer = range(gaps[0], len(values)) if len(gaps) and len(values) - gaps[0] <= _MOST_FOOTER else ()
    no_sample, no_analyte = (samples == "").to_numpy(), (analytes == "").to_numpy()
    unnamed = (no_sample & no_analyte) | ((no_sample | no_analyte) & values.is_in(list(MISSING)).to_numpy())
    cells.leave_out(samples, {"below the table": footer, "no result of a named sample": np.flatnonzero(unnamed)})
    for column in (parts["sample"], parts["analyte"]):
        if (row := cells.text([column])[0].index_of("")) is not None:
            raise InvalidInput("missing_id", f"{cells.place(row, column)} is empty.", lines=[cells.lines[row]])


def _values(cells: Cells, parts: dict[str, int], analytes: Ints, options: Upload) -> tuple[Floats, list[AnalyteLimit]]:
    """Each row's result, with stand-ins for those that are censored, and the limits behind those."""
    (text,), record, rows = cells.text([parts["value"]]), cells.record, np.arange(len(cells.lines))
    cuts = np.array_split(rows, 1 + len(rows) // _BLOCK)
    blocks = [Block(cells.lines[cut], cut - cut[0], np.zeros(1, np.int64), text[cut]) for cut in cuts]
    record_of_values = Record(detected=record.detected, notes=record.notes)
    alone = Cells([cells.header[parts["value"]]], lambda: blocks, record_of_values, cells.separator, cells.unit)
    scan = scan_numbers(alone, options, [0], [])
    check_numbers(alone, scan, [0], by_columns=False)
    values = censored.with_zeros_missing(scan.column(0), options, record)
    if "qualifier" in parts:
        (signs,) = cells.text([parts["qualifier"]])
        text = censored.with_signs(signs, text)
        if flags := sorted(set(signs.filter(~censored.is_sign(signs))) - MISSING - {"="}):
            record.notes.append(f"The qualifiers {listing(flags)} state no limit; their results stand as they are.")
    if "limit" in parts:
        (limits,) = cells.text([parts["limit"]])
        unstated = text.str.contains(CENSORED) & ~text.str.contains("[0-9>≥]") & ~censored.is_above(text)
        text = ("<" + limits).zip_with(unstated & limits.str.contains("[0-9]"), text)
    rows = np.flatnonzero(text.str.contains(CENSORED) & ~text.is_in(options.missing_values or [""]))
    if not len(rows):
        return values, []
    values[rows] = np.nan
    measured = [values[of_analyte] for of_analyte in _rows_by_analyte(analytes)]
    odd = pl.DataFrame({"row": rows, "column": parts["value"], "text": text[rows]})
    values[rows], of_analytes = censored.stand_ins(cells, odd, analytes[rows], measured, scan.mark, options)
    return values, [replace(limit, unstated=rows[limit.unstated]) for limit in of_analytes]


def _count_replicates(cells: Cells, parts: dict[str, int], positions: Ints, options: Upload) -> None:
    """Refuse them unless there is a policy. `positions` has each row's cell of the wide table, or -1 for no result."""
    again = np.flatnonzero(~pl.Series(positions).is_first_distinct().to_numpy() & (positions >= 0))
    if not len(again):
        return
    if not options.replicates:
        row = int(again[0])
        sample, analyte = (text[row] for text in cells.text([parts["sample"], parts["analyte"]]))
        raise InvalidInput(
            "replicates",
            f"Sample {sample!r} has replicates of {analyte!r}, on {cells.unit.lower()}s "
            f"{cells.lines[np.argmax(positions == positions[row])]} and {cells.lines[row]} "
            f"({counted(len(again), 'repeat')} in all). Choose `replicates`: mean, median, first or last.",
            ids=cells.text([parts["sample"]])[0][again].unique(maintain_order=True).to_list(),
            lines=cells.lines[np.isin(positions, positions[again])].tolist(),
        )
    record, merged = cells.record, len(np.unique(positions[again]))
    record.counts["replicates"], policy = len(again), options.replicates
    record.notes.append(f"Combined {len(again) + merged:,} replicates into {merged:,} by their {policy} value.")


def _check_spelling(cells: Cells, column: int, features: list[str], analytes: Ints) -> None:
    """`Glucose` and `glucose` would become two half-empty features. `Co` and `CO` differ: a sample may have both."""
    seen: dict[str, int] = {}
    for analyte, name in enumerate(features):
        other = seen.setdefault(folded(unicodedata.normalize("NFKC", name)).rstrip("."), analyte)
        if other != analyte and len(name) > 3:
            row = int(np.argmax(analytes == analyte))
            raise ambiguous(
                f"{cells.place(row, column)}: {name!r} is elsewhere spelled {features[other]!r}. Use one spelling.",
                cells.lines[analytes == analyte].tolist(),
            )


def _units(cells: Cells, column: int, features: list[str], analytes: Ints) -> dict[str, str]:
    """Each analyte's one unit. Spaces, the litre's case and the spelling of µ make no other; nor does an empty cell."""
    (text,) = cells.text([column])
    unit = pl.col("unit").str.replace_all(r"\s", "").str.replace_many(["µ", "μ", "mcg", "L"], ["u", "u", "ug", "l"])
    rows = pl.DataFrame({"analyte": analytes, "unit": text}).with_row_index()
    first_of_each = pl.struct("analyte", "unit").is_first_distinct()
    firsts = rows.filter(first_of_each & ~pl.col("unit").is_in(list(MISSING))).with_columns(unit).filter(first_of_each)
    mixed = firsts.filter(pl.col("analyte").is_duplicated())
    if len(mixed):
        first, second = mixed.filter(pl.col("analyte") == mixed["analyte"][0])["index"][:2]
        raise InvalidInput(
            "mixed_units",
            f"{features[analytes[first]]!r} has mixed units in column {cells.name(column)}: {text[first]!r} on "
            f"{cells.unit.lower()} {cells.lines[first]} and {text[second]!r} on {cells.unit.lower()} "
            f"{cells.lines[second]}. Convert them to one unit.",
            features=[features[analyte] for analyte in mixed["analyte"].unique(maintain_order=True)],
            lines=cells.lines[mixed["index"].to_numpy()].tolist(),
        )
    return stated_units((features[analytes[row]], text[row]) for row in firsts["index"])
