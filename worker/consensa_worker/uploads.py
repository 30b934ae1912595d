"""Cleaning up after a subprocess that did not finish storing an upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Engine

from consensa.ids import new_id
from consensa_store import orphans
from consensa_worker.subprocesses.calls import StoreUpload


@contextmanager
def discarding_on_failure(engine: Engine, call: StoreUpload) -> Iterator[StoreUpload]:
    """The call with a new id. If it fails or is killed, the space that it took is given back at once."""
    attempt = replace(call, id=new_id("ds"))
    with orphans.purged_on_failure(engine, attempt.id):
        yield attempt
