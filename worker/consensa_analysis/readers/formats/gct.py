"""GCT 1.2 and 1.3: genes × samples, with descriptions of both."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING_LABELS, Cells
from consensa_analysis.readers.formats.fields import read_blocks
from consensa_analysis.readers.formats.layout import rows_of
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import Source, no_rows, unreadable

_NULL = MISSING_LABELS | {"-666"}
"""Connectivity Map files write -666 for a missing annotation."""


def read(source: Source) -> Cells:
    with source.open_text() as stream:
        version, size_line = stream.readline(), stream.readline()
        sizes = [int(size) for size in re.findall(r"\d{1,12}", size_line)]
        if len(sizes) != (2 if "1.2" in version else 4) or re.search(r'[^\d\s,;"]', size_line):
            raise unreadable(f"Line 2 of a GCT file gives the table's sizes, not {size_line[:40].strip()!r}.")
        n_rows, n_samples, n_details, n_annotations = [*sizes, 1, 0][:4]
        separator = next((mark for mark in ",;" if mark in size_line), "\t")
        rows = (rows_of(line, separator, after)[0] for after, line in enumerate(stream, 2))
        top = list(islice((row for row in rows if row.filled), 1 + n_annotations))
    width = 1 + n_details + n_samples
    if len(top) <= n_annotations:
        raise no_rows()
    if top[0].extent != width:
        in_header = top[0].extent - 1 - n_details
        raise unreadable(f"Line 2 of the GCT file declares {n_samples:,} samples, but its header has {in_header:,}.")
    for row in top[1:]:
        if not row.extent <= width <= len(row.cells):
            raise unreadable(f"Line {row.line} has {len(row.cells)} fields, and the header has {width}.")

    def blocks() -> Iterator[Block]:
        return as_declared(
            read_blocks(source, separator, list(range(width)), top[-1].line), n_rows, "Line 2 of the GCT"
        )

    names = made_unique([row.cells[0] for row in top[1:]])
    labels = ([None if cell in _NULL else cell for cell in row.cells[:width]] for row in top[1:])
    source.record.add_rows([f"line {row.line}" for row in top[1:]], "part of the header", "annotation")
    source.record.assign([0], "id", "the format")
    source.record.assign(range(1, 1 + n_details), "annotation", "the format")
    source.record.assign(range(1 + n_details, width), "feature", "the format")
    annotations = dict(zip(names, labels, strict=True))
    return Cells(
        top[0].cells[:width],
        blocks,
        source.record,
        separator,
        items="columns",
        is_all_data=True,
        column_annotations=annotations,
    )


def as_declared(blocks: Iterable[Block], n_rows: int, where: str) -> Iterator[Block]:
    """The blocks, and then an error unless they had so many rows."""
    count = 0
    for block in blocks:
        count += len(block.lines)
        yield block
    if count != n_rows:
        raise unreadable(f"{where} file declares {n_rows:,} rows, but it has {count:,}. Is it cut short?")
