"""NumPy's .npy, a matrix without names, and .npz, which may add the arrays `ids` and `features` to it.

The client sends a DataFrame as an .npz with one more array, `frame`: the bytes of a JSON object that has the name of
the `index`, the positions of the columns of `floats`, and the `texts` of other columns by their positions.
"""

import json
import zipfile
import zlib
from tokenize import TokenError

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_analysis.readers.cells import Cells, unnamed_columns
from consensa_analysis.readers.formats.typed import typed_cells
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_engine.arrays import Array

_DAMAGE = (ValueError, EOFError, OverflowError, MemoryError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


def read(source: Source) -> Cells:
    arrays = _load(source)
    ids, features, frame = (arrays.pop(name, None) for name in ("ids", "features", "frame"))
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
    index, floats, texts = ("", [], {}) if frame is None else _types(frame, height, width)
    cells = typed_cells(
        source, header, matrix, texts, None if ids is None else pl.Series(ids.astype(str).tolist()), floats, index
    )
    if features is None:
        cells.is_all_data = True
        source.record.assign(source.record.undecided(), "feature", "the format")
    return cells


def _load(source: Source) -> dict[str, Array]:
    try:
        loaded = np.load(source.file, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"values": loaded}
        with loaded:
            return {name: np.asarray(array) for name, array in loaded.items()}
    except _DAMAGE as error:
        raise unreadable("The NumPy file is damaged, or holds Python objects and not numbers.") from error


def _types(frame: Array, height: int, width: int) -> tuple[str, list[int], dict[int, pl.Series]]:
    fault = unreadable("The array `frame` does not describe the matrix's columns.")
    try:
        described = json.loads(frame.tobytes())
        texts = {int(column): pl.Series(text, dtype=pl.String) for column, text in described["texts"].items()}
        index, floats = str(described["index"]), list(map(int, described["floats"]))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise fault from error
    if any(len(text) != height or not 0 <= column < width for column, text in texts.items()):
        raise fault
    return index, floats, texts
