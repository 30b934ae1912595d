"""GEO series matrices: probes × samples, below lines that describe the series and its samples."""

import re
from collections.abc import Iterator

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING_LABELS, Annotations, Cells
from consensa_analysis.readers.formats.fields import read_blocks
from consensa_analysis.readers.formats.layout import Row, rows_of
from consensa_analysis.readers.source import Source, unreadable

_KEPT = re.compile(r"!Sample_(title|source_name_ch\d|characteristics_ch\d|organism_ch\d|description|platform_id)")
_CHARACTERISTIC = re.compile(r"([^:]{1,80}):\s*(.*)", re.DOTALL)


def read(source: Source) -> Cells:
    described, head, after = [], None, 0
    with source.open_text() as stream:
        for after, line in enumerate(stream, 2):
            if line.startswith("!series_matrix_table_begin"):
                head = rows_of(stream.readline(), "\t", after - 1)[0]
                break
            if _KEPT.match(line):
                described += rows_of(line, "\t")
    if head is None or head.extent < 2:
        raise unreadable("The GEO series matrix has no table: the line `!series_matrix_table_begin` is missing.")
    width = head.extent

    def blocks() -> Iterator[Block]:
        count = 0
        for block in read_blocks(source, "\t", list(range(width)), after, "!series_matrix_table_end"):
            count += len(block.lines)
            yield block
        if not count:
            raise unreadable(
                f"The GEO series matrix has a header for {width - 1} samples and no data rows. GEO leaves the table "
                "empty for sequencing series: upload the counts from the series' supplementary files."
            )

    source.record.assign([0], "id", "the format")
    source.record.assign(range(1, width), "feature", "the format")
    annotations = _annotations(described, width)
    return Cells(
        head.cells[:width], blocks, source.record, items="columns", is_all_data=True, column_annotations=annotations
    )


def _annotations(rows: list[Row], width: int) -> Annotations:
    """A characteristic is named by its own key (`tissue: liver`), since one line may mix several."""
    annotations: Annotations = {}
    for row in rows:
        field = row.cells[0].removeprefix("!Sample_").removesuffix("_ch1")
        for column, cell in enumerate(row.cells[1:width], 1):
            pair = _CHARACTERISTIC.fullmatch(cell) if field.startswith("characteristics") else None
            name, value = (pair[1].strip() + field.removeprefix("characteristics"), pair[2]) if pair else (field, cell)
            if value not in MISSING_LABELS:
                values = annotations.get(name) or annotations.setdefault(name, [None] * width)
                values[column] = f"{values[column]}; {value}" if values[column] else value
    return annotations
