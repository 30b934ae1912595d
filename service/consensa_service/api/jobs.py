"""Submitting, watching, listing, cancelling and deleting jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from consensa.jobs import DryRun, Job, Repetition
from consensa.paging import Page
from consensa_service.api.access import BackendOf, CallerOf, Project
from consensa_service.api.bodies import body_of, json_object
from consensa_service.api.parameters import Cascade, IdempotencyKey, Prefer, seconds_to_wait
from consensa_service.api.threads import in_thread
from consensa_service.backend import Backend
from consensa_service.job_intake import Intake
from consensa_service.repetition import repetition_of
from consensa_store import deletion, jobs, tables
from consensa_store.database import reading
from consensa_store.resources import once
from consensa_store.submission import lookup_in

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.post("", status_code=202, responses={200: {"model": DryRun, "description": "A dry run."}})
async def submit_job(
    request: Request,
    response: Response,
    backend: BackendOf,
    caller: CallerOf,
    prefer: Prefer = "",
    idempotency_key: IdempotencyKey = "",
    dry_run: Annotated[bool, Query(description="Check the job and estimate its cost, but queue nothing.")] = False,
) -> Job | DryRun:
    """Check a job against its inputs and queue it.

    A dataset is given by its id, by the name of a built-in sample, or inline. A kind that builds on a finished job
    takes the id that this route answered with, as in `{"kind": "characterize", "job": "job_…"}`.
    """

    def submit(body: bytes) -> str:
        fields = json_object(body)
        return Intake(backend, caller, once(idempotency_key, fields)).job(fields)

    def check(body: bytes) -> DryRun:
        return Intake(backend, caller, None).dry_run(json_object(body))

    if dry_run:
        response.status_code = 200
        return await in_thread(request, check, await body_of(request))
    id = await in_thread(request, submit, await body_of(request))
    response.headers["Location"] = f"/v1/jobs/{id}"
    if seconds := seconds_to_wait(prefer):
        await backend.watcher.wait(id, seconds)
    return await run_in_threadpool(_read, backend, caller.project, id)


@router.get("")
def list_jobs(backend: BackendOf, caller: CallerOf, search: Annotated[jobs.JobSearch, Query()]) -> Page[Job]:
    with reading(backend.engine) as db:
        return jobs.page(db, caller.project, search, caller.only_kind)


@router.get("/{id}")
async def get_job(backend: BackendOf, project: Project, id: str, prefer: Prefer = "") -> Job:
    job = await run_in_threadpool(_read, backend, project, id)
    if job.finished or not (seconds := seconds_to_wait(prefer)):
        return job
    await backend.watcher.wait(id, seconds)
    return await run_in_threadpool(_read, backend, project, id)


@router.get("/{id}/repetition")
def get_repetition(
    request: Request,
    backend: BackendOf,
    project: Project,
    id: str,
    from_files: Annotated[bool, Query(description="Name the files, as they were read, in place of datasets.")] = False,
    url: Annotated[
        str | None, Query(max_length=2000, description="This server's address, if a proxy gives it another.")
    ] = None,
) -> Repetition:
    """The shortest request, Python script and command line that run the job again."""
    with reading(backend.engine) as db:
        lookup = lookup_in(db, backend.settings, project)
        return repetition_of(jobs.get(db, project, id), lookup, url or str(request.base_url), from_files)


@router.post("/{id}/cancel")
def cancel_job(backend: BackendOf, project: Project, id: str) -> Job:
    """Stop a queued or running job. One that has ended stays as it is."""
    with backend.engine.begin() as db:
        return jobs.cancel(db, project, id)


@router.delete("/{id}", status_code=204)
async def delete_job(request: Request, backend: BackendOf, project: Project, id: str, cascade: Cascade = False) -> None:
    """Delete a job with its result and files. 409 if it has not ended, or another job builds on it."""
    await in_thread(request, deletion.delete, backend.engine, tables.jobs, project, id, cascade)


def _read(backend: Backend, project: str, id: str) -> Job:
    with reading(backend.engine) as db:
        return jobs.get(db, project, id)
