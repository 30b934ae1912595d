"""Arrays and DataFrames as files, with every number exact. It imports only what the caller's data came from."""

import io
import json
from typing import Any, BinaryIO


def write_table(data: Any, file: BinaryIO, options: dict[str, Any]) -> dict[str, Any]:
    """Write a pandas or polars frame, an array or a list of rows. Returns the options with which to upload it."""
    if hasattr(data, "write_parquet"):
        data.write_parquet(file)
        return {"filename": "table.parquet", **options}
    if hasattr(data, "to_csv"):
        return _write_frame(data.to_frame() if data.ndim == 1 else data, file, options)
    if hasattr(data, "__array__"):
        import numpy as np

        array = np.asarray(data)
        if array.dtype.kind in "biuf":
            np.save(file, data.astype(float).filled(np.nan) if np.ma.is_masked(data) else array, allow_pickle=False)
            return {"filename": "table.npy", **options}
        data = {name: array[name] for name in array.dtype.names} if array.dtype.names else array
    file.write(json.dumps(data, default=_plain).encode())
    return {"filename": "table.json", **options}


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"A {type(value).__name__} cannot be uploaded. Give a path, a DataFrame or an array.")
    return value.tolist()


def _write_frame(frame: Any, file: BinaryIO, options: dict[str, Any]) -> dict[str, Any]:
    """The index holds the ids, unless it is mere row numbers or another column is named as `id_column`."""
    import numpy as np

    index, names = frame.index.to_flat_index(), [_name(column) for column in frame.columns.to_flat_index()]
    unnamed = not any(frame.index.names)
    numbered = unnamed and index.dtype.kind in "iu"
    has_ids = "id_column" in options or "id" in map(str.lower, names)
    indexed = not (numbered and (has_ids or np.array_equal(index, np.arange(len(index)))))
    ids = [_name(id) for id in index]
    if all(dtype.kind in "iuf" for dtype in frame.dtypes) and not has_ids and _fits_floats(frame):
        arrays: dict[str, Any] = {
            "values": frame.to_numpy(dtype=float, na_value=np.nan),
            "features": np.array(names, dtype=str),
        }
        if indexed:
            arrays["ids"] = np.array(ids, dtype=str)
        np.savez(file, **arrays)
        return {"filename": "table.npz", **options}
    table = frame.set_axis(names, axis=1)
    table = table.astype({name: float for name, dtype in table.dtypes.items() if dtype == np.float32})
    if indexed:
        label = "id" if unnamed else _name(tuple(frame.index.names))
        while label in names:
            label += "_"
        table, options = table.set_axis(ids).rename_axis(label), {"id_column": label, **options}
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    table.to_csv(text, index=indexed)
    text.detach()
    form = {"filename": "table.csv", "header_line": 1, "separator": "comma", "decimal": "point", "encoding": "utf_8"}
    return form | options


def _fits_floats(frame: Any) -> bool:
    """An integer first column may hold ids, which the server recognises in text alone."""
    return bool(len(frame.columns)) and (frame.dtypes.iloc[0].kind == "f" or not frame.iloc[:, 0].is_unique)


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
