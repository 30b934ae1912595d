"""PHYLIP's distance matrices: the number of items, then each one's name and distances, which may run over lines."""

from dataclasses import replace

import numpy as np
import polars as pl

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.typed import typed_cells
from consensa_analysis.readers.source import Source, unreadable

_NAME_WIDTH = 10


def read_phylip(source: Source) -> Cells:
    """Square, or either triangle with or without the diagonal. The count of the words tells which."""
    count, _, body = source.text.lstrip().partition("\n")
    n = int(count)
    source.check_items(n)
    source.check_size(8 * n * n)
    lines = pl.Series([body]).str.split("\n")[0]
    # In PHYLIP's own files a name has ten characters, and may hold spaces or touch its first distance.
    strict = lines.str.replace(rf"^(\S.{{0,{_NAME_WIDTH - 1}}})", "$1\x01")
    triangles = np.tri(n, dtype=bool), np.tri(n, k=-1, dtype=bool)
    for text, word in ((lines, r"\S+"), (strict, r"^[^\x01]+\x01|\S+")):
        by_line = text.str.extract_all(word)
        words, line_starts = by_line.explode().drop_nulls(), np.append(0, by_line.list.len().cum_sum())
        for shape in (np.ones((n, n), bool), *triangles, *(triangle.T for triangle in triangles)):
            starts = np.append(0, np.cumsum(1 + shape.sum(axis=1)))
            if starts[-1] != len(words) or not np.isin(starts, line_starts).all():
                continue
            distances = np.delete(words.cast(pl.Float64, strict=False).to_numpy(), starts[:-1])
            if not np.isnan(distances).any():
                values, names = np.full((n, n), np.nan), words.gather(starts[:-1]).str.strip_chars("\x01 \t")
                values[shape] = distances
                source.record.assign(range(1, n + 1), "feature", "the format")
                return replace(typed_cells(source, names.to_list(), values, {}, [], names, ""), is_all_data=True)
    raise unreadable(f"Line 1 declares {n:,} items, but no square or triangle of that many PHYLIP distances follows.")
