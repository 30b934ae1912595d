"""CSV, TSV and their kin: finding the separator and the header."""

import re
from collections import Counter
from typing import TextIO

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.fields import Fields, split_rows
from consensa_analysis.readers.formats.layout import Row, find_layout
from consensa_analysis.readers.source import Source

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}


def read(source: Source) -> Cells:
    options = source.options
    skipped = max((options.header_line or 0) - 1, 0)
    with source.open_text() as stream:
        lines = _first_lines(stream, skipped)
    if declared := lines and re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):  # Excel's way to name it.
        lines[0] = "\n"
    separator = SEPARATORS[options.separator] if options.separator else declared[1] if declared else _separator(lines)
    rows = [Row.of(skipped + line, cells) for line, cells in split_rows(lines, separator, strict=False)]
    layout = find_layout(rows, options, commas=separator == ",")
    fields = Fields(separator, layout.columns)
    cells = Cells(layout.header, lambda: fields.blocks(source, layout.after), layout.notes, separator)
    if source.suffix == ".gct":
        cells.items, cells.id_column = "columns", 0
        cells.notes.append("The file lacks GCT's version and size lines, so it was read as genes × samples.")
    return cells


def _first_lines(stream: TextIO, skipped: int) -> list[str]:
    """Up to 300 lines; of a wide table, only enough to hold a few rows."""
    lines: list[str] = []
    size = longest = 0
    for number, line in enumerate(stream):
        if number >= skipped:
            lines.append(line)
            size, longest = size + len(line), max(longest, len(line))
            if len(lines) == 300 or size > max(2**16, 4 * longest):
                break
    return lines


def _separator(lines: list[str]) -> str:
    """The one that cuts most lines into about the same number of fields. Spaces serve only where no other does."""
    lines = [line for line in lines if line.strip()]
    one_column = all(re.fullmatch(r"[-+\d.eE]+\s*", line) for line in lines[1:])
    if one_column and not re.search("[\t;|,]", "".join(lines)):
        return "," if len(lines) > 1 else " "

    def agreeing(separator: str) -> int:
        present = [line for line in lines if separator in line]
        counts = Counter(len(cells) for _, cells in split_rows(present, separator, strict=False) if len(cells) > 1)
        return max((counts[length] + counts[length + 1] for length in counts), default=0)

    scores = {separator: agreeing(separator) for separator in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    last_row = next(split_rows(lines[-1:], best, strict=False), (0, []))[1]
    if best != "," and scores[best] > 1 and len(last_row) > 1:
        return best
    decimal_commas = "," not in lines[0] and not re.search(r"\D,|,\D", "".join(lines))
    is_weak = scores[best] < 2 or best not in lines[0] + lines[-1] or decimal_commas
    return " " if is_weak and agreeing(" ") > scores[best] else best
