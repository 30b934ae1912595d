"""GEO series matrices: probes × samples, below lines that describe the series and its samples."""

import re
from collections.abc import Iterator

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING, Annotations, Cells
from consensa_analysis.readers.formats.fields import Fields, split_rows
from consensa_analysis.readers.formats.layout import Row
from consensa_analysis.readers.source import Source, unreadable

_KEPT = re.compile(r"!Sample_(title|source_name_ch\d|characteristics_ch\d|organism_ch\d|description|platform_id)")
_CHARACTERISTIC = re.compile(r"([^:]{1,80}):\s*(.*)", re.DOTALL)


def read(source: Source) -> Cells:
    described, head, after = [], None, 0
    with source.open_text() as stream:
        for after, line in enumerate(stream, 2):
            if line.startswith("!series_matrix_table_begin"):
                head = _row(after, stream.readline())
                break
            if _KEPT.match(line):
                described.append(_row(after - 1, line))
    if head is None or head.extent < 2:
        raise unreadable("The GEO series matrix has no table: the line `!series_matrix_table_begin` is missing.")
    width = head.extent

    def blocks() -> Iterator[Block]:
        found = 0
        for block in Fields("\t", list(range(width))).blocks(source, after, "!series_matrix_table_end"):
            found += len(block.lines)
            yield block
        if not found:
            raise unreadable(
                f"The GEO series matrix has a header for {width - 1} samples and no data rows. GEO leaves the table "
                "empty for sequencing series: upload the counts from the series' supplementary files."
            )

    return Cells(
        head.cells[:width],
        blocks,
        items="columns",
        id_column=0,
        numeric=frozenset(range(1, width)),
        column_annotations=_annotations(described, width),
    )


def _row(number: int, line: str) -> Row:
    return Row.of(number, next(split_rows([line], "\t", strict=False))[1])


def _annotations(rows: list[Row], width: int) -> Annotations:
    """A characteristic is named by its own key (`tissue: liver`), since one line may mix several."""
    found: Annotations = {}
    for row in rows:
        field = row.cells[0].removeprefix("!Sample_").removesuffix("_ch1")
        for column, cell in enumerate(row.cells[1:width], 1):
            pair = _CHARACTERISTIC.fullmatch(cell) if field.startswith("characteristics") else None
            name, value = (pair[1].strip() + field.removeprefix("characteristics"), pair[2]) if pair else (field, cell)
            if value not in MISSING:
                values = found.get(name) or found.setdefault(name, [None] * width)
                values[column] = f"{values[column]}; {value}" if values[column] else value
    return found
