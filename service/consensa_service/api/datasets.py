"""Uploading, listing and deleting datasets."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi import Path as PathParameter
from fastapi.concurrency import run_in_threadpool

from consensa.datasets import LabelledDataset, Sample
from consensa.paging import Page
from consensa.previews import Preview
from consensa_analysis.data import samples
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.parameters import Cascade, IdempotencyKey
from consensa_service.api.spool import Scratch, spool
from consensa_service.api.threads import call_helper, in_thread
from consensa_service.api.uploads import FILE_BODY, UploadQuery, store_dataset
from consensa_store import datasets, deletion, files, tables
from consensa_store.database import reading
from consensa_store.datasets import Filing
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import PreviewDataset, StoreSample

router = APIRouter(prefix="/v1", tags=["datasets"])


@router.post("/datasets", status_code=201, openapi_extra={"requestBody": FILE_BODY})
async def upload_dataset(
    request: Request,
    response: Response,
    backend: BackendOf,
    project: Project,
    path: Scratch,
    query: Annotated[UploadQuery, Query()],
    idempotency_key: IdempotencyKey = "",
) -> LabelledDataset:
    """Read and store the file that is the request's body. A form may hold the options too; the query's come first."""
    given = await spool(request, path, backend.settings.upload_limit, query)
    return await store_dataset(request, response, backend, project, path, given, idempotency_key)


@router.get("/datasets")
def list_datasets(
    backend: BackendOf, project: Project, search: Annotated[datasets.DatasetSearch, Query()]
) -> Page[LabelledDataset]:
    with reading(backend.engine) as db:
        return datasets.page(db, project, search)


@router.get("/datasets/{id}")
def get_dataset(backend: BackendOf, project: Project, id: str) -> LabelledDataset:
    with reading(backend.engine) as db:
        return datasets.get(db, project, id)


@router.get("/datasets/{id}/preview")
async def preview_dataset(request: Request, backend: BackendOf, project: Project, id: str) -> Preview:
    """The first items as they were read, in rows."""
    dataset = await run_in_threadpool(get_dataset, backend, project, id)
    call = PreviewDataset(project, id, dataset.n_items * (dataset.n_features + len(dataset.annotations) + 1))
    return await call_helper(request, backend, call)


@router.delete("/datasets/{id}", status_code=204)
async def delete_dataset(
    request: Request, backend: BackendOf, project: Project, id: str, cascade: Cascade = False
) -> None:
    """Delete a dataset and free its storage. 409 if a stored job has it as an input."""
    await in_thread(request, deletion.delete, backend.engine, tables.datasets, project, id, cascade)


@router.get("/samples")
def list_samples(_: Project) -> list[Sample]:
    """The built-in datasets."""
    return samples.every()


@router.post("/samples/{name}", status_code=201)
async def copy_sample(
    request: Request,
    backend: BackendOf,
    project: Project,
    name: Annotated[str, PathParameter(openapi_examples={"wine": {"value": "wine"}})],
    keep_file: Annotated[bool, Query(description="Keep its file too, so that it can be read in another way.")] = False,
    idempotency_key: IdempotencyKey = "",
) -> LabelledDataset:
    """Store a built-in dataset in the caller's project."""

    def store() -> LabelledDataset:
        file = None
        if keep_file:
            with samples.as_file(name) as (path, _):
                file = files.store(backend.engine, project, path, name, idempotency_key).id
        return backend.helpers.call(StoreSample(Filing(project, once=once(idempotency_key, name), file=file), name))

    return await in_thread(request, store)
