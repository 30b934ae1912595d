"""Parquet."""

import json

import numpy as np
import polars as pl

from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.formats.typed import typed_cells
from consensa_analysis.readers.source import Source, no_rows, unreadable


def read(source: Source) -> Cells:
    try:
        scan = pl.scan_parquet(source.file, glob=False)
        schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
        source.check_size(8 * len(schema) * height)
        index = json.loads(pl.read_parquet_metadata(source.file).get("pandas", "{}")).get("index_columns", [])
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise unreadable("The Parquet file is damaged or cut short.") from error
    if not height or not schema:
        raise no_rows()
    matrix, texts = np.full(frame.shape, np.nan, order="F"), {}
    for position, column in enumerate(frame):
        dtype = column.dtype
        if dtype.is_nested() or dtype in (pl.Binary, pl.Object):
            raise unreadable(f"Column {column.name!r} holds {dtype}, and a cell must be one number or text.")
        # Long integers, such as barcodes, keep their digits as text.
        is_long = dtype.is_integer() and (column.cast(pl.Float64).abs() >= 1e15).any()
        if (dtype.is_numeric() or dtype == pl.Boolean) and not is_long:
            matrix[:, position] = column.cast(pl.Float64).to_numpy()
        if is_long or not dtype.is_numeric():
            texts[position] = column.dt.to_string() if dtype.is_temporal() else column.cast(pl.String)
    floats = [position for position, dtype in enumerate(schema.dtypes()) if dtype.is_float()]
    cells = typed_cells(source, schema.names(), matrix, texts, floats=floats)
    stored = [name for name in index if isinstance(name, str) and name in schema]
    if len(stored) == 1 and not (schema[stored[0]].is_numeric() and stored[0].startswith("__index")):
        source.record.assign([schema.names().index(stored[0])], "id", "the index")
    return cells
