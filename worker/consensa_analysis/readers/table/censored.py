"""Values known only to lie below or above a limit, the columns of signs that say so, and what stands in for them."""

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.wording import counted
from consensa_analysis.readers import names
from consensa_analysis.readers.cells import MISSING, Cells, folded
from consensa_analysis.readers.decimals import ABOVE, CENSORED, SIGN, parse
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import ambiguous, unreadable
from consensa_analysis.readers.table.limits import AnalyteLimit
from consensa_analysis.readers.table.scan import Scan
from consensa_engine.arrays import Floats, Ints

_BARE_SIGN = r"^[<>≤≥]=?$"


def stand_ins(
    cells: Cells, odd: pl.DataFrame, analytes: Ints, measured: Floats | list[Floats], mark: str, options: Upload
) -> tuple[Floats, list[AnalyteLimit]]:
    """A value for each censored cell, given by `row`, `column` and `text`, and the limits behind them.

    A cell that states no limit, such as `ND`, takes the tightest that is stated for its analyte, and otherwise the
    analyte's most extreme `measured` value. Without either it is missing.
    """
    text, record, lines = odd["text"], cells.record, cells.lines[odd["row"].to_numpy()]
    places = odd.select("row", "column")
    policy = options.censored
    if policy is None:
        raise InvalidInput(
            "censored_values",
            f"{cells.place(*places.row(0))}: {text[0]!r} is a censored value ({len(text):,} in all). Choose a stand-in "
            "with `censored`: limit, half_limit, zero or missing. A column of categories goes in `annotation_columns`.",
            lines=np.unique(lines).tolist(),
        )
    above = is_above(text).to_numpy()
    stated = text.str.replace(SIGN, "")
    limits = parse(stated, mark).to_numpy(writable=True)
    if (garbled := np.isnan(limits) & stated.str.contains("[0-9]").to_numpy()).any():
        cell = int(garbled.argmax())
        raise unreadable(f"{cells.place(*places.row(cell))}: {text[cell]!r} has no number as its limit.", [lines[cell]])
    needed = (policy != "missing") & (above | (policy != "zero"))
    unstated = np.isnan(limits) & needed
    sides = pl.DataFrame({"analyte": analytes, "above": above}).with_row_index().filter(needed)
    of_analytes = []
    for analyte, upper, members in sides.group_by("analyte", "above").agg("index").sort("analyte", "above").iter_rows():
        lacking = np.array(members, np.int64)[unstated[members]]
        known = limits[members] if len(lacking) < len(members) else measured[analyte]
        limits[lacking] = limit = float((np.fmax if upper else np.fmin).reduce(known))
        share = 0.5 if policy == "half_limit" and not upper else 1.0
        of_analytes.append(AnalyteLimit(analyte, upper, limit, share, lacking))
    lower = {"limit": limits, "half_limit": limits / 2, "zero": 0.0, "missing": np.nan}[policy]
    counts = record.counts
    counts |= {"censored": len(text), "censored_below": int((~above).sum()), "censored_above": int(above.sum())}
    note = (
        f"Replaced {counted(len(text), 'censored value')} ({counts['censored_below']:,} below a limit, "
        f"{counts['censored_above']:,} above) by the policy {policy}."
    )
    if unstated.any():
        note += f" {unstated.sum():,} state no limit, and took their analyte's stated one or its most extreme value."
    if without_any := int((np.isnan(limits) & needed).sum()):
        note += f" {without_any:,} of those are missing, since their analyte has neither."
    record.notes.append(note)
    return np.where(above, np.nan if policy == "missing" else limits, lower), of_analytes


def with_zeros_missing(values: Floats, options: Upload, record: Record) -> Floats:
    """The same array, with NaN for each 0 if the upload or the export says that a zero was not measured."""
    if (options.zeros or record.detected.get("zeros")) == "missing" and (zeros := values == 0).any():
        values[zeros], record.counts["zeros"] = np.nan, int(zeros.sum())
        record.notes.append(f"Read {counted(record.counts['zeros'], 'zero')} as missing. `zeros=measured` keeps them.")
    return values


def with_signs(signs: pl.Series, values: pl.Series) -> pl.Series:
    """Results with the sign from a column of its own put in front. `U` is the laboratories' flag for undetected."""
    value = pl.col("value")
    lead = pl.when(is_above(signs)).then(pl.lit(">")).otherwise(pl.lit("<"))
    signed = pl.when(value.str.contains("^[-+−]?[.,]?[0-9]")).then(lead + value)
    marked = signed.when(value.is_in(list(MISSING))).then(lead).otherwise(value)
    frame = pl.DataFrame({"value": values})
    return frame.select(pl.when(is_sign(signs)).then(marked).otherwise(value)).to_series()


def is_above(text: pl.Series) -> pl.Series:
    return text.str.contains(rf"(?i)^([>≥]|({ABOVE}|gt)$)")


def is_sign(text: pl.Series) -> pl.Series:
    return text.str.contains(CENSORED) | text.str.contains(r"(?i)^(uj?|lt|gt)$")


def assign_signs(cells: Cells, scan: Scan) -> None:
    """Find the columns without a number in which every cell is a bare sign, `=` or `ND`."""
    for column, odd in scan.odd_by_column.items():
        sign = r"^([<>≤≥]=?|ND|UJ?)$" if names.QUALIFIER.fullmatch(cells.header[column]) else _BARE_SIGN
        text = odd["text"]
        is_signs = text.str.contains(sign).any() and text.str.contains(rf"{_BARE_SIGN}|^(=|~|[A-Z]{{1,4}})$").all()
        if is_signs and column not in cells.record.roles and not scan.n_numbers(column):
            cells.record.assign([column], "qualifier", "holds the signs of censored values")


def signed_cells(cells: Cells, signs: list[int], numbers: list[int]) -> pl.DataFrame:
    """`row`, `column` and `text`, such as `<0.05`, of each number that one of these columns censors."""
    partners = [_partner(cells, column, set(numbers)) for column in signs]
    cells.text([*signs, *partners])
    frames = []
    for column, partner in zip(signs, partners, strict=True):
        sign, value = cells.text([column, partner])
        rows = is_sign(sign).arg_true().cast(pl.Int64)
        frame = pl.DataFrame({"row": rows, "text": with_signs(sign, value).gather(rows)})
        frames.append(frame.select("row", pl.lit(partner, pl.Int64).alias("column"), "text"))
    return pl.concat(frames)


def _partner(cells: Cells, column: int, numbers: set[int]) -> int:
    """The numeric column whose name begins or ends this one's, or else its only numeric neighbour."""
    name = folded(cells.header[column])
    named = [i for i in numbers if (stem := folded(cells.header[i])) and (name.startswith(stem) or name.endswith(stem))]
    if named:
        return max(named, key=lambda i: (len(cells.header[i]), -abs(i - column)))
    beside = numbers & {column - 1, column + 1}
    if len(beside) != 1:
        raise ambiguous(
            f"Column {cells.name(column)} holds signs of censored values, but not for which column. Name it after "
            "that column, as in `lead_qualifier`, or list it in `annotation_columns`."
        )
    return beside.pop()
