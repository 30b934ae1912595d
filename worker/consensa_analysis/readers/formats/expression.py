"""Formats of genes × samples that describe their own layout: GCT, RES and GEO's series matrix."""

import re
from collections.abc import Iterator
from itertools import islice

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING_LABELS, Cells
from consensa_analysis.readers.formats.fields import read_blocks
from consensa_analysis.readers.formats.layout import Row, rows_of
from consensa_analysis.readers.repeats import made_unique
from consensa_analysis.readers.source import Source, no_rows, unreadable

_CMAP_MISSING = "-666"
"""What Connectivity Map files write for a missing annotation."""
_GEO_END = "!series_matrix_table_end"
_KEPT = re.compile(r"!Sample_(title|source_name_ch\d|characteristics_ch\d|organism_ch\d|description|platform_id)")
_CHARACTERISTIC = re.compile(r"([^:]{1,80}):\s*(.*)", re.DOTALL)


def read_gct(source: Source) -> Cells:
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
            raise unreadable(f"Line {row.line} has {len(row.cells)} fields, and the header has {width}.", [row.line])
    names = made_unique([row.cells[0] for row in top[1:]])
    labels = (["" if cell == _CMAP_MISSING else cell for cell in row.cells[:width]] for row in top[1:])
    cells = _cells(source, top[0].cells[:width], separator, top[-1].line, n_rows, "Line 2 of the GCT file")
    cells.column_annotations = dict(zip(names, labels, strict=True))
    source.record.assign(range(1, 1 + n_details), "annotation", "the format")
    source.record.add_rows([f"line {row.line}" for row in top[1:]], "part of the header", "annotation")
    return cells


def read_res(source: Source) -> Cells:
    """Three lines name the samples, describe them and count the rows. A call, such as absent, follows each value."""
    with source.open_text() as stream:
        top = list(islice(stream, 3))
    separator = re.findall("[\t,;]", top[0])[0]
    names, _, count = (rows_of(line, separator)[0] for line in top)
    pairs = (name for sample in names.cells[2 : names.extent : 2] for name in (sample, f"{sample} call"))
    cells = _cells(source, [*names.cells[:2], *pairs], separator, 3, int(count.cells[0]), "Line 3 of the RES file")
    source.record.roles |= {0: ("annotation", "the format"), 1: ("id", "the format")}
    source.record.assign(range(3, len(cells.header), 2), "unused", "absent and present calls")
    source.record.add_rows(["line 2", "line 3"], "part of the header")
    return cells


def read_geo(source: Source) -> Cells:
    """The table lies below lines that describe the series and its samples."""
    described, head = [], None
    with source.open_text() as stream:
        for number, line in enumerate(stream, 1):
            if line.startswith("!series_matrix_table_begin"):
                (head,) = rows_of(stream.readline(), "\t", number)
                break
            described += rows_of(line, "\t") if _KEPT.match(line) else []
        is_empty = stream.readline().startswith(_GEO_END)
    if head is None or head.extent < 2:
        raise unreadable("The GEO series matrix has no table: the line `!series_matrix_table_begin` is missing.")
    if is_empty:
        raise unreadable(
            f"The GEO series matrix has a header for {head.extent - 1} samples and no data rows. GEO leaves the table "
            "empty for sequencing series: upload the counts from the series' supplementary files."
        )
    cells = _cells(source, head.cells[: head.extent], "\t", head.line, None, "")
    cells.column_annotations, cells.separator = _annotations(described, head.extent), None
    return cells


def _cells(source: Source, header: list[str], separator: str, after: int, n_rows: int | None, where: str) -> Cells:
    """Ids, then values, below line `after`. `where` declares `n_rows`; a table without a count ends in a marker."""

    def blocks() -> Iterator[Block]:
        count = 0
        for block in read_blocks(source, separator, list(range(len(header))), after, None if where else _GEO_END):
            count += len(block.lines)
            yield block
        if where and count != n_rows:
            raise unreadable(f"{where} declares {n_rows:,} rows, but it has {count:,}. Is it cut short?")

    source.record.assign([0], "id", "the format")
    source.record.assign(range(1, len(header)), "feature", "the format")
    return Cells(header, blocks, source.record, separator, items="columns", is_all_data=True)


def _annotations(rows: list[Row], width: int) -> dict[str, list[str]]:
    """A characteristic is named by its own key (`tissue: liver`), since one line may mix several."""
    annotations: dict[str, list[str]] = {}
    for row in rows:
        field = row.cells[0].removeprefix("!Sample_").removesuffix("_ch1")
        for column, cell in enumerate(row.cells[1:width], 1):
            pair = _CHARACTERISTIC.fullmatch(cell) if field.startswith("characteristics") else None
            name, value = (pair[1].strip() + field.removeprefix("characteristics"), pair[2]) if pair else (field, cell)
            if value not in MISSING_LABELS:
                values = annotations.get(name) or annotations.setdefault(name, [""] * width)
                values[column] = f"{values[column]}; {value}" if values[column] else value
    return annotations
