"""Named recipes."""

from typing import Any

from sqlalchemy import Connection, Row

from consensa.paging import Page
from consensa.recipes import Recipe
from consensa_store import resources, versions
from consensa_store.tables import recipes
from consensa_store.versions import VersionSearch


def get(db: Connection, project: str, reference: str) -> Recipe:
    return _recipe(versions.find(db, recipes, project, reference))


def by_id(db: Connection, project: str, id: str) -> Recipe:
    return _recipe(resources.find(db, recipes, project, id))


def page(db: Connection, project: str, search: VersionSearch) -> Page[Recipe]:
    return resources.page(db, recipes, project, search, _recipe, recipes.c.deleted_at.is_(None))


def _recipe(row: Row[Any]) -> Recipe:
    return Recipe.model_validate(row._asdict())
