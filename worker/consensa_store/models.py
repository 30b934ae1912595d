"""Named models. A version points to its job, and holds the numbers that it gives the job's clusters."""

from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Engine, Row, select

from consensa.models import ModelContents, ModelRequest, ModelVersion, Move, SavedModel
from consensa.paging import Page
from consensa_store import blobs, resources, versions
from consensa_store.database import reading
from consensa_store.tables import models
from consensa_store.versions import Author, VersionSearch

_MOVED = "moved"
"""The name of a version's list of moved samples, which can be long."""
_MOVES = TypeAdapter(list[Move])


def get(db: Connection, project: str, reference: str, deleted_too: bool = False) -> ModelVersion:
    return _version(versions.find(db, models, project, reference, deleted_too))


def newest(db: Connection, project: str, name: str) -> ModelVersion | None:
    row = versions.look_up(db, models, project, name)
    return None if row is None else _version(row)


def with_moves(engine: Engine, version: ModelVersion) -> SavedModel:
    return SavedModel(**dict(version), moved=_MOVES.validate_json(blobs.read(engine, version.id, _MOVED)))


def by_id(engine: Engine, project: str, id: str) -> SavedModel:
    with reading(engine) as db:
        version = _version(resources.find(db, models, project, id))
    return with_moves(engine, version)


def page(db: Connection, project: str, search: VersionSearch) -> Page[ModelVersion]:
    return resources.page(db, models, project, search, _version, models.c.deleted_at.is_(None))


def highest_number(db: Connection, project: str, name: str) -> int:
    """The highest cluster number that any version of the name has had, deleted or not; 0 for a new name."""
    every = db.scalars(select(models.c.contents).filter_by(project=project, name=name))
    return max((int(number) for contents in every for number in contents["sizes"]), default=0)


def add(
    db: Connection, author: Author, request: ModelRequest, dataset: str, contents: ModelContents, moved: list[Move]
) -> str:
    columns = {"job": request.job, "dataset": dataset, "k": request.k, "contents": contents.model_dump(mode="json")}
    id = versions.add(db, models, author, request, columns)
    blobs.put(db, id, _MOVED, _MOVES.dump_json(moved))
    return id


def _version(row: Row[Any]) -> ModelVersion:
    return ModelVersion.model_validate({**row._mapping, **row.contents})
