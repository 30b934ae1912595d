"""Turning an uploaded file into a stored dataset, inside a subprocess."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from consensa import __version__
from consensa.datasets import LabelledDataset
from consensa.errors import InvalidInput
from consensa_analysis.data import codec, samples
from consensa_analysis.readers import read
from consensa_analysis.readers.source import Source
from consensa_store import datasets, resources, tables
from consensa_store.database import reading
from consensa_store.datasets import Filing, Origin
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import StoreSample, StoreUpload
from consensa_worker.subprocesses.host import Host
from consensa_worker.subprocesses.pipe import Exempt


def store_upload(host: Host, call: StoreUpload) -> LabelledDataset:
    """The stored dataset. The file is hashed while it is read, unless it may be one that need not be read again."""
    engine, project, filename = host.engine, call.filing.project, call.options.filename or "upload"
    if "\0" in filename:
        raise InvalidInput("invalid_parameter", "`filename` holds a null character.")
    reading_key = _reading_key(host, call)
    with call.path.open("rb") as file, ThreadPoolExecutor(1) as pool:
        hashing = pool.submit(lambda: hashlib.file_digest(file, "sha256").hexdigest())

        def filing() -> Filing:
            return replace(call.filing, once=once(call.key, call.query, hashing.result())) if call.key else call.filing

        def origin() -> Origin:
            return Origin(filename, hashing.result(), reading_key)

        with reading(engine) as db:
            key_is_used = call.key and resources.with_key(db, tables.datasets, project, call.key)
            if key_is_used and (id := resources.earlier(db, tables.datasets, project, filing().once)):
                return datasets.get(db, project, id)
            may_be_stored = datasets.has_read_alike(db, project, reading_key)
        if may_be_stored and (again := datasets.store_again(engine, call.id, filing(), origin())):
            return again
        contents, data = read(Source(call.path, call.options, host.settings.upload_limit, host.settings.item_limit))
    host.report(Exempt(begins=True))  # Giving up now would save nothing.
    return datasets.store(engine, call.id, filing(), origin(), contents, codec.stream(data))


def _reading_key(host: Host, call: StoreUpload) -> str:
    """A hash of all but the file's bytes that decides what is read from it."""
    limits = host.settings.upload_limit, host.settings.item_limit
    decisive = call.path.stat().st_size, call.options.model_dump_json(), limits, __version__
    return hashlib.sha256(repr(decisive).encode()).hexdigest()


def store_sample(host: Host, call: StoreSample) -> LabelledDataset:
    """The stored copy of a built-in dataset."""
    with samples.as_file(call.name) as (path, options):
        return store_upload(host, StoreUpload(call.filing, path, options))
