"""Making a finished job's files and report on first request, inside a subprocess."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import BinaryIO, cast

import numpy as np
from sqlalchemy.exc import IntegrityError

from consensa_analysis.jobs.files import JobFiles
from consensa_store import blobs, jobs
from consensa_store.database import in_project, reading
from consensa_store.project_storage import ProjectStorage
from consensa_worker.subprocesses.calls import RenderFile
from consensa_worker.subprocesses.host import Host


def render_file(host: Host, call: RenderFile) -> None:
    """Store the file that is asked for, unless it is stored already."""
    project, job_id = call.project, call.job_id
    files = _files_of(host, project, job_id)

    def ensure(blob: str, render: Callable[[], Iterable[bytes]]) -> None:
        with reading(host.engine) as db:
            if blobs.has(db, job_id, blob):
                return
        _store(host, project, job_id, blob, render())

    with np.errstate(all="ignore"):
        if call.name is None:
            ensure(blobs.REPORT, lambda: [files.report()])
        else:
            ensure(blobs.file(call.name), partial(files.render, call.name))


def _files_of(host: Host, project: str, job_id: str) -> JobFiles:
    """A job's files are mostly fetched one after another, so the last job is kept with all that it has loaded."""
    key = f"{project}/{job_id}"
    if key not in host.cache:
        host.cache.clear()
        host.cache[key] = JobFiles(ProjectStorage(host.engine, project), job_id)
    return cast(JobFiles, host.cache[key])


def _store(host: Host, project: str, job_id: str, name: str, pieces: Iterable[bytes]) -> None:
    """Spool first, so that the transaction is short. If another request got there first, its copy stands."""
    with tempfile.SpooledTemporaryFile(blobs.CHUNK_BYTES) as spool:
        for piece in pieces:  # `writelines` would hold them all in memory before it moved to disk.
            spool.write(piece)
        spool.seek(0)
        with suppress(IntegrityError), in_project(host.engine, project) as db:
            jobs.get(db, project, job_id)  # It may have been deleted meanwhile.
            blobs.put(db, job_id, name, cast(BinaryIO, spool))
