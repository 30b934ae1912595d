"""An AnnData or a sparse matrix as the arrays of an .npz file. It imports only what the caller's data came from.

The arrays are those of SciPy's `save_npz`, in which `format` may also be `dense`. An AnnData adds `ids`, `features`,
and `cells`: the bytes of a JSON object with its `annotations` by name, and its `var` likewise.
"""

import json
from typing import Any

from consensa.errors import InvalidInput
from consensa.wording import listing


def is_anndata(data: Any) -> bool:
    return all(hasattr(type(data), name) for name in ("obs_names", "var_names", "layers"))


def holds_cells(data: Any) -> bool:
    """Whether it is an AnnData, or a sparse matrix of SciPy's."""
    return is_anndata(data) or hasattr(type(data), "tocsr")


def cell_arrays(data: Any, layer: str | None = None) -> dict[str, Any]:
    """They share the data's memory where they can."""
    import numpy as np

    if not is_anndata(data):
        return _matrix_arrays(data)
    paths = [path for path, matrix in (("X", data.X), ("raw/X", data.raw)) if matrix is not None]
    paths += [f"{place}/{key}" for place in ("layers", "obsm") for key in getattr(data, place) if key is not None]
    place, _, key = layer_path(layer, paths).partition("/")
    holder = data.raw if place == "raw" else data
    matrix = holder.X if place in ("X", "raw") else getattr(data, place)[key]
    described: dict[str, Any] = {"annotations": {str(name): _texts(column) for name, column in data.obs.items()}}
    features = list(holder.var_names)
    if place == "obsm":
        features = [f"{key}_{number}" for number in range(1, matrix.shape[1] + 1)]
    else:
        described["var"] = {
            str(name): _texts(column) for name, column in holder.var.items() if column.dtype.kind == "O"
        }
    return {
        **_matrix_arrays(matrix),
        "ids": np.array(list(data.obs_names), str),
        "features": np.array(features, str),
        "cells": np.frombuffer(json.dumps(described).encode(), np.uint8),
    }


def layer_path(layer: str | None, paths: list[str]) -> str:
    """Which of an AnnData's matrices the option `layer` names. `paths` are as in its file, such as `layers/counts`."""
    wanted = ["X"] if layer is None else [f"layers/{layer}", f"obsm/{layer}", layer, f"{layer}/X", f"{layer}.X"]
    if path := next((path for path in wanted if path in paths), None):
        return path
    names = ["raw" if path in ("raw/X", "raw.X") else path.partition("/")[2] or path for path in paths]
    choices = f"Give as `layer` one of {listing(names, 10)}." if names else "It has no other matrix."
    raise InvalidInput("unreadable_file", f"The AnnData has no {layer or 'X'!r}. {choices}")


def _matrix_arrays(matrix: Any) -> dict[str, Any]:
    import numpy as np

    if hasattr(matrix, "to_memory"):  # It is backed by a file.
        matrix = matrix.to_memory()
    arrays = {"format": np.array(b"dense"), "shape": np.array(matrix.shape)}
    if not hasattr(matrix, "tocsr"):
        return arrays | {"data": np.asarray(matrix)}
    if matrix.ndim != 2:
        raise InvalidInput(
            "invalid_parameter", f"A sparse matrix needs rows and columns, not the shape {matrix.shape}."
        )
    matrix = matrix if matrix.format == "csc" else matrix.tocsr()
    compressed = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return arrays | compressed | {"format": np.array(matrix.format.encode())}


def _texts(column: Any) -> list[str | None]:
    cells = column.to_numpy().astype(str) if column.dtype.kind == "f" else column.astype(str)
    return [
        None if absent else cell or None for cell, absent in zip(cells.tolist(), column.isna().tolist(), strict=True)
    ]
