"""Uploading, listing and deleting datasets."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi import Path as PathParameter
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, ValidationError

from consensa.datasets import Sample, Upload
from consensa.previews import Preview
from consensa.tagging import LabelledDataset, Labels, Page
from consensa.validation import invalid_parameters
from consensa.versions import Reference
from consensa_analysis.data import samples
from consensa_service import recipe_intake
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.requests import Cascade, IdempotencyKey, slowly
from consensa_service.api.spool import Scratch, spool
from consensa_service.backend import Backend
from consensa_store import datasets, deletion, files, tables
from consensa_store.datasets import Filing
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import PreviewDataset, StoreSample, StoreUpload

router = APIRouter(prefix="/v1", tags=["datasets"])

_FILE = {"type": "string", "format": "binary"}
FILE_BODY = {
    "required": True,
    "content": {
        "text/csv": {"schema": {"type": "string"}, "example": "id,x,y\na,0,0\nb,0,1\nc,5,5\nd,5,6\n"},
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _FILE}}},
    },
}
_ALWAYS_HASHED = {
    *("filename", "items", "type", "id_column", "annotation_columns", "encoding", "smiles_column", "feature_columns"),
    *("sheet", "header_line", "separator", "decimal", "missing_values", "matrix", "sample_column", "analyte_column"),
    *("value_column", "unit_column", "qualifier_column", "limit_column", "censored", "replicates", "external_id"),
}
"""A stored idempotency key knows its upload by a hash of these fields. Any newer one counts only where it is given."""


class UploadQuery(Upload, Labels):
    """How to read the file, and what to call it."""

    recipe: Reference | None = Field(None, description="A saved recipe, whose reading options fill those left out.")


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
    form = await spool(request, path, backend.settings.upload_limit, UploadQuery)
    try:
        given = UploadQuery.model_validate(form | query.model_dump(exclude_defaults=True))
    except ValidationError as error:
        raise invalid_parameters(error.errors()) from error
    return await store_dataset(request, response, backend, project, path, given, idempotency_key)


async def store_dataset(
    request: Request,
    response: Response,
    backend: Backend,
    project: str,
    path: Path,
    query: UploadQuery,
    idempotency_key: str,
    file: str | None = None,
) -> LabelledDataset:
    """Read what is at `path` as a new dataset. `file` is the id of the kept file of which that is a copy."""
    given = query.model_dump()
    options = {name: given[name] for name in Upload.model_fields if given[name] is not None}
    if given["recipe"]:
        recipe = await run_in_threadpool(recipe_intake.find, backend.engine, project, given["recipe"])
        options = recipe.reading | options
    asked = {name: value for name, value in given.items() if value is not None or name in _ALWAYS_HASHED}
    filing = Filing(project, Labels.model_validate(given), file=file)
    call = StoreUpload(filing, path, Upload.model_validate(options), idempotency_key, asked)
    dataset = await slowly(request, lambda: backend.helpers.call(call), large=not backend.helpers.is_small(call))
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return dataset


@router.get("/datasets")
def list_datasets(
    backend: BackendOf, project: Project, search: Annotated[datasets.DatasetSearch, Query()]
) -> Page[LabelledDataset]:
    with backend.engine.connect() as db:
        return datasets.page(db, project, search)


@router.get("/datasets/{id}")
def get_dataset(backend: BackendOf, project: Project, id: str) -> LabelledDataset:
    with backend.engine.connect() as db:
        return datasets.get(db, project, id)


@router.get("/datasets/{id}/preview")
async def preview_dataset(request: Request, backend: BackendOf, project: Project, id: str) -> Preview:
    """The first items as they were read, in rows."""
    dataset = await run_in_threadpool(get_dataset, backend, project, id)
    call = PreviewDataset(project, id, dataset.n_items * (dataset.n_features + len(dataset.annotations) + 1))
    return await slowly(request, backend.helpers.call, call, large=not backend.helpers.is_small(call))


@router.delete("/datasets/{id}", status_code=204)
async def delete_dataset(
    request: Request, backend: BackendOf, project: Project, id: str, cascade: Cascade = False
) -> None:
    """Delete a dataset and free its storage. 409 if a stored job has it as an input."""
    await slowly(request, deletion.delete, backend.engine, tables.datasets, project, id, cascade)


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

    return await slowly(request, store)
