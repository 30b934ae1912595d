"""Saving, listing and deleting the versions of named models."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from consensa.models import ModelRequest, ModelVersion, SavedModel
from consensa.paging import Page
from consensa_service.api.access import BackendOf, CallerOf, Project
from consensa_service.api.parameters import IdempotencyKey
from consensa_service.api.versions import save_version
from consensa_store import models, tables, versions
from consensa_store.database import reading
from consensa_store.versions import Author, VersionSearch
from consensa_worker.subprocesses.calls import SaveModel

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.post("", status_code=201)
async def save_model(
    request: Request, response: Response, backend: BackendOf, caller: CallerOf, idempotency_key: IdempotencyKey = ""
) -> SavedModel:
    """Save a finished clustering as the next version of a name. Its clusters take the last version's numbers.

    `job` is the id that `POST /v1/jobs` answered with.
    """

    def save(author: Author, asked: ModelRequest) -> SavedModel:
        return models.by_id(backend.engine, author.project, backend.helpers.call(SaveModel(author, asked)))

    return await save_version(request, response, caller, idempotency_key, ModelRequest, save)


@router.get("")
def list_models(backend: BackendOf, project: Project, search: Annotated[VersionSearch, Query()]) -> Page[ModelVersion]:
    """Every version, newest first."""
    with reading(backend.engine) as db:
        return models.page(db, project, search)


@router.get("/{name}")
def get_model(backend: BackendOf, project: Project, name: str) -> SavedModel:
    """`NAME@VERSION`, or `NAME` for the newest version."""
    with reading(backend.engine) as db:
        version = models.get(db, project, name)
    return models.with_moves(backend.engine, version)


@router.delete("/{name}", status_code=204)
def delete_model(backend: BackendOf, project: Project, name: str) -> None:
    """Delete `NAME@VERSION`, which frees its job for deletion. Its number is not used again."""
    versions.delete(backend.engine, tables.models, project, name)
