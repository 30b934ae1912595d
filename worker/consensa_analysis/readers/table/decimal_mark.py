"""Scanning a table with the decimal mark that its numbers show, and refusing the cells that are left in doubt."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress

import numpy as np
import polars as pl

from consensa.datasets import Upload
from consensa_analysis.readers import names
from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.decimals import parse, pattern
from consensa_analysis.readers.source import ambiguous, unreadable
from consensa_analysis.readers.table.scan import Scan, is_whole, scan_with


def scan_numbers(cells: Cells, options: Upload, columns: list[int], texts: Collection[int]) -> Scan:
    """`texts` are the columns that may hold ids or labels: their text is kept, and says nothing of the decimal mark."""
    scanned = partial(scan_with, cells, options, columns, texts)
    if options.decimal == "point" or not columns:
        return scanned(".")
    first_is_measured = cells.header[0] and not names.ID.fullmatch(cells.header[0])
    witnesses = [column for column in columns if column not in texts or (column == 0 and first_is_measured)] or columns
    if not cells.separator:  # A sheet's own numbers come with a point, and say nothing of how its text was typed.
        if not (scan := scanned(".")).commas:
            return scan
        evidence = _weigh(cells.remaining(), witnesses)
        if not options.decimal and not evidence.commas:
            return scan if evidence.grouped else replace(scan, doubts=evidence.with_comma)
        scan = scanned(".," if evidence.points else ",")
        return scan if options.decimal or evidence.points else replace(scan, doubts=evidence.with_point)
    if options.decimal:
        return scanned(",")
    # The first rows settle the mark as a rule. If not, the rest are weighed only where a scan leaves a doubt.
    evidence = _weigh([cells.first], witnesses)
    scan = scanned(evidence.mark or ".")
    all_have_points = evidence.with_point and not evidence.doubts(cells.separator) and cells.separator != ";"
    if not evidence.mark and (scan.commas or not (all_have_points or is_whole(scan.values))):
        evidence = _weigh(cells.remaining(), witnesses)
        scan = scanned(",") if evidence.mark == "," else scan
    cells.record.detected["decimal"] = "comma" if scan.mark == "," else "point"
    if evidence.mark == cells.separator == ",":
        return replace(scan, doubts=evidence.with_point)
    return scan if evidence.mark else replace(scan, doubts=evidence.doubts(cells.separator))


def check_numbers(cells: Cells, scan: Scan, columns: list[int], by_columns: bool) -> None:
    """Refuse any word that is left in these columns, and refuse to guess what `1,234` means in them."""
    odd, mark = scan.odd_in(columns), scan.mark
    if len(odd) and len(words := odd.filter(~pl.col("censored"))):
        row, column, text = words.row(0)[:3]
        if parse(pl.Series([text]), "." if mark == "," else ",")[0] is not None:
            advice = f"The decimal mark was taken to be a {'comma' if mark == ',' else 'point'}; `decimal` sets it."
        elif 2 * (words["row"] == row).sum() > max(len(columns), 2) and not by_columns:
            advice = (
                "The whole row is text. If it is a second header or holds units, remove it or give `header_line`; "
                "if it describes samples that are in columns, give `items=columns`."
            )
        else:
            advice = (
                "Correct it, or list it in `missing_values`. If the column holds no measurements, name it in "
                "`annotation_columns` or `id_column`."
            )
        more = f" ({len(words):,} such cells in all)" if len(words) > 1 else ""
        lines = np.unique(cells.lines[words["row"].to_numpy()]).tolist()
        raise unreadable(f"{cells.place(row, column)}: {text[:60]!r} is not a finite number{more}. {advice}", lines)
    if doubted := scan.doubts.keys() & set(columns):
        line, text = scan.doubts[column := min(doubted)]
        raise ambiguous(
            f"{cells.unit} {line}, column {cells.name(column)}: {text!r} may have a decimal mark or a thousands "
            "separator, and no other number tells which. Give the decimal mark: `decimal=point` or `decimal=comma`.",
            [line],
        )
    if mark == ",":
        cells.record.notes.append("Read commas as decimal marks.")


@dataclass
class _Evidence:
    """What some cells say of the decimal mark. `1,234` and `1.234` say nothing: they are numbers either way."""

    points: int = 0
    commas: int = 0
    """Cells that are numbers under that mark alone."""
    grouped: bool = False
    """Whether a comma is seen to separate thousands, as in 1,234.5."""
    with_comma: dict[int, tuple[int, str]] = field(default_factory=dict)
    with_point: dict[int, tuple[int, str]] = field(default_factory=dict)
    """By column, the line and text of the first cell that says nothing."""
    with_integers: set[int] = field(default_factory=set)
    """The columns that have a number without either mark."""

    @property
    def mark(self) -> str | None:
        return "," if self.commas > self.points else "." if self.points else None

    def doubts(self, separator: str | None) -> dict[int, tuple[int, str]]:
        """The cells that cannot be read without knowing the mark.

        `1.234` is one only beside bare integers, as in 1.234 and 567, and where commas are free to be decimal marks.
        """
        beside_integers = {column: cell for column, cell in self.with_point.items() if column in self.with_integers}
        return self.with_comma if separator == "," else beside_integers | self.with_comma


def _weigh(blocks: Iterable[Block], columns: Sequence[int]) -> _Evidence:
    """Up to the first block that settles the mark."""
    evidence = _Evidence()
    for block in blocks:
        text = block.text(range(len(block.lines)), columns).str.strip_chars("<>≤≥=% ")
        by_point, by_comma, has_point, has_comma = (
            text.str.contains(sign).to_numpy().reshape(-1, len(columns)) for sign in (*map(pattern, ".,"), r"\.", ",")
        )
        evidence.points += int((by_point & ~by_comma).sum())
        evidence.commas += int((by_comma & ~by_point).sum())
        evidence.grouped |= bool((by_point & ~by_comma & has_comma).any())
        either = by_point & by_comma
        for firsts, silent in ((evidence.with_comma, either & has_comma), (evidence.with_point, either & has_point)):
            for place in np.flatnonzero(silent.any(axis=0)).tolist():
                if columns[place] not in firsts:
                    row = int(silent[:, place].argmax())
                    firsts[columns[place]] = int(block.lines[row]), text[row * len(columns) + place]
        evidence.with_integers.update(compress(columns, (either & ~has_comma & ~has_point).any(axis=0)))
        if evidence.mark:
            break
    return evidence
