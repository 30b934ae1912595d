"""Named things whose numbered versions never change: models and recipes.

A deleted version keeps its row, so that its number is never used again.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Engine, Row, Select, Table, bindparam, func, select

from consensa.errors import InvalidInput, NotFound
from consensa.ids import new_id
from consensa.named_versions import NewVersion, split_reference
from consensa.tagging import Label
from consensa_store import resources, tables
from consensa_store.database import in_project, now
from consensa_store.resources import Once, Search


class VersionSearch(Search):
    name: Label | None = None


@dataclass(frozen=True)
class Author:
    """Who saves a version, and the request's idempotency key."""

    project: str
    key: str | None = None
    once: Once | None = None


@cache
def _newest(table: Table, numbered: bool, deleted_too: bool) -> Select[Any]:
    query = select(table).filter_by(project=bindparam("project"), name=bindparam("name"))
    if numbered:
        query = query.filter_by(version=bindparam("version"))
    if not deleted_too:
        query = query.filter_by(deleted_at=None)
    return query.order_by(table.c.version.desc()).limit(1)


def look_up(db: Connection, table: Table, project: str, reference: str, deleted_too: bool = False) -> Row[Any] | None:
    """The version that `NAME@VERSION` names or, for `NAME`, the newest."""
    if (parts := split_reference(reference)) is None:
        return None
    name, version = parts
    query = _newest(table, version is not None, deleted_too)
    return db.execute(query, {"project": project, "name": name, "version": version}).first()


def find(db: Connection, table: Table, project: str, reference: str, deleted_too: bool = False) -> Row[Any]:
    if (row := look_up(db, table, project, reference, deleted_too)) is None:
        raise NotFound(f"{_noun(table)}_not_found", f"There is no {_noun(table)} {reference[:100]!r}.")
    return row


def add(db: Connection, table: Table, author: Author, request: NewVersion, columns: dict[str, Any]) -> str:
    """Record the name's next version, and return its id. `db` runs `alone` in the project."""
    last = db.scalar(select(func.max(table.c.version)).filter_by(project=author.project, name=request.name))
    row = resources.new_row(new_id(_noun(table)), author.project, request, author.once)
    row |= {"name": request.name, "version": (last or 0) + 1, "description": request.description}
    resources.insert(db, table, [row | columns | {"submitted_by": author.key}])
    return str(row["id"])


def delete(engine: Engine, table: Table, project: str, reference: str) -> None:
    """Delete one version, which must be named with its number."""
    with in_project(engine, project, alone=True) as db:
        row = find(db, table, project, reference)
        if "@" not in reference:
            raise InvalidInput("invalid_parameter", f"Name the version to delete, as in {row.name}@{row.version}.")
        db.execute(table.update().filter_by(id=row.id).values(deleted_at=now(), idempotency_key=None))
        for column in (tables.chunks.c.owner, tables.tags.c.owner):
            db.execute(column.table.delete().where(column == row.id))


def _noun(table: Table) -> str:
    return resources.NOUNS[table.name]
