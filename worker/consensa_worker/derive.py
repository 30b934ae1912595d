"""Making a finished job's files and report on first request, inside a subprocess."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, BinaryIO, cast

import numpy as np
from sqlalchemy.exc import IntegrityError

from consensa.errors import NotFound
from consensa.kinds import parse_spec
from consensa_store import blobs, jobs
from consensa_store.database import in_project, reading
from consensa_worker.host import Host, Storage
from consensa_worker.report.page import render_page
from consensa_worker.report.views import Finished, Render, View, renderers
from consensa_worker.runners import runner_of

_Opened = tuple[Finished[Any, Any], list[View], dict[str, Render]]


def derive(host: Host, project: str, job_id: str, name: str | None) -> None:
    """Store the file of this name or, without one, the report and the figures in it."""
    job, views, renders = _opened(host, project, job_id)

    def ensure(name: str) -> None:
        with reading(host.engine) as db:
            if blobs.has(db, job_id, blobs.file(name)):
                return
        render = renders.get(name)
        if render is None:
            raise NotFound("file_not_found", f"The job has no file {name!r}; its result lists those that it has.")
        _store(host, project, job_id, blobs.file(name), render())

    def content(name: str) -> bytes:
        ensure(name)
        return blobs.read(host.engine, job_id, blobs.file(name))

    with np.errstate(all="ignore"):
        if name is None:
            page = render_page(job, runner_of(job.spec.kind).page(job), views, content)
            _store(host, project, job_id, blobs.REPORT, [page.encode()])
        else:
            ensure(name)


def _opened(host: Host, project: str, job_id: str) -> _Opened:
    """A job's files are mostly fetched one after another, so the last job is kept with all that it has loaded."""
    key = f"{project}/{job_id}"
    if key not in host.kept:
        host.kept.clear()
        storage = Storage(host, project)
        job = Finished(job_id, parse_spec(storage.job(job_id).spec), storage.result(job_id), storage)
        views = runner_of(job.spec.kind).views(job)
        host.kept[key] = job, views, renderers(views)
    return cast(_Opened, host.kept[key])


def _store(host: Host, project: str, job_id: str, name: str, pieces: Iterable[bytes]) -> None:
    """Spool first, so that the transaction is short. If another request got there first, its copy stands."""
    with tempfile.SpooledTemporaryFile(blobs.CHUNK_BYTES) as spool:
        for piece in pieces:  # `writelines` would hold them all in memory before it moved to disk.
            spool.write(piece)
        spool.seek(0)
        with suppress(IntegrityError), in_project(host.engine, project) as db:
            jobs.get(db, project, job_id)  # It may have been deleted meanwhile.
            blobs.put(db, job_id, name, cast(BinaryIO, spool))
