"""Scanning a table with the decimal mark that its numbers show."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from consensa.datasets import Upload
from consensa_analysis.readers import names
from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.decimals import pattern
from consensa_analysis.readers.source import ambiguous
from consensa_analysis.readers.table.scan import Scan, scan_with


def scan(cells: Cells, options: Upload, texts: Collection[int]) -> Scan:
    """`texts` are the columns that may hold ids or labels: their text is kept, and says nothing of the decimal mark."""
    if options.decimal == "point":
        return scan_with(cells, options, texts, ".", ".")
    witnesses = [column for column in range(len(cells.header)) if column not in texts] or list(texts)
    declared = options.id_column is not None or cells.id_column is not None
    if cells.header[0] and not (declared or names.ID.fullmatch(cells.header[0])):
        witnesses = sorted({0, *witnesses})
    return (_scan_text if cells.separator else _scan_typed)(cells, options, texts, witnesses)


def check_mark(cells: Cells, found: Scan, columns: Collection[int]) -> None:
    """Refuse to guess what `1,234` means in any of these columns."""
    if doubted := found.doubts.keys() & set(columns):
        line, text = found.doubts[column := min(doubted)]
        raise ambiguous(
            f"{cells.unit} {line}, column {cells.name(column)}: {text!r} may have a decimal mark or a thousands "
            "separator, and no other number tells which. Give the decimal mark: `decimal=point` or `decimal=comma`."
        )


def _scan_text(cells: Cells, options: Upload, texts: Collection[int], witnesses: list[int]) -> Scan:
    """The first rows settle the mark as a rule. If not, the rest are weighed only where a scan leaves a doubt."""
    if options.decimal:
        return scan_with(cells, options, texts, ",", ",")
    evidence = _weigh([cells.first], witnesses)
    found = scan_with(cells, options, texts, evidence.mark or ".", evidence.mark or ".")
    all_have_points = evidence.with_point and not evidence.doubts(cells.separator) and cells.separator != ";"
    if not evidence.mark and (found.commas or not (all_have_points or found.whole)):
        evidence = _weigh(cells.blocks(), witnesses)
        found = scan_with(cells, options, texts, ",", ",") if evidence.mark == "," else found
    if evidence.mark == cells.separator == ",":
        return replace(found, doubts=evidence.with_point)
    return found if evidence.mark else replace(found, doubts=evidence.doubts(cells.separator))


def _scan_typed(cells: Cells, options: Upload, texts: Collection[int], witnesses: list[int]) -> Scan:
    """A sheet's own numbers always come with a point, and say nothing of how its text was typed."""
    found = scan_with(cells, options, texts, ".", ".")
    if not found.commas:
        return found
    evidence = _weigh(cells.blocks(), witnesses)
    if not options.decimal and not evidence.commas:
        return found if evidence.grouped else replace(found, doubts=evidence.with_comma)
    found = scan_with(cells, options, texts, ",", "." if evidence.points else ",")
    return found if options.decimal or evidence.points else replace(found, doubts=evidence.with_point)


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
    found = _Evidence()
    for block in blocks:
        text = block.text(range(len(block.lines)), columns).str.strip_chars("<>≤≥=% ")
        by_point, by_comma, has_point, has_comma = (
            text.str.contains(sign).to_numpy().reshape(-1, len(columns)) for sign in (*map(pattern, ".,"), r"\.", ",")
        )
        found.points += int((by_point & ~by_comma).sum())
        found.commas += int((by_comma & ~by_point).sum())
        found.grouped |= bool((by_point & ~by_comma & has_comma).any())
        either = by_point & by_comma
        for firsts, silent in ((found.with_comma, either & has_comma), (found.with_point, either & has_point)):
            for place in np.flatnonzero(silent.any(axis=0)).tolist():
                if columns[place] not in firsts:
                    row = int(silent[:, place].argmax())
                    firsts[columns[place]] = int(block.lines[row]), text[row * len(columns) + place]
        found.with_integers.update(compress(columns, (either & ~has_comma & ~has_point).any(axis=0)))
        if found.mark:
            break
    return found
