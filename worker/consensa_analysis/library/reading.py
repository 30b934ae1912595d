"""`consensa.read`: a file, a frame or an array, read as an upload would be."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from consensa import frames
from consensa.cell_arrays import cell_arrays, holds_cells
from consensa.datasets import Dataset, Upload
from consensa.errors import InvalidInput, NotFound, TooLarge
from consensa.ids import new_id
from consensa.local import LocalInput
from consensa.validation import validated
from consensa_analysis import readers
from consensa_analysis.data import samples
from consensa_analysis.library.memory import HeldDataset, MemoryStorage
from consensa_analysis.library.process import computing, current_limits
from consensa_analysis.readers.source import Source


def read(data: Any, **options: Any) -> Dataset:
    """Read data once, for any number of calls of `consensa.run`.

    Parameters
    ----------
    data : path, pandas or polars DataFrame, array, sparse matrix, AnnData, or str
        A file in any format that can be uploaded, a folder of 10x's or of protein files, a frame, an array with
        items in rows, or the name of a built-in sample.
    **options
        Those of an upload, such as `items`, `id_column` and `type`. Each one left out follows from the data.

    Returns
    -------
    Dataset
        What was understood, as `Client.upload` reports it. It holds a copy of the data, and stands for it in a spec.

    Raises
    ------
    ConsensaError
        With the code that an upload would get.

    Examples
    --------
    >>> import consensa
    >>> import pandas as pd
    >>> genes = pd.DataFrame({"s1": [2.5, 0.1], "s2": [2.4, 0.3], "s3": [0.2, 3.1]}, index=["TP53", "MYC"])
    >>> table = consensa.read(genes, items="columns")
    >>> table.first_ids, table.first_features
    (['s1', 's2', 's3'], ['TP53', 'MYC'])
    """
    id = new_id("ds")
    held = _read_cells(id, data, options) if holds_cells(data) else _read_as_file(id, data, options)
    return held.dataset.model_copy(update={"id": LocalInput.of(id, MemoryStorage({id: held}))})


def _read_as_file(id: str, data: Any, options: dict[str, Any]) -> HeldDataset:
    limits = current_limits()
    with _as_file(data, options) as (path, upload), computing():
        if path.stat().st_size > limits.upload_limit:
            raise TooLarge(
                "upload_limit", f"The file is past the limit of {limits.upload_limit:,} bytes (CONSENSA_UPLOAD_LIMIT)."
            )
        source = Source(path, upload, limits.upload_limit, limits.item_limit, scratch=Path(tempfile.gettempdir()))
        with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
            hashing = pool.submit(hashlib.file_digest, file, "sha256")
            contents, parsed = readers.read(source)
        return HeldDataset.of(id, upload.filename or "upload", hashing.result().hexdigest(), contents, parsed)


def _read_cells(id: str, data: Any, options: dict[str, Any]) -> HeldDataset:
    """From the arrays that a client would upload. They may be gigabytes, and so are not written to a file."""
    limits, upload = current_limits(), validated(Upload, {"filename": "table.npz", **options})
    arrays = cell_arrays(data, upload.layer)
    with computing():
        source = Source(Path(os.devnull), upload, limits.upload_limit, limits.item_limit, arrays=arrays)
        return HeldDataset.made_here(id, upload.filename or "upload", *readers.read(source))


def names_sample(data: Any) -> bool:
    """Whether this is the name of a built-in sample, and of no file."""
    return isinstance(data, str) and not Path(data).is_file() and data in samples.names()


@contextmanager
def _as_file(data: Any, options: dict[str, Any]) -> Iterator[tuple[Path, Upload]]:
    """A file with the bytes that a client would upload, and the upload's options."""
    if names_sample(data):
        if options.get("items") == "columns":
            raise InvalidInput("invalid_parameter", f"`items`: the sample {data!r} has its items in rows.")
        with samples.as_file(data) as (path, upload):
            yield path, validated(Upload, upload.model_dump(exclude_none=True) | options)
        return
    if isinstance(data, str) and not data:  # As a path it would be the working folder.
        raise InvalidInput("invalid_parameter", "The path to read is empty.")
    given = Path(data).expanduser() if isinstance(data, str | os.PathLike) else None
    if given and given.is_file():
        yield given, validated(Upload, {"filename": given.name, **options})
        return
    with tempfile.NamedTemporaryFile(prefix="consensa-") as temporary:
        file = cast(BinaryIO, temporary.file)
        if given and not given.is_dir():
            options = {"filename": _copy(given, file), **options}
        else:
            options = frames.write_table(given or data, file, options)
        file.flush()
        yield Path(temporary.name), validated(Upload, options)


def _copy(given: Path, file: BinaryIO) -> str:
    """Write what comes through a pipe. Returns the name to read it under."""
    if not given.exists():
        names = ", ".join(samples.names())
        raise NotFound("file_not_found", f"{str(given)!r} is neither a file nor a sample ({names}).")
    with given.open("rb") as pipe:
        shutil.copyfileobj(pipe, file)
    return given.name
