"""From a file on disk to a dataset, whether the file has just arrived or was kept."""

from pathlib import Path

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from consensa.datasets import LabelledDataset, Upload
from consensa.named_versions import Reference
from consensa.tagging import Labels
from consensa_service import recipe_intake
from consensa_service.api.threads import call_helper
from consensa_service.backend import Backend
from consensa_store.datasets import Filing
from consensa_worker.subprocesses.calls import StoreUpload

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
    dataset = await call_helper(request, backend, call)
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return dataset
