"""GenePattern's RES: genes × samples, each value followed by its absent or present call."""

from collections.abc import Iterator
from itertools import islice

from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.fields import read_blocks
from consensa_analysis.readers.formats.gct import as_declared
from consensa_analysis.readers.formats.layout import rows_of
from consensa_analysis.readers.source import Source


def read(source: Source) -> Cells:
    """The three lines above the values name the samples, describe them, and count the rows."""
    with source.open_text() as stream:
        top = list(islice(stream, 3))
    separator = top[0].removeprefix('"')[len("Description") :].lstrip('"')[0]
    names, _, count = (rows_of(line, separator)[0] for line in top)
    samples = names.cells[2 : names.extent : 2]
    header = [*names.cells[:2], *(name for sample in samples for name in (sample, f"{sample} call"))]

    def blocks() -> Iterator[Block]:
        rows = read_blocks(source, separator, list(range(len(header))), 3)
        return as_declared(rows, int(count.cells[0]), "Line 3 of the RES")

    record = source.record
    record.add_rows(["line 2", "line 3"], "part of the header")
    record.assign([0], "annotation", "the format")
    record.assign([1], "id", "the format")
    record.assign(range(2, len(header), 2), "feature", "the format")
    record.assign(range(3, len(header), 2), "unused", "absent and present calls")
    return Cells(header, blocks, record, separator, items="columns", is_all_data=True)
