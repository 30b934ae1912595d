"""Cells from a format whose columns have types."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from consensa_analysis.readers.blocks import Block, TypedBlock
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.source import Source
from consensa_analysis.readers.table.censored import CENSORED
from consensa_engine.arrays import Array


def typed_cells(
    source: Source,
    header: list[str],
    matrix: Array,
    texts: dict[int, pl.Series],
    ids: pl.Series | None = None,
    floats: Collection[int] = (),
    index: str = "",
) -> Cells:
    """`matrix` has a column for each name, with NaN under `texts` unless they spell its numbers, as true and false do.

    Text is an annotation, whatever it looks like. `censored` in the options asks for such values to be read from it.
    """
    lead, (height, width) = int(ids is not None), matrix.shape
    source.check_size(8 * matrix.size)
    texts = {lead + column: text for column, text in texts.items()} | ({} if ids is None else {0: ids})

    def blocks() -> Iterator[Block]:
        step = 1 + 2**19 // width
        for start in range(0, height, step):
            rows = np.arange(min(step, height - start))
            values = np.full((len(rows), lead + width), np.nan)
            values[:, lead:] = matrix[start : start + step]
            yield TypedBlock(rows + start + 1, rows, values, {i: text.slice(start, step) for i, text in texts.items()})

    cells = Cells([index] * lead + [name.strip() for name in header], blocks, source.record, unit="Row")
    cells.floats = frozenset(lead + column for column in floats)
    cells.strings = frozenset(
        column
        for column, text in texts.items()
        if (column < lead or np.isnan(matrix[:, column - lead]).all())
        and not (source.options.censored and text.str.contains(CENSORED).any())
    )
    source.record.assign(range(lead), "id", "the index")
    return cells
