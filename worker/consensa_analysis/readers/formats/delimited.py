"""CSV, TSV and their kin: finding the separator and the header."""

import re
from collections import Counter
from itertools import islice
from typing import TextIO

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.fields import read_blocks
from consensa_analysis.readers.formats.layout import find_layout, rows_of
from consensa_analysis.readers.source import Source

_SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}


def read_delimited(source: Source) -> Cells:
    options, record = source.options, source.record
    skipped = max((options.header_line or 0) - 1, 0)
    with source.open_text() as stream:
        lines = _first_lines(stream, skipped)
    if declared := lines and re.fullmatch(r'"?sep=([!#-~\t ])"?\s*', lines[0]):  # Excel's way to name it.
        lines[0] = "\n"
    separator = _SEPARATORS[options.separator] if options.separator else declared[1] if declared else _separator(lines)
    record.detected["separator"] = next((name for name, mark in _SEPARATORS.items() if mark == separator), None)
    if source.suffix == ".eigenvec" and options.header_line is None and lines and "IID" not in lines[0]:
        options = options.model_copy(update={"header_line": 0})
    layout = find_layout(rows_of("".join(lines), separator, skipped), options, record, commas=separator == ",")
    if source.suffix == ".eigenvec" and options.header_line == 0 and len(layout.header) > 2:  # As PLINK 1.9 has it.
        layout = layout._replace(header=["FID", "IID", *(f"PC{n}" for n in range(1, len(layout.header) - 1))])
    cells = Cells(
        layout.header, lambda: read_blocks(source, separator, layout.columns, layout.after), record, separator
    )
    line_length = max(len(lines[-1]), len(layout.header))
    cells.above, cells.likely_height = layout.above, int(1.25 * source.file.stat().st_size / line_length)
    if source.suffix == ".gct":
        cells.items = "columns"
        record.assign([0], "id", "the format")
        record.notes.append("The file lacks GCT's version and size lines, so it was read as genes × samples.")
    return cells


def _first_lines(stream: TextIO, skipped: int) -> list[str]:
    """Up to 300 lines; of a wide table, only enough to hold a few rows."""
    lines: list[str] = []
    size = longest = 0
    for line in islice(stream, skipped, skipped + 300):
        lines.append(line)
        size, longest = size + len(line), max(longest, len(line))
        if size > max(2**16, 6 * longest):
            break
    return lines


def _separator(lines: list[str]) -> str:
    """The one that cuts most lines into about the same number of fields. Spaces serve only where no other does."""
    lines = [re.sub(r'"[^"]*"', "q", line) for line in lines if line.strip()] or [""]
    one_column = all(re.fullmatch(r"[-+\d.eE]+\s*", line) for line in lines[1:])
    if one_column and not re.search("[\t;|,]", "".join(lines)):
        return "," if len(lines) > 1 else " "

    def agreeing(separator: str | None) -> int:
        counts = Counter(len(line.split(separator)) for line in lines)
        return max((counts[length] + counts[length + 1] for length in counts if length > 1), default=0)

    scores = {separator: agreeing(separator) for separator in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    if best != "," and scores[best] > 1 and best in lines[-1]:
        return best
    decimal_commas = "," not in lines[0] and not re.search(r"\D,|,\D", "".join(lines))
    is_weak = scores[best] < 2 or best not in lines[0] + lines[-1] or decimal_commas
    has_spaces = scores["\t"] < 2 and agreeing(None) > scores[best]
    return " " if is_weak and has_spaces else best
