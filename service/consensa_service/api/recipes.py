"""Saving, listing and deleting the versions of named recipes."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from consensa.recipes import Recipe, RecipeRequest
from consensa.tagging import Page
from consensa_service import recipe_intake
from consensa_service.api.access import BackendOf, CallerOf, Project
from consensa_service.api.requests import IdempotencyKey, body_of, documented_body, parsed, slowly
from consensa_store import recipes, tables, versions
from consensa_store.database import in_project, reading
from consensa_store.resources import once
from consensa_store.versions import Author, VersionSearch

router = APIRouter(prefix="/v1/recipes", tags=["recipes"])

_EXAMPLE = {"name": "three-clusters", "kind": "cluster", "parameters": {"k": 3}}


@router.post("", status_code=201, openapi_extra=documented_body(RecipeRequest, _EXAMPLE))
async def save_recipe(
    request: Request, response: Response, backend: BackendOf, caller: CallerOf, idempotency_key: IdempotencyKey = ""
) -> Recipe:
    """Save reading options and parameters as the next version of a name. A job or upload names it as `recipe`."""

    def save(body: bytes) -> Recipe:
        asked = parsed(body, RecipeRequest)
        author = Author(caller.project, caller.key, once(idempotency_key, asked.model_dump()))
        return recipe_intake.save(backend.engine, author, asked)

    saved = await slowly(request, save, await body_of(request))
    response.headers["Location"] = f"/v1/recipes/{saved.reference}"
    return saved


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
    with in_project(backend.engine, project, alone=True) as db:
        versions.delete(db, tables.recipes, project, name)
