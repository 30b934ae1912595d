"""Turning an uploaded file into a stored dataset, inside a subprocess."""

import hashlib
import tempfile
from pathlib import Path

from consensa.datasets import Dataset, Upload
from consensa.errors import InvalidInput
from consensa_store import datasets
from consensa_store.datasets import Filing
from consensa_worker import codec, samples
from consensa_worker.host import Host
from consensa_worker.readers import read
from consensa_worker.readers.source import Source


def warm() -> None:
    import consensa_worker.readers.table  # noqa: F401


def ingest(host: Host, filing: Filing, path: Path, options: Upload, sha256: str | None = None) -> Dataset:
    """`sha256` is the file's, if the caller has it already."""
    if "\0" in (options.filename or ""):
        raise InvalidInput("invalid_parameter", "`filename` holds a null character.")
    sha256 = sha256 or hashlib.sha256(path.read_bytes()).hexdigest()
    contents, data = read(Source(path, options, host.settings.upload_limit, host.settings.item_limit))
    return datasets.store(host.engine, filing, options.filename or "upload", sha256, contents, codec.stream(data))


def ingest_sample(host: Host, filing: Filing, name: str) -> Dataset:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")
        path.write_text(text := samples.as_csv(name), encoding="utf-8", newline="")
        classes = ["class"] if text.partition("\n")[0].endswith(",class") else None
        return ingest(
            host, filing, path, Upload(filename=name, items="rows", id_column="id", annotation_columns=classes)
        )
