"""NumPy's .npy, a matrix without names, and .npz, which may add the arrays `ids` and `features` to it."""

import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_analysis.readers.blocks import Block, TypedBlock
from consensa_analysis.readers.cells import Cells, unnamed_columns
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_engine.arrays import Array

_DAMAGE = (ValueError, EOFError, OverflowError, MemoryError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


def read(source: Source) -> Cells:
    arrays = _load(source)
    ids, features = (arrays.pop(name, None) for name in ("ids", "features"))
    if len(arrays) != 1:
        raise ambiguous(f"The file must hold one matrix besides `ids` and `features`, and has {listing(list(arrays))}.")
    (array,) = arrays.values()
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        raise unreadable(f"The array must be a matrix of real numbers, but is {array.dtype} of shape {array.shape}.")
    source.check_size(8 * array.size)
    matrix = array.reshape(len(array), -1)
    height, width = matrix.shape
    if (ids is not None and ids.shape != (height,)) or (features is not None and features.shape != (width,)):
        raise unreadable(f"`ids` and `features` must name the matrix's {height:,} rows and {width:,} columns.")
    header = unnamed_columns(width) if features is None else features.astype(str).tolist()
    lead = int(ids is not None)

    def blocks() -> Iterator[Block]:
        step = 1 + 2**19 // width
        for start in range(0, height, step):
            rows = np.full((min(step, height - start), lead + width), np.nan)
            rows[:, lead:] = matrix[start : start + step]
            texts = {} if ids is None else {0: pl.Series(ids[start : start + step].astype(str).tolist())}
            yield TypedBlock(np.arange(len(rows)) + start + 1, lead + width, rows, texts)

    numeric = frozenset(range(lead, lead + width) if features is None else ())
    return Cells([""] * lead + header, blocks, unit="Row", id_column=0 if lead else None, numeric=numeric)


def _load(source: Source) -> dict[str, Array]:
    try:
        loaded = np.load(source.file, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"values": loaded}
        with loaded:
            return {name: np.asarray(array) for name, array in loaded.items()}
    except _DAMAGE as error:
        raise unreadable("The NumPy file is damaged, or holds Python objects and not numbers.") from error
