"""A finished job's result, overview, answer, files and report."""

import re
from itertools import chain
from pathlib import PurePath
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse

from consensa.answers import ANSWER, Answer
from consensa.errors import NotFound
from consensa.overviews import OVERVIEW, Overview
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.threads import call_helper
from consensa_service.backend import Backend
from consensa_store import blobs, jobs
from consensa_store.database import reading
from consensa_worker.subprocesses.calls import RenderFile

router = APIRouter(prefix="/v1/jobs/{id}", tags=["results"])

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".json": "application/json",
    ".npy": "application/octet-stream",
    ".npz": "application/octet-stream",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_INERT = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'",
}
_OWN_POLICY = re.compile(rb'<meta http-equiv="Content-Security-Policy" content="([^"]+)">')
"""A report allows its script by hash. A stored one keeps the script of the release that made it."""


@router.get("/result")
def get_result(backend: BackendOf, project: Project, id: str) -> Response:
    """The result, in the shape of the job's kind. 409 unless the job has succeeded."""
    with reading(backend.engine) as db:
        jobs.succeeded(db, project, id)
    return _sent(backend, id, blobs.RESULT, "application/json")


@router.get("/files/{name}", response_class=Response, responses={200: {"content": {"*/*": {}}}})
async def get_file(request: Request, backend: BackendOf, project: Project, id: str, name: str) -> Response:
    """A table or figure that the result lists. It is made on first request."""
    if not name.isprintable():
        raise NotFound("file_not_found", f"The job has no file {name[:100]!r}.")
    response = await _derived(request, backend, project, id, name)
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return response


@router.get("/overview", response_model=Overview)
async def get_overview(request: Request, backend: BackendOf, project: Project, id: str) -> Response:
    """The result's summary, warnings, files and cluster sizes, without anything that grows with its items."""
    return await _derived(request, backend, project, id, OVERVIEW)


@router.get("/answer", response_model=Answer)
async def get_answer(request: Request, backend: BackendOf, project: Project, id: str) -> Response:
    """The answer in plain words, as the report opens with it. It is made on first request."""
    return await _derived(request, backend, project, id, ANSWER)


@router.get("/report", response_class=HTMLResponse)
async def get_report(request: Request, backend: BackendOf, project: Project, id: str) -> Response:
    """One self-contained page. It is made on first request."""
    return await _derived(request, backend, project, id, None)


async def _derived(request: Request, backend: Backend, project: str, id: str, name: str | None) -> Response:
    """The file of this name or, without one, the report."""
    blob = blobs.REPORT if name is None else blobs.file(name)
    media_type = "text/html" if name is None else _MEDIA_TYPES.get(PurePath(name).suffix, "text/plain")

    def is_stored() -> bool:
        with reading(backend.engine) as db:
            jobs.succeeded(db, project, id)
            return blobs.has(db, id, blob)

    if not await run_in_threadpool(is_stored):
        await call_helper(request, backend, RenderFile(project, id, name))
    return await run_in_threadpool(_sent, backend, id, blob, media_type)


def _sent(backend: Backend, id: str, blob: str, media_type: str) -> Response:
    """A blob of one chunk goes whole, which is quicker. A longer one is streamed, so the API does not grow with it."""
    chunks = blobs.stream(backend.engine, id, blob)
    first, headers = next(chunks), dict(_INERT)
    if blob == blobs.REPORT and (policy := _OWN_POLICY.search(first, 0, 1000)):
        headers["Content-Security-Policy"] = f"{policy[1].decode()}; frame-ancestors 'self'"
    if len(first) < blobs.CHUNK_BYTES:
        return Response(first, headers=headers, media_type=media_type)
    return StreamingResponse(chain([first], chunks), headers=headers, media_type=media_type)
