"""Long tables, as a LIMS exports them: a row for each sample and analyte."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_analysis.readers import names
from consensa_analysis.readers.annotations import annotations_of
from consensa_analysis.readers.blocks import TextBlock
from consensa_analysis.readers.cells import MISSING, Cells, folded
from consensa_analysis.readers.repeats import are_distinct, factorised, same_spelling
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_analysis.readers.table import censored
from consensa_analysis.readers.table.decimal_mark import check_mark, scan
from consensa_analysis.readers.table.reading import Reading
from consensa_analysis.readers.table.replicates import combine, shared
from consensa_analysis.readers.table.text_rows import check_words
from consensa_engine.arrays import Floats, Ints

_BLOCK = 2**15


@dataclass(frozen=True)
class LongColumns:
    """The columns of a long table."""

    sample: int
    analyte: int
    value: int
    unit: int | None
    qualifier: int | None
    limit: int | None


def mapping_of(cells: Cells, options: Upload) -> LongColumns | None:
    """The columns that the user named, and the rest by their usual names. None if the table is not long."""
    given = [options.sample_column, options.analyte_column, options.value_column]
    given += [options.unit_column, options.qualifier_column, options.limit_column]
    if not any(given) and (cells.items or options.items == "columns" or len(cells.header) > 200):
        return None
    taken = {cells.find(name) for name in given if name} | set(cells.find_each(options.annotation_columns))
    usual = (names.SAMPLE, names.ANALYTE, names.VALUE, names.UNIT, names.QUALIFIER, names.LIMIT)
    found = [
        [cells.find(name)] if name else [column for column in cells.named(pattern) if column not in taken]
        for name, pattern in zip([given[0] or options.id_column, *given[1:]], usual, strict=True)
    ]
    found[0] = found[0] or [column for column in cells.named(names.ID) if column not in taken][:1] * all(found[1:3])
    if not any(given) and not all(found[:3]):
        return None
    cells.check_height = lambda _: None  # An item has many rows.
    cells.text(range(len(cells.header)))
    if not any(given) and are_distinct(cells.text(found[0][:1])[0]):
        return None
    found[:2] = [columns[:1] if _are_synonyms(cells, columns) else columns for columns in found[:2]]
    for part, columns in zip(LongColumns.__annotations__, found, strict=True):
        if (len(columns) > 1 and part != "limit") or (not columns and part in ("sample", "analyte", "value")):
            shown = listing([cells.header[column] for column in columns] or cells.header, 10)
            raise ambiguous(f"Which column of this long table holds the {part}? Give `{part}_column`: one of {shown}.")
    sample, analyte, value = (columns[0] for columns in found[:3])
    if len({sample, analyte, value}) < 3:
        raise unreadable("`sample_column`, `analyte_column` and `value_column` must be three different columns.")
    return LongColumns(sample, analyte, value, *(columns[0] if len(columns) == 1 else None for columns in found[3:]))


def _are_synonyms(cells: Cells, columns: list[int]) -> bool:
    """Whether the columns group the rows alike, as a test's code and its name do."""
    return len(columns) > 1 and len({factorised(text)[1].tobytes() for text in cells.text(columns)}) == 1


def read_long(source: Source, cells: Cells, mapping: LongColumns) -> Reading:
    """Samples in order of appearance. Other columns become annotations if each sample has one value in them."""
    options, used = source.options, {part: i for part, i in vars(mapping).items() if i is not None}
    text = cells.text(range(len(cells.header)))
    parts = ", ".join(f"{part} {cells.name(column)}" for part, column in used.items())
    notes, counts = [*cells.notes, f"Read as a long table: {parts}."], {"results": len(cells.lines)}
    for column in (mapping.sample, mapping.analyte):
        for row in (text[column] == "").arg_true()[:1]:
            raise InvalidInput("missing_id", f"{cells.place(row, column)} is empty.")
    ids, samples = factorised(text[mapping.sample])
    spellings, spelled = factorised(text[mapping.analyte])
    features, meant = factorised(same_spelling(pl.Series(spellings, dtype=pl.String)))
    analytes = meant[spelled]
    source.check_items(len(features if options.items == "columns" else ids))
    source.check_size(8 * len(ids) * len(features))
    _check_spelling(cells, mapping.analyte, features, analytes)
    if mapping.unit is not None:
        _check_units(cells, mapping.unit, features, analytes)
    values = _values(cells, mapping, analytes, options, notes, counts)
    positions = samples * len(features) + analytes
    _count_replicates(cells, mapping, np.where(np.isnan(values), -1, positions), options, notes, counts)
    policy = options.replicates if "replicates" in counts else None
    matrix = combine(positions, values, policy, len(ids) * len(features)).reshape(len(ids), -1)
    if options.items == "columns":
        return Reading(
            Table(features, ids, np.ascontiguousarray(matrix.T)), cells.header[mapping.analyte], notes, counts
        )
    others = annotations_of(cells, [i for i in range(len(cells.header)) if i not in used.values()], options)
    return Reading(Table(ids, features, matrix, shared(others, samples)), cells.header[mapping.sample], notes, counts)


def _values(
    cells: Cells, mapping: LongColumns, analytes: Ints, options: Upload, notes: list[str], counts: dict[str, int]
) -> Floats:
    """Each row's result, with stand-ins for those that are censored."""
    (text,) = cells.text([mapping.value])
    cuts = [slice(start, start + _BLOCK) for start in range(0, len(text), _BLOCK)]
    blocks = [TextBlock(cells.lines[cut], 1, text[cut]) for cut in cuts]
    alone = Cells([cells.header[mapping.value]], lambda: blocks, separator=cells.separator, unit=cells.unit)
    found = scan(alone, options, [])
    check_words(alone, found.words, 1, found.mark, by_columns=False)
    check_mark(alone, found, [0])
    values = found.column(0)
    if mapping.qualifier is not None:
        (signs,) = cells.text([mapping.qualifier])
        text = censored.with_signs(signs, text)
        if flags := sorted(set(signs.filter(~censored.is_sign(signs))) - MISSING - {"="}):
            notes.append(f"The qualifiers {listing(flags)} state no limit, so their results were used as they stand.")
    if mapping.limit is not None:
        (limits,) = cells.text([mapping.limit])
        unstated = text.str.contains(censored.CENSORED) & ~text.str.contains("[0-9>≥]") & ~censored.is_above(text)
        text = ("<" + limits).zip_with(unstated & limits.str.contains("[0-9]"), text)
    rows = np.flatnonzero(text.str.contains(censored.CENSORED) & ~text.is_in(options.missing_values or [""]))
    if len(rows):
        values[rows] = np.nan
        order = np.argsort(analytes, kind="stable")
        by_analyte = np.split(values[order], np.flatnonzero(np.diff(analytes[order])) + 1)
        values[rows] = censored.stand_ins(
            text[rows],
            analytes[rows],
            by_analyte,
            found.mark,
            options,
            lambda i: alone.place(rows[i], 0),
            notes,
            counts,
        )
    return values


def _count_replicates(
    cells: Cells, mapping: LongColumns, positions: Ints, options: Upload, notes: list[str], counts: dict[str, int]
) -> None:
    """Refuse them unless there is a policy. `positions` has each row's cell of the wide table, or -1 for no result."""
    again = np.flatnonzero(~pl.Series(positions).is_first_distinct().to_numpy() & (positions >= 0))
    if not len(again):
        return
    if not options.replicates:
        row = int(again[0])
        sample, analyte = (text[row] for text in cells.text([mapping.sample, mapping.analyte]))
        raise InvalidInput(
            "replicates",
            f"Sample {sample!r} has replicates of {analyte!r}, on {cells.unit.lower()}s "
            f"{cells.lines[np.argmax(positions == positions[row])]} and {cells.lines[row]} "
            f"({counted(len(again), 'repeat')} in all). Choose `replicates`: mean, median, first or last.",
        )
    counts["replicates"], merged = len(again), len(np.unique(positions[again]))
    notes.append(f"Combined {len(again) + merged:,} replicates into {merged:,} by their {options.replicates} value.")


def _check_spelling(cells: Cells, column: int, features: list[str], analytes: Ints) -> None:
    """`Glucose` and `glucose` would become two half-empty features. `Co` and `CO` differ: a sample may have both."""
    seen: dict[str, int] = {}
    for analyte, name in enumerate(features):
        other = seen.setdefault(folded(unicodedata.normalize("NFKC", name)).rstrip("."), analyte)
        if other != analyte and len(name) > 3:
            row = int(np.argmax(analytes == analyte))
            raise ambiguous(
                f"{cells.place(row, column)}: {name!r} is elsewhere spelled {features[other]!r}. Use one spelling."
            )


def _check_units(cells: Cells, column: int, features: list[str], analytes: Ints) -> None:
    """Spaces, the case of the litre's L and the spelling of µ do not make another unit; nor does an empty cell."""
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
        )
