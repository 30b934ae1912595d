"""Keeping a file as it was sent, looking into it, and reading it as often as it takes to get it right."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from consensa.datasets import LabelledDataset, Upload
from consensa.kept_files import KeptFile
from consensa.previews import Preview
from consensa_service.api.access import BackendOf, Project
from consensa_service.api.bodies import body_of, documented_body, parsed
from consensa_service.api.parameters import IdempotencyKey
from consensa_service.api.spool import Scratch, spool
from consensa_service.api.threads import call_helper, in_thread
from consensa_service.api.uploads import FILE_BODY, UploadQuery, store_dataset
from consensa_store import deletion, files, tables
from consensa_store.database import reading
from consensa_worker.subprocesses.calls import PreviewFile

router = APIRouter(prefix="/v1/files", tags=["datasets"])


class FileQuery(BaseModel):
    filename: str | None = Field(
        None, max_length=255, pattern=r"^[^\x00]*$", description="The file's name; it hints at the format."
    )


@router.post("", status_code=201, openapi_extra={"requestBody": FILE_BODY})
async def keep_file(
    request: Request,
    response: Response,
    backend: BackendOf,
    project: Project,
    path: Scratch,
    query: Annotated[FileQuery, Query()],
    idempotency_key: IdempotencyKey = "",
) -> KeptFile:
    """Store the file that is the request's body, unread."""
    given = await spool(request, path, backend.settings.upload_limit, query)
    filename = given.filename or "upload"
    kept = await in_thread(request, files.store, backend.engine, project, path, filename, idempotency_key)
    response.headers["Location"] = f"/v1/files/{kept.id}"
    return kept


@router.get("/{id}")
def get_kept_file(backend: BackendOf, project: Project, id: str) -> KeptFile:
    with reading(backend.engine) as db:
        return files.get(db, project, id)


@router.get("/{id}/preview")
async def preview_file(
    request: Request, backend: BackendOf, project: Project, id: str, path: Scratch, options: Annotated[Upload, Query()]
) -> Preview:
    """The first cells of a tabular file. They can be had even of one that cannot be read as a dataset yet."""
    kept = await in_thread(request, files.copy_to, backend.engine, project, id, path)
    call = PreviewFile(project, path, options.model_copy(update={"filename": options.filename or kept.filename}))
    return await call_helper(request, backend, call)


@router.post("/{id}/datasets", status_code=201, openapi_extra=documented_body(UploadQuery, {"items": "rows"}))
async def read_file(
    request: Request,
    response: Response,
    backend: BackendOf,
    project: Project,
    id: str,
    path: Scratch,
    idempotency_key: IdempotencyKey = "",
) -> LabelledDataset:
    """Read the file as a new dataset. The body has the options of an upload, as JSON."""
    kept = await in_thread(request, files.copy_to, backend.engine, project, id, path)
    query = parsed(await body_of(request) or b"{}", UploadQuery)
    named = query.model_copy(update={"filename": query.filename or kept.filename})
    return await store_dataset(request, response, backend, project, path, named, idempotency_key, file=id)


@router.delete("/{id}", status_code=204)
async def delete_kept_file(request: Request, backend: BackendOf, project: Project, id: str) -> None:
    """Delete the file. The datasets that were read from it stay."""
    await in_thread(request, deletion.delete, backend.engine, tables.files, project, id, False)
