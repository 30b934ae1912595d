"""Submitting, watching, retrying, cancelling and deleting batches."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from consensa.batches import Batch, BatchBrief, BatchRequest
from consensa.errors import Conflict, NotFound
from consensa.paging import Page
from consensa.validation import validated
from consensa_service.api.access import BackendOf, CallerOf, Project
from consensa_service.api.bodies import body_of, json_object
from consensa_service.api.parameters import Cascade, IdempotencyKey, Prefer, seconds_to_wait
from consensa_service.api.spool import Scratch
from consensa_service.api.threads import in_thread
from consensa_service.backend import Backend
from consensa_service.job_intake import Intake
from consensa_store import batches, deletion, jobs, tables
from consensa_store.database import reading
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import WriteBatchTable

router = APIRouter(prefix="/v1/batches", tags=["batches"])


@router.post("", status_code=202)
async def submit_batch(
    request: Request,
    response: Response,
    backend: BackendOf,
    caller: CallerOf,
    prefer: Prefer = "",
    idempotency_key: IdempotencyKey = "",
) -> Batch:
    """Queue up to 10,000 jobs. One that is refused is recorded as failed, and the rest run."""

    def submit(body: bytes) -> str:
        fields = json_object(body)
        return Intake(backend, caller, once(idempotency_key, fields)).batch(validated(BatchRequest, fields))

    id = await in_thread(request, submit, await body_of(request))
    response.headers["Location"] = f"/v1/batches/{id}"
    return await _awaited(backend, caller.project, id, prefer)


@router.get("")
def list_batches(
    backend: BackendOf, caller: CallerOf, search: Annotated[batches.BatchSearch, Query()]
) -> Page[BatchBrief]:
    with reading(backend.engine) as db:
        return batches.page(db, caller.project, search, caller.only_kind)


@router.get("/{id}")
async def get_batch(backend: BackendOf, project: Project, id: str, prefer: Prefer = "") -> Batch:
    """The state of each job, and the failures with their errors."""
    return await _awaited(backend, project, id, prefer)


@router.get("/{id}/files/{name}", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def get_batch_table(
    request: Request, backend: BackendOf, project: Project, id: str, name: str, path: Scratch, prefer: Prefer = ""
) -> Response:
    """One CSV, such as `assignments.csv`, with the rows of every job that has succeeded. 409 until all have ended."""
    if not (await _awaited(backend, project, id, prefer)).finished:
        raise Conflict("no_result", f"Batch {id} has not finished, so its table would be incomplete.")
    if not name.endswith(".csv"):
        raise NotFound("file_not_found", "A batch has its jobs' tables as CSV alone, such as assignments.csv.")
    await in_thread(request, backend.helpers.call, WriteBatchTable(project, id, name.removesuffix(".csv"), path))
    return FileResponse(path, media_type="text/csv", filename=name)


@router.post("/{id}/retry", status_code=202)
async def retry_batch(
    request: Request,
    response: Response,
    backend: BackendOf,
    caller: CallerOf,
    id: str,
    prefer: Prefer = "",
    idempotency_key: IdempotencyKey = "",
) -> Batch:
    """Submit the jobs that failed, and no others, as a new batch. 409 if none has failed."""
    retried = await in_thread(request, Intake(backend, caller, once(idempotency_key, id)).retry, id)
    response.headers["Location"] = f"/v1/batches/{retried}"
    return await _awaited(backend, caller.project, retried, prefer)


@router.post("/{id}/cancel")
async def cancel_batch(request: Request, backend: BackendOf, project: Project, id: str) -> Batch:
    """Stop each of its jobs that has not ended."""
    await in_thread(request, jobs.cancel_batch, backend.engine, project, id)
    return await _awaited(backend, project, id, prefer="")


@router.delete("/{id}", status_code=204)
async def delete_batch(
    request: Request, backend: BackendOf, project: Project, id: str, cascade: Cascade = False
) -> None:
    """Delete a batch and its jobs. 409 if one has not ended, or another job builds on one."""
    await in_thread(request, deletion.delete, backend.engine, tables.batches, project, id, cascade)


async def _awaited(backend: Backend, project: str, id: str, prefer: str) -> Batch:
    def finished() -> bool:
        with reading(backend.engine) as db:
            return batches.brief(db, project, id).finished

    def read() -> Batch:
        with reading(backend.engine) as db:
            return batches.get(db, project, id)

    if (seconds := seconds_to_wait(prefer)) and not await run_in_threadpool(finished):
        await backend.watcher.wait(id, seconds)
    return await run_in_threadpool(read)
