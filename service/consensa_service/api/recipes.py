"""Saving, listing and deleting the versions of named recipes."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from consensa.paging import Page
from consensa.recipes import Recipe, RecipeRequest
from consensa_service import recipe_intake
from consensa_service.api.access import BackendOf, CallerOf, Project
from consensa_service.api.bodies import documented_body
from consensa_service.api.parameters import IdempotencyKey
from consensa_service.api.versions import save_version
from consensa_store import recipes, tables, versions
from consensa_store.database import reading
from consensa_store.versions import VersionSearch

router = APIRouter(prefix="/v1/recipes", tags=["recipes"])

_EXAMPLE = {"name": "three-clusters", "kind": "cluster", "parameters": {"k": 3}}


@router.post("", status_code=201, openapi_extra=documented_body(RecipeRequest, _EXAMPLE))
async def save_recipe(
    request: Request, response: Response, backend: BackendOf, caller: CallerOf, idempotency_key: IdempotencyKey = ""
) -> Recipe:
    """Save reading options and parameters as the next version of a name. A job or upload names it as `recipe`."""
    save = partial(recipe_intake.save, backend.engine)
    return await save_version(request, response, caller, idempotency_key, RecipeRequest, save)


@router.get("")
def list_recipes(backend: BackendOf, project: Project, search: Annotated[VersionSearch, Query()]) -> Page[Recipe]:
    """Every version, newest first."""
    with reading(backend.engine) as db:
        return recipes.page(db, project, search)


@router.get("/{name}")
def get_recipe(backend: BackendOf, project: Project, name: str) -> Recipe:
    """`NAME@VERSION`, or `NAME` for the newest version."""
    with reading(backend.engine) as db:
        return recipes.get(db, project, name)


@router.delete("/{name}", status_code=204)
def delete_recipe(backend: BackendOf, project: Project, name: str) -> None:
    """Delete `NAME@VERSION`. Its number is not used again."""
    versions.delete(backend.engine, tables.recipes, project, name)
