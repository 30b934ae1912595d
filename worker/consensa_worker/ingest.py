"""Turning an uploaded file into a stored dataset, inside a subprocess."""

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from consensa.datasets import Dataset, Upload
from consensa.errors import InvalidInput
from consensa_store import datasets, resources, tables
from consensa_store.database import reading
from consensa_store.datasets import Filing
from consensa_store.resources import once
from consensa_worker import codec, samples
from consensa_worker.host import Host
from consensa_worker.readers import read
from consensa_worker.readers.source import Source


def warm() -> None:
    import consensa_worker.readers.table  # noqa: F401


def ingest(host: Host, filing: Filing, path: Path, options: Upload, key: str = "", query: object = None) -> Dataset:
    """A request with an idempotency `key` is known by its `query` and its file's SHA-256.

    The hash is computed while the file is read. If the key has been used, the file is not read at all.
    """
    if "\0" in (options.filename or ""):
        raise InvalidInput("invalid_parameter", "`filename` holds a null character.")
    with path.open("rb") as file, ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(lambda: hashlib.file_digest(file, "sha256").hexdigest())
        with reading(host.engine) as db:
            used = key and resources.with_key(db, tables.datasets, filing.project, key)
        if used:
            request = once(key, query, hashing.result())
            with reading(host.engine) as db:
                if id := resources.earlier(db, tables.datasets, filing.project, request):
                    return datasets.get(db, filing.project, id)
        contents, data = read(Source(path, options, host.settings.upload_limit, host.settings.item_limit))
    sha256 = hashing.result()
    filing = replace(filing, once=once(key, query, sha256)) if key else filing
    return datasets.store(host.engine, filing, options.filename or "upload", sha256, contents, codec.stream(data))


def ingest_sample(host: Host, filing: Filing, name: str) -> Dataset:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")
        path.write_text(text := samples.as_csv(name), encoding="utf-8", newline="")
        classes = ["class"] if text.partition("\n")[0].endswith(",class") else None
        return ingest(
            host, filing, path, Upload(filename=name, items="rows", id_column="id", annotation_columns=classes)
        )
