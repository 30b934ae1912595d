"""Uploading, listing and deleting datasets."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, ValidationError

from consensa.datasets import Sample, Upload
from consensa.tagging import LabelledDataset, Labels, Page
from consensa.validation import invalid_parameters
from consensa.versions import Reference
from consensa_analysis.data import samples
from consensa_service import recipe_intake
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.requests import Cascade, IdempotencyKey, slowly
from consensa_service.api.spool import Scratch, spool
from consensa_store import datasets, deletion, tables
from consensa_store.datasets import Filing
from consensa_store.resources import once
from consensa_worker.subprocesses.calls import StoreSample, StoreUpload

router = APIRouter(prefix="/v1", tags=["datasets"])

_FILE = {"type": "string", "format": "binary"}
_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _FILE},
        "text/csv": {"schema": {"type": "string"}, "example": "id,x,y\na,0,0\nb,0,1\nc,5,5\nd,5,6\n"},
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


@router.post("/datasets", status_code=201, openapi_extra={"requestBody": _BODY})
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
        given = UploadQuery.model_validate(form | query.model_dump(exclude_defaults=True)).model_dump()
    except ValidationError as error:
        raise invalid_parameters(error.errors()) from error
    reading = {name: given[name] for name in Upload.model_fields if given[name] is not None}
    if given["recipe"]:
        recipe = await run_in_threadpool(recipe_intake.find, backend.engine, project, given["recipe"])
        reading = recipe.reading | reading
    options = Upload.model_validate(reading)
    asked = {name: value for name, value in given.items() if value is not None or name in _ALWAYS_HASHED}
    call = StoreUpload(Filing(project, Labels.model_validate(given)), path, options, idempotency_key, asked)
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
    request: Request, backend: BackendOf, project: Project, name: str, idempotency_key: IdempotencyKey = ""
) -> LabelledDataset:
    """Store a built-in dataset in the caller's project."""
    filing = Filing(project, once=once(idempotency_key, name))
    return await slowly(request, lambda: backend.helpers.call(StoreSample(filing, name)))
