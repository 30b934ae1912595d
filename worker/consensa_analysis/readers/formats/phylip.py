"""PHYLIP's distance matrices: the number of items, then each one's name and distances, which may run over lines."""

import re

import numpy as np
import polars as pl

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.typed import typed_cells
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Flags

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
    for text, word in ((lines, r"\S+"), (strict, r"^[^\x01]+\x01|\S+")):
        words = text.str.extract_all(word).explode().drop_nulls().str.strip_chars("\x01 \t")
        if (shape := _shape(n, len(words) - n, body.lstrip().partition("\n")[0])) is None:
            continue
        starts = np.arange(n) + np.append(0, np.cumsum(shape.sum(axis=1))[:-1])
        distances = np.delete(words.cast(pl.Float64, strict=False).to_numpy(), starts)
        if not np.isnan(distances).any():
            values = np.full((n, n), np.nan)
            values[shape] = distances
            cells = typed_cells(source, words.gather(starts).to_list(), values, {}, [], words.gather(starts), "")
            cells.is_all_data = True
            source.record.assign(range(1, n + 1), "feature", "the format")
            return cells
    raise unreadable(f"Line 1 declares {n:,} items, but no square or triangle of that many PHYLIP distances follows.")


def _shape(n: int, n_distances: int, first_line: str) -> Flags | None:
    """Which cells of the matrix the file holds."""
    if n_distances == n * n:
        return np.ones((n, n), bool)
    diagonal = {n * (n + 1) // 2: 0, n * (n - 1) // 2: -1}.get(n_distances)
    if diagonal is None:
        return None
    is_lower = len(re.findall(r"\s-?[\d.]+(?:[eE][-+]?\d+)?(?!\S)", first_line.strip())) < 2
    return np.tri(n, k=diagonal, dtype=bool) if is_lower else np.tri(n, k=diagonal, dtype=bool).T
