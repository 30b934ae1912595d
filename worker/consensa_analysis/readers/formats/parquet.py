"""Parquet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

from consensa_analysis.readers.blocks import Block, TypedBlock
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.source import Source, no_rows, unreadable


def read(source: Source) -> Cells:
    with _refusing_damage():
        scan = pl.scan_parquet(source.file, glob=False)
        schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
        index = json.loads(pl.read_parquet_metadata(source.file).get("pandas", "{}")).get("index_columns", [])
    source.check_size(8 * len(schema) * height)
    if not height or not schema:
        raise no_rows()
    for name, dtype in schema.items():
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            raise unreadable(f"Column {name!r} holds {dtype}, and a cell must be one number or text.")
    names = schema.names()

    def blocks() -> Iterator[Block]:
        # A slice decodes whole pages, so few and large slices are quicker.
        step = max(2**22 // len(names), 1024)
        for start in range(0, height, step):
            with _refusing_damage():
                rows = scan.slice(start, step).collect()
            values, texts = np.full(rows.shape, np.nan, order="F"), {}
            for i, column in enumerate(rows):
                if _fits_a_float(column):
                    values[:, i] = column.to_numpy()
                else:
                    texts[i] = _text(column)
            yield TypedBlock(np.arange(rows.height) + start + 1, len(names), values, texts)

    stored = [name for name in index if isinstance(name, str) and name in schema]
    named = len(stored) == 1 and not (schema[stored[0]].is_numeric() and stored[0].startswith("__index"))
    id_column = names.index(stored[0]) if named else None
    return Cells([name.strip() for name in names], blocks, unit="Row", id_column=id_column)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise unreadable("The Parquet file is damaged or cut short.") from error


def _fits_a_float(column: pl.Series) -> bool:
    """Long integers, such as barcodes, keep their digits as text."""
    if column.dtype.is_integer():
        return not (column.cast(pl.Float64).abs() >= 1e15).any()
    return column.dtype.is_float()


def _text(column: pl.Series) -> pl.Series:
    return column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)
