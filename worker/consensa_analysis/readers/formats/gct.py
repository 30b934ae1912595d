"""GCT 1.2 and 1.3: genes × samples, with descriptions of both."""

import re
from collections.abc import Iterator
from itertools import islice

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.formats.fields import Fields, split_rows
from consensa_analysis.readers.formats.layout import Row
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import Source, no_rows, unreadable

_NULL = MISSING | {"-666"}
"""Connectivity Map files write -666 for a missing annotation."""


def read(source: Source) -> Cells:
    with source.open_text() as stream:
        version, size_line = stream.readline(), stream.readline()
        sizes = [int(size) for size in re.findall(r"\d{1,12}", size_line)]
        if len(sizes) != (2 if "1.2" in version else 4) or re.search(r'[^\d\s,;"]', size_line):
            raise unreadable(
                f"Line 2 of a GCT file gives the table's sizes, but here it is {size_line[:40].strip()!r}."
            )
        n_rows, n_samples, n_details, n_annotations = [*sizes, 1, 0][:4]
        separator = next((mark for mark in ",;" if mark in size_line), "\t")
        rows = (Row.of(2 + line, cells) for line, cells in split_rows(stream, separator, strict=False))
        top = list(islice((row for row in rows if row.filled), 1 + n_annotations))
    width = 1 + n_details + n_samples
    if len(top) <= n_annotations:
        raise no_rows()
    if top[0].extent != width:
        found = top[0].extent - 1 - n_details
        raise unreadable(f"Line 2 of the GCT file declares {n_samples:,} samples, but its header has {found:,}.")
    for row in top[1:]:
        if not row.extent <= width <= len(row.cells):
            raise unreadable(f"Line {row.line} has {len(row.cells)} fields, and the header has {width}.")

    def blocks() -> Iterator[Block]:
        found = 0
        for block in Fields(separator, list(range(width))).blocks(source, top[-1].line):
            found += len(block.lines)
            yield block
        if found != n_rows:
            raise unreadable(f"Line 2 of the GCT file declares {n_rows:,} rows, but it has {found:,}. Is it cut short?")

    annotations = ([None if cell in _NULL else cell for cell in row.cells[:width]] for row in top[1:])
    return Cells(
        top[0].cells[:width],
        blocks,
        separator=separator,
        items="columns",
        id_column=0,
        numeric=frozenset(range(1 + n_details, width)),
        textual=frozenset(range(1, 1 + n_details)),
        column_annotations=dict(zip(made_unique([row.cells[0] for row in top[1:]]), annotations, strict=True)),
    )
