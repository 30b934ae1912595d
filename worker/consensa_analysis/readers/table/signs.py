"""Columns of a wide table that hold the `<` and `>` of the column beside them."""

import polars as pl

from consensa_analysis.readers import names
from consensa_analysis.readers.cells import Cells, folded
from consensa_analysis.readers.source import ambiguous
from consensa_analysis.readers.table.censored import is_sign, with_signs
from consensa_analysis.readers.table.scan import Scan


def assign_signs(cells: Cells, scan: Scan) -> None:
    """Find the columns without a number in which every cell is a bare sign, `=` or `ND`."""
    bare = r"^[<>≤≥]=?$"
    for column, odd in scan.odd_by_column.items():
        sign = r"^([<>≤≥]=?|ND|UJ?)$" if names.QUALIFIER.fullmatch(cells.header[column]) else bare
        text = odd["text"]
        is_signs = text.str.contains(sign).any() and text.str.contains(rf"{bare}|^(=|~|[A-Z]{{1,4}})$").all()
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
