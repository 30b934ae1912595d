"""The formats whose columns have types: NumPy's, the client's frames, and Parquet."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_analysis.readers.blocks import Block, TypedBlock
from consensa_analysis.readers.cells import Cells, unnamed_columns
from consensa_analysis.readers.decimals import CENSORED
from consensa_analysis.readers.source import Source, ambiguous, no_rows, unreadable
from consensa_engine.arrays import Array

Texts = dict[int, pl.Series]
NUMPY_DAMAGE = (
    *(ValueError, EOFError, OverflowError, MemoryError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error),
    *(TypeError, KeyError, AttributeError, RecursionError),
)
"""What reading a damaged .npy or .npz raises, and then the JSON that the clients put into one."""


def typed_cells(
    source: Source, header: list[str], matrix: Array, texts: Texts, floats: list[int], ids: pl.Series | None, index: str
) -> Cells:
    """`matrix` has a column for each name, with NaN under `texts` unless they spell its numbers, as true and false do.

    Text is an annotation, whatever it looks like. `censored` in the options asks for such values to be read from it.
    """
    lead, (height, width) = int(ids is not None), matrix.shape
    source.check_size(8 * matrix.size)
    texts = {lead + column: text for column, text in texts.items()} | ({} if ids is None else {0: ids})
    all_text = pl.concat([pl.Series(dtype=pl.String), *texts.values()], rechunk=True)

    def blocks() -> Iterator[Block]:
        step = 1 + 2**19 // width
        for start in range(0, height, step):
            rows = np.arange(min(step, height - start))
            values = np.full((len(rows), lead + width), np.nan)
            values[:, lead:] = matrix[start : start + step]
            offsets = np.full(lead + width, -1)
            offsets[list(texts)] = start + height * np.arange(len(texts))
            yield TypedBlock(rows + start + 1, rows, offsets, all_text, values)

    cells = Cells([index] * lead + [name.strip() for name in header], blocks, source.record, unit="Row")
    cells.likely_height = height
    cells.floats = frozenset(lead + column for column in floats)
    cells.strings = frozenset(
        column
        for column, text in texts.items()
        if (column < lead or np.isnan(matrix[:, column - lead]).all())
        and not (source.options.censored and text.str.contains(CENSORED).any())
    )
    source.record.assign(range(lead), "id", "the index")
    return cells


def read_npy(source: Source) -> Cells:
    """An .npy is a matrix without names, and an .npz may add the arrays `ids` and `features`.

    The client sends a DataFrame with one more, `frame`: the bytes of a JSON object that has the name of the `index`,
    the positions of the columns of `floats`, and the `texts` of other columns by their positions.
    """
    try:
        loaded = np.load(source.file, mmap_mode="r", allow_pickle=False)
        arrays = {"values": loaded} if isinstance(loaded, np.ndarray) else {k: np.asarray(v) for k, v in loaded.items()}
        ids, features, frame = (arrays.pop(name, None) for name in ("ids", "features", "frame"))
        types: Any = {"index": "", "floats": [], "texts": {}} if frame is None else json.loads(frame.tobytes())
        texts = {int(column): pl.Series(text, dtype=pl.String) for column, text in types["texts"].items()}
        index, floats = str(types["index"]), list(map(int, types["floats"]))
    except NUMPY_DAMAGE as error:
        raise unreadable("The NumPy file is damaged, or holds Python objects and not numbers.") from error
    if len(arrays) != 1:
        raise ambiguous(f"The file must hold one matrix besides `ids` and `features`, and has {listing(list(arrays))}.")
    (array,) = arrays.values()
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise unreadable(f"The array must be a matrix of real numbers, but is {array.dtype} of shape {array.shape}.")
    matrix = array.reshape(len(array), -1)
    height, width = matrix.shape
    if (ids is not None and ids.shape != (height,)) or (features is not None and features.shape != (width,)):
        raise unreadable(f"`ids` and `features` must name the matrix's {height:,} rows and {width:,} columns.")
    header = unnamed_columns(width) if features is None else features.astype(str).tolist()
    if any(len(text) != height or not 0 <= column < width for column, text in texts.items()):
        raise unreadable("The array `frame` does not describe the matrix's columns.")
    row_names = None if ids is None else pl.Series(ids.astype(str).tolist())
    cells = typed_cells(source, header, matrix, texts, floats, row_names, index)
    if features is None:
        cells.is_all_data = cells.is_nameless = True
        source.record.assign(source.record.undecided(), "feature", "the format")
    return cells


def read_parquet(source: Source) -> Cells:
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
    cells = typed_cells(source, schema.names(), matrix, texts, floats, None, "")
    stored = [name for name in index if isinstance(name, str) and name in schema]
    if len(stored) == 1 and not (schema[stored[0]].is_numeric() and stored[0].startswith("__index")):
        source.record.assign([schema.names().index(stored[0])], "id", "the index")
    return cells
