"""Arrays and DataFrames as files, with every number exact. It imports only what the caller's data came from."""

import json
import os
from pathlib import Path
from typing import Any, BinaryIO

from consensa.cell_arrays import cell_arrays, holds_cells
from consensa.errors import InvalidInput
from consensa.folders import write_folder


def write_table(data: Any, file: BinaryIO, options: dict[str, Any]) -> dict[str, Any]:
    """Write a frame, an array, an AnnData, a list of rows or a folder. Returns the options with which to upload it."""
    if isinstance(data, str | os.PathLike):
        return {"filename": write_folder(Path(data), file, whole=options.get("type") == "proteins"), **options}
    if holds_cells(data):
        import numpy as np

        np.savez(file, **cell_arrays(data, options.get("layer")))
        return {"filename": "table.npz", **options}
    if hasattr(data, "sink_parquet"):  # A polars LazyFrame.
        data = data.collect()
    if hasattr(data, "write_parquet"):
        data.write_parquet(file)
        return {"filename": "table.parquet", **options}
    if hasattr(data, "to_csv"):
        _write_frame(data.to_frame() if data.ndim == 1 else data, file, options)
        return {"filename": "table.npz", **options}
    if hasattr(data, "__array__"):
        import numpy as np

        array = np.asarray(data)
        if array.dtype.kind in "biuf":
            np.save(file, data.astype(float).filled(np.nan) if np.ma.is_masked(data) else array, allow_pickle=False)
            return {"filename": "table.npy", **options}
        if array.dtype.names:
            _write_columns(file, list(array.dtype.names), [array[name] for name in array.dtype.names], None)
            return {"filename": "table.npz", **options}
        data = array
    file.write(json.dumps(data, default=_plain).encode())
    return {"filename": "table.json", **options}


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        detail = f"A {type(value).__name__} cannot be uploaded. Give a path, a DataFrame or an array."
        raise InvalidInput("invalid_parameter", detail)
    return value.tolist()


def _write_frame(frame: Any, file: BinaryIO, options: dict[str, Any]) -> None:
    """The index holds the ids, unless it is mere row numbers or another column is named as `id_column`."""
    import numpy as np

    index, names = frame.index.to_flat_index(), [_name(column) for column in frame.columns.to_flat_index()]
    is_numbered = not any(frame.index.names) and index.dtype.kind in "iu"
    has_ids = options.get("id_column") or "id" in map(str.lower, names)
    is_indexed = not (is_numbered and (has_ids or np.array_equal(index, np.arange(len(index)))))
    ids = np.array([_name(id) for id in index], dtype=str) if is_indexed else None
    index_name = _name(tuple(frame.index.names)) if any(frame.index.names) else ""
    if all(dtype.kind == "f" for dtype in frame.dtypes):
        _save(file, names, frame.to_numpy(dtype=float, na_value=np.nan), ids, index_name, list(range(len(names))), {})
    else:
        _write_columns(file, names, [_typed(column) for _, column in frame.infer_objects().items()], ids, index_name)


def _typed(column: Any) -> Any:
    """pandas keeps a database's decimals as objects, and numbers or flags too once some of them are missing."""
    from pandas.api.types import infer_dtype

    inferred = infer_dtype(column.dropna()) if column.dtype == object else ""
    if inferred in ("decimal", "floating", "mixed-integer-float"):
        numbers = column.map(float, na_action="ignore").astype("Float64")
        holds_barcodes = inferred == "decimal" and (numbers.abs() >= 1e15).any()  # Floats would lose their digits.
        return column if holds_barcodes else numbers
    return column.convert_dtypes() if inferred in ("integer", "boolean") else column


def _write_columns(file: BinaryIO, names: list[str], columns: list[Any], ids: Any, index_name: str = "") -> None:
    """Numbers stay numbers and text stays text. True and false are both; integers too long for a float are text."""
    import numpy as np

    values, texts = np.full((len(columns[0]) if columns else 0, len(columns)), np.nan), dict[int, list[str | None]]()
    for position, column in enumerate(columns):
        kind, is_series = column.dtype.kind, hasattr(column, "isna")
        if kind in "biuf":
            values[:, position] = column.to_numpy(dtype=float, na_value=np.nan) if is_series else column
        if kind in "iu" and (np.abs(values[:, position]) >= 1e15).any():
            values[:, position], kind = np.nan, "O"
        if kind not in "iuf":
            absent = column.isna().tolist() if is_series else [False] * len(column)
            cells = column.astype(str).tolist()
            texts[position] = [None if is_absent else cell for is_absent, cell in zip(absent, cells, strict=True)]
    floats = [position for position, column in enumerate(columns) if column.dtype.kind == "f"]
    _save(file, names, values, ids, index_name, floats, texts)


def _save(
    file: BinaryIO, names: list[str], values: Any, ids: Any, index_name: str, floats: list[int], texts: dict[int, Any]
) -> None:
    import numpy as np

    types = json.dumps({"index": index_name, "floats": floats, "texts": texts}).encode()
    arrays = {"values": values, "features": np.array(names, dtype=str), "frame": np.frombuffer(types, np.uint8)}
    np.savez(file, **arrays, **({} if ids is None else {"ids": ids}))


def _name(label: Any) -> str:
    return "|".join(map(str, label)) if isinstance(label, tuple) else str(label)


def read_table(content: bytes) -> Any:
    """A sheet's JSON as a DataFrame or, without pandas, as a dict of columns."""
    columns = json.loads(content)
    try:
        import pandas as pd
    except ImportError:
        return columns
    return pd.DataFrame(columns)
