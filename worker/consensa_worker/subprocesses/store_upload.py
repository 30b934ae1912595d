"""Turning an uploaded file into a stored dataset, inside a subprocess."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from consensa.errors import InvalidInput
from consensa.tagging import LabelledDataset
from consensa_analysis.data import codec, samples
from consensa_analysis.readers import read
from consensa_analysis.readers.source import Source
from consensa_store import datasets, resources, tables
from consensa_store.database import reading
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import StoreSample, StoreUpload
from consensa_worker.subprocesses.host import Host


def store_upload(host: Host, call: StoreUpload) -> LabelledDataset:
    """The stored dataset. The file is hashed while it is read; if the call's key has been used, it is not read."""
    filing, path, options, key, query = call.filing, call.path, call.options, call.key, call.query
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


def store_sample(host: Host, call: StoreSample) -> LabelledDataset:
    """The stored copy of a built-in dataset."""
    with samples.as_file(call.name) as (path, options):
        return store_upload(host, StoreUpload(call.filing, path, options))
